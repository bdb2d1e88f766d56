package ledger

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// WithDefaults fills in an empty org and agent.
func WithDefaults(scope model.Scope) model.Scope {
	scope.Org = cmp.Or(scope.Org, "local")
	scope.Agent = cmp.Or(scope.Agent, "agent")
	return scope
}

// An authorizer says whether a handle may know of a request, and if not, how it is told.
type authorizer func(pending.Record) error

// ErrNoSuch is the error for a request that does not exist, or that its caller may not know of.
func ErrNoSuch(name string) error {
	return failure.New(model.CodeNotFound, failure.HintList, "there is no request %q", name)
}

// Get loads a request that the handle may see.
func Get(tx *pending.Tx, sees authorizer, id model.ID) (*Stored, error) {
	rec, err := getRecord(tx, sees, id)
	if err != nil {
		return nil, err
	}
	return Load(tx, rec)
}

func getRecord(tx *pending.Tx, sees authorizer, id model.ID) (pending.Record, error) {
	rec, err := tx.Get(id)
	if errors.Is(err, pending.ErrNotFound) {
		return rec, ErrNoSuch(string(id))
	}
	if err != nil {
		return rec, err
	}
	return rec, sees(rec)
}

// Status returns a request as it stands.
func (l *Ledger) Status(ctx context.Context, sees authorizer, id model.ID) (model.Request, error) {
	var req *Stored
	err := l.View(ctx, func(tx *pending.Tx) (err error) {
		req, err = Get(tx, sees, id)
		return err
	})
	return req.Result(err)
}

// Wait returns a request once it is neither pending nor running.
func (l *Ledger) Wait(ctx context.Context, sees authorizer, id model.ID) (model.Request, error) {
	// Even a wait that has no time left reports where the request stands.
	req, err := l.Status(context.WithoutCancel(ctx), sees, id)
	if err != nil || !waiting(req.Status) {
		return req, err
	}
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		select {
		case <-ctx.Done():
			return req, failure.Explain(ctx.Err())
		case <-time.After(pause):
		}
		var rec pending.Record
		err := l.View(ctx, func(tx *pending.Tx) (err error) {
			rec, err = tx.Get(id)
			return err
		})
		switch {
		case err == nil && (!waiting(rec.Status) || IsDue(rec)):
			return l.Status(context.WithoutCancel(ctx), sees, id)
		case err == nil:
			req.Status = rec.Status
		case ctx.Err() == nil && !errors.Is(err, pending.ErrBusy):
			return req, failure.Explain(err)
		}
	}
}

func waiting(s model.Status) bool { return s == model.StatusPending || s == model.StatusRunning }
