package observe

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/flock"
	"github.com/filegov/filegov/internal/failure"
)

// An enclosure is the time in which a sandbox may edit the roots. It is noted as
// one long call, so that all changes meanwhile belong to the sandbox's run.

// enclosureLock is held for as long as an enclosure's process lives.
const enclosureLock = "enclosure.lock"

// Enclose checkpoints every root wholly, calls run, and records as the scope's
// all that changed meanwhile.
func (o *Observer) Enclose(ctx context.Context, s scope, run func() error) (err error) {
	roots := o.Roots()
	if len(roots) == 0 {
		return failure.New(model.CodeInvalid, "list it under checkpoint in the config, as `files connect` does", "no root has checkpoints")
	}
	for _, root := range roots {
		unlock, openErr := o.openEnclosure(ctx, s, root)
		if openErr != nil {
			return openErr
		}
		defer unlock()
		defer func() {
			// A command that was interrupted has changed files all the same.
			if closeErr := o.visit(context.WithoutCancel(ctx), root, (*visit).closeEnclosure); closeErr != nil {
				err = errors.Join(err, closeErr)
			}
		}()
	}
	return run()
}

func (o *Observer) openEnclosure(ctx context.Context, s scope, root string) (unlock func(), err error) {
	err = o.visit(ctx, root, func(v *visit) error {
		if v.enclosure() != nil && v.enclosureLives() {
			return failure.New(model.CodeBusy, "wait until it has ended", "another sandbox is editing it")
		}
		began := time.Now()
		if err := v.advance(event{whole: true, closesAll: true}); err != nil {
			return err
		}
		if err := v.checkWhole(); err != nil {
			return err
		}
		unlock, err = flock.New(v.file(enclosureLock)).Try(flock.Exclusive)
		if err != nil {
			return err
		}
		v.Calls = append(v.Calls, &call{Scope: s, Started: began.UnixNano(), Anywhere: true, Enclosure: true})
		return nil
	})
	if err != nil && unlock != nil {
		unlock()
	}
	return unlock, err
}

// checkWhole fails if the checkpoint lacks anything that nobody has called dispensable.
func (v *visit) checkWhole() error {
	index, err := v.root.Index()
	if err != nil {
		return err
	}
	var problems []model.Problem
	for _, gap := range index.Coverage().LeftOut {
		if !isDispensable(gap.Reason) {
			e := failure.New(model.CodeTooLarge, "", "%q %s", gap.Path, gap.Reason.Describe())
			problems = append(problems, failure.WithRawPath(model.Problem{Path: gap.Path, Code: e.Code, Message: e.Message}))
		}
	}
	if len(problems) == 0 {
		return nil
	}
	return failure.OfProblems(model.CodeTooLarge, "raise checkpoint_size or make it readable; if it need not come back, list it under scratch",
		"not everything could be brought back", problems)
}

func isDispensable(reason model.GapReason) bool {
	return slices.Contains([]model.GapReason{model.GapScratch, model.GapCache, model.GapSpecial}, reason)
}

func (v *visit) closeEnclosure() error {
	return v.advance(event{ended: v.enclosure(), whole: true, closesAll: true})
}

func (v *visit) enclosureLives() bool {
	unlock, err := flock.New(v.file(enclosureLock)).Try(flock.Exclusive)
	if err == nil {
		unlock()
	}
	return err != nil
}
