package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/planjson"
	"github.com/filegov/filegov/internal/server/tokens"
	"github.com/filegov/filegov/internal/server/wire"
)

const maxWait = 5 * time.Minute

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

func reply[Body any](c *call, body Body, err error) error {
	if err == nil {
		writeJSON(c.w, http.StatusOK, body)
	}
	return err
}

func identity(c *call) error { return reply(c, c.who, c.query(nil)) }

func submit(c *call) error {
	if err := c.query(nil); err != nil {
		return err
	}
	plan, err := readPlan(c.r)
	if err == nil && !c.who.ReadTools {
		err = planjson.RefuseContains(plan)
	}
	if err := cmp.Or(err, c.recheck()); err != nil {
		return err
	}
	req, err := c.agent.Request(c.work(), plan)
	if err != nil {
		return err
	}
	exchangeOf(c.r.Context()).request = req.ID
	status := http.StatusCreated
	if req.Repeated {
		status = http.StatusOK
	}
	c.w.Header().Set("Location", "/v1/requests/"+string(req.ID))
	writeJSON(c.w, status, req)
	return nil
}

func cancel(c *call) error {
	_, id, err := decodeFor[struct{}](c, "send no body")
	if err != nil {
		return err
	}
	req, err := c.agent.Cancel(c.work(), id)
	return reply(c, req, err)
}

func show(c *call) error {
	var opts wire.ShowOptions
	if err := c.query(wire.ShowQuery(&opts)); err != nil {
		return err
	}
	id, err := c.id()
	if err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(c.r.Context(), min(opts.Wait, maxWait))
	defer stop()
	if c.who.Role == tokens.Agent {
		req, err := c.agent.Wait(ctx, id)
		return reply(c, req, cmp.Or(c.recheck(), unlessEnded(ctx, err)))
	}
	if opts.Wait > 0 {
		err := c.awaitOutcome(ctx, id)
		if err := cmp.Or(c.recheck(), unlessEnded(ctx, err)); err != nil {
			return err
		}
	}
	if opts.Diffs == wire.NoDiffs {
		req, err := c.reviewer.Status(c.work(), id)
		return reply(c, req, err)
	}
	review, err := c.reviewer.Review(c.work(), id, governor.ReviewOptions{All: opts.Diffs != wire.FirstDiffs, Find: opts.Find, Brief: opts.Brief})
	return reply(c, review, err)
}

// awaitOutcome returns when a request is neither pending nor running, or ctx has ended.
func (c *call) awaitOutcome(ctx context.Context, id governor.ID) error {
	const pollInterval = 100 * time.Millisecond
	for {
		req, err := c.reviewer.Status(c.work(), id)
		if err != nil || req.Status != governor.StatusPending && req.Status != governor.StatusRunning {
			return err
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollInterval):
		}
	}
}

// unlessEnded drops the error of a wait that merely ran out.
func unlessEnded(ctx context.Context, err error) error {
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

func noSuchRoute(c *call) error {
	return refuse(http.StatusNotFound, governor.CodeNotFound, "GET /v1/openapi.json describes the routes", "there is no route %s %s", c.r.Method, c.r.URL.Path)
}
