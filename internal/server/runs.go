package server

import (
	"errors"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/wire"
)

func listRuns(c *call) error {
	var opts governor.RunsOptions
	if err := c.query(wire.RunsQuery(&opts)); err != nil {
		return err
	}
	r, err := inbox.RunsOf(c.reviewer)
	if err != nil {
		return err
	}
	runs, err := r.Runs(c.r.Context(), opts)
	return reply(c, append([]governor.Run{}, runs...), err)
}

func netChange(c *call) error {
	var opts governor.DiffOptions
	if err := c.query(wire.DiffQuery(&opts)); err != nil {
		return err
	}
	if opts.Reveal {
		return refuse(http.StatusForbidden, governor.CodeForbidden, "look at it on the server's own machine", "a server does not unmask secrets")
	}
	r, err := inbox.RunsOf(c.reviewer)
	if err != nil {
		return err
	}
	changes, err := r.Diff(c.r.Context(), opts)
	if opts.ID != "" && (errors.Is(err, governor.ErrNotFound) || errors.Is(err, governor.ErrForbidden)) {
		return errNoSuchRequest(string(opts.ID))
	}
	return reply(c, changes, err)
}
