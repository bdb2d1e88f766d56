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

// maxWait is the longest that one call waits for an outcome or an event.
const maxWait = 5 * time.Minute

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
