package server

import (
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/tokens"
)

// A route is one of the JSON routes, all of which openapi.json describes.
type route struct {
	pattern string
	handle  func(*call) error
	roles   []tokens.Role
}

func routes() []route {
	agent := []tokens.Role{tokens.Agent}
	reviewer := []tokens.Role{tokens.Reviewer}
	either := []tokens.Role{tokens.Agent, tokens.Reviewer}
	return []route{
		{"POST /v1/requests", submit, agent},
		{"POST /v1/requests/{id}/cancel", cancel, agent},
		{"GET /v1/requests/{id}", show, either},
		{"GET /v1/requests", list, reviewer},
		{"GET /v1/backlog", backlog, reviewer},
		{"GET /v1/find", find, reviewer},
		{"POST /v1/requests/{id}/approve", approve, reviewer},
		{"POST /v1/requests/{id}/deny", deny, reviewer},
		{"POST /v1/requests/{id}/withdraw", withdraw, reviewer},
		{"POST /v1/requests/{id}/undo", undo, reviewer},
		{"POST /v1/rewind", rewind, reviewer},
		{"GET /v1/log", auditLog, reviewer},
		{"GET /v1/events", events, reviewer},
		{"GET /v1/runs", listRuns, reviewer},
		{"GET /v1/diff", netChange, reviewer},
		{"GET /v1/token", identity, either},
		{"GET /v1/files/list", reading(listFiles), agent},
		{"POST /v1/files/find", reading(findFiles), agent},
		{"GET /v1/files/content", reading(fileContent), agent},
		{"GET /v1/files/text", reading(fileText), agent},
		{"GET /v1/files/picture", reading(filePicture), agent},
	}
}

func identity(c *call) error { return reply(c, c.who, c.query(nil)) }

func noSuchRoute(c *call) error {
	return refuse(http.StatusNotFound, governor.CodeNotFound, "GET /v1/openapi.json describes the routes", "there is no route %s %s", c.r.Method, c.r.URL.Path)
}
