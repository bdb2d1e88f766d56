package server

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/wire"
)

func list(c *call) error {
	opts := governor.ListOptions{Statuses: []governor.Status{governor.StatusPending}}
	if err := c.query(wire.ListQuery(&opts)); err != nil {
		return err
	}
	requests, err := c.reviewer.List(c.work(), opts)
	return reply(c, requests, err)
}

func backlog(c *call) error {
	if err := c.query(nil); err != nil {
		return err
	}
	sum, err := c.reviewer.Backlog(c.work())
	return reply(c, wire.Backlog(sum), err)
}

func find(c *call) error {
	var prefix string
	if err := c.query(wire.FindQuery(&prefix)); err != nil {
		return err
	}
	id, token, err := c.reviewer.Find(c.work(), prefix)
	if errors.Is(err, governor.ErrNotFound) || errors.Is(err, governor.ErrForbidden) {
		return errNoSuchRequest(prefix)
	}
	return reply(c, wire.Found{ID: id, UndoToken: token}, err)
}

func auditLog(c *call) error {
	var opts governor.LogOptions
	if err := c.query(wire.LogQuery(&opts)); err != nil {
		return err
	}
	entries, err := c.reviewer.Log(c.work(), opts)
	return reply(c, entries, err)
}

func events(c *call) error {
	var opts governor.EventsOptions
	if err := c.query(wire.EventsQuery(&opts)); err != nil {
		return err
	}
	opts.Wait = min(opts.Wait, maxWait)
	ctx := c.r.Context()
	entries, err := c.reviewer.Events(ctx, opts)
	if entries == nil { // the server is stopping, which ends the wait
		entries = []governor.LogEntry{}
	}
	return reply(c, entries, cmp.Or(c.recheck(), unlessEnded(ctx, err)))
}

// errNoSuchRequest is also the answer for another org's request, which must look like none at all.
func errNoSuchRequest(name string) error {
	return refuse(http.StatusNotFound, governor.CodeNotFound, "check the id; a token sees only the requests that are its business", "there is no request %q", name)
}
