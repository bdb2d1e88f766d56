package server

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/tokens"
)

const maxWait = 5 * time.Minute

func reply[Body any](c *call, body Body, err error) error {
	if err == nil {
		writeJSON(c.w, http.StatusOK, body)
	}
	return err
}

func submit(c *call) error {
	if _, err := c.query(); err != nil {
		return err
	}
	plan, err := readPlan(c.r)
	if err = cmp.Or(err, c.recheck()); err != nil {
		return err
	}
	req, err := c.agent().Request(c.work(), plan)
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

func list(c *call) error {
	query, err := c.query("status", "limit")
	if err != nil {
		return err
	}
	var opts governor.ListOptions
	if names := cmp.Or(strings.Join(query["status"], ","), "pending"); names != "all" {
		opts.Statuses = paths.Retype[governor.Status](strings.Split(names, ","))
	}
	if query.Has("limit") {
		if opts.Limit, err = strconv.Atoi(query.Get("limit")); err != nil || opts.Limit < 1 {
			return failure.Invalid("give a number above 0", "%q is not a limit", query.Get("limit"))
		}
	}
	requests, err := c.reviewer().List(c.work(), opts)
	return reply(c, requests, err)
}

func show(c *call) error {
	query, err := c.query("wait")
	if err != nil {
		return err
	}
	patience, err := config.ParseDuration(cmp.Or(query.Get("wait"), "0s"))
	if err != nil {
		return failure.Invalid("give a duration such as 30s", "wait: %v", err)
	}
	id, err := c.id()
	if err != nil {
		return err
	}
	ctx, stop := context.WithTimeout(c.r.Context(), min(patience, maxWait))
	defer stop()
	if c.who.Role == tokens.Agent {
		req, err := c.agent().Wait(ctx, id)
		return reply(c, req, cmp.Or(c.recheck(), unlessEnded(ctx, err)))
	}
	if patience > 0 {
		_, err := c.reviewer().Wait(ctx, id)
		if err := cmp.Or(c.recheck(), unlessEnded(ctx, err)); err != nil {
			return err
		}
	}
	review, err := c.reviewer().Review(c.work(), id, governor.ReviewOptions{All: true})
	return reply(c, review, err)
}

// unlessEnded drops the error of a wait that merely ran out.
func unlessEnded(ctx context.Context, err error) error {
	if errors.Is(err, ctx.Err()) {
		return nil
	}
	return err
}

func cancel(c *call) error {
	if _, err := decode[struct{}](c, "send no body"); err != nil {
		return err
	}
	id, err := c.id()
	if err != nil {
		return err
	}
	req, err := c.agent().Cancel(c.work(), id)
	return reply(c, req, err)
}

func approve(c *call) error {
	const hint = `send {"fingerprint": "…"} with the one that you reviewed, and "skip": [PATH…] or "skip_ops": [NUMBER…] to leave operations out`
	body, err := decode[struct {
		Fingerprint string   `json:"fingerprint"`
		Skip        []string `json:"skip"`
		SkipBase64  [][]byte `json:"skip_base64"`
		SkipOps     []int    `json:"skip_ops"`
	}](c, hint)
	if err != nil {
		return err
	}
	id, err := c.id()
	if err != nil {
		return err
	}
	if body.Fingerprint == "" {
		_, err := c.reviewer().Status(c.work(), id)
		return cmp.Or(err, failure.Invalid(hint, `an approval needs "fingerprint"`))
	}
	opts := governor.ApproveOptions{Fingerprint: body.Fingerprint, Skip: withRaw(body.Skip, body.SkipBase64), SkipOps: body.SkipOps}
	req, err := c.reviewer().Approve(c.work(), id, opts)
	return reply(c, req, err)
}

func deny(c *call) error {
	body, err := decode[struct {
		Reason string `json:"reason"`
	}](c, `send {"reason": "…"}, or no body`)
	if err != nil {
		return err
	}
	id, err := c.id()
	if err != nil {
		return err
	}
	req, err := c.reviewer().Deny(c.work(), id, body.Reason)
	return reply(c, req, err)
}

func undo(c *call) error {
	body, err := decode[struct {
		Token      governor.Token    `json:"undo_token"`
		Force      bool              `json:"force"`
		Only       givenList[string] `json:"only"`
		OnlyBase64 givenList[[]byte] `json:"only_base64"`
	}](c, `send no body, or any of {"undo_token": "U-…", "force": true, "only": [PATH…]}`)
	if err != nil {
		return err
	}
	only := withRaw(body.Only, body.OnlyBase64)
	if len(only) == 0 && (body.Only != nil || body.OnlyBase64 != nil) {
		return failure.Invalid(`nothing was undone; list the paths to bring back, or leave "only" out to undo it all`, `"only" names no path`)
	}
	id, err := c.id()
	if err != nil {
		return err
	}
	token, err := c.undoToken(id, body.Token)
	if err != nil {
		return err
	}
	undone, err := c.reviewer().Undo(c.work(), token, governor.UndoOptions{Force: body.Force, Only: only})
	return reply(c, undone, err)
}

// undoToken returns the request's own token, or the given one if it belongs to the request.
func (c *call) undoToken(id governor.ID, given governor.Token) (governor.Token, error) {
	req, err := c.reviewer().Status(c.work(), id)
	switch {
	case err != nil:
		return "", err
	case req.UndoToken == "":
		return "", failure.New(governor.CodeConflict, "only a request that ran can be undone", "request %s is %s", id, req.Status)
	case given == "":
		return req.UndoToken, nil
	}
	owner, token, err := c.reviewer().Find(c.work(), string(given))
	if e, ok := errors.AsType[*governor.Error](err); ok && statusOf(e.Code) >= http.StatusInternalServerError {
		return "", err
	} else if owner != id || token != given {
		return "", failure.Invalid("give the undo_token of the request, or of one of its undos", "%q is not a token of request %s", given, id)
	}
	return given, nil
}

func noSuchRoute(c *call) error {
	return refuse(http.StatusNotFound, governor.CodeNotFound, "the routes are GET and POST /v1/requests, GET /v1/requests/ID, and POST /v1/requests/ID/cancel, approve, deny or undo",
		"there is no route %s %s", c.r.Method, c.r.URL.Path)
}
