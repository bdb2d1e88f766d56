package observe

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/pending"
)

// CatchUpFor is CatchUp in the roots of the request that has token. It reports no
// error: the undo that follows checks its own paths, and can go ahead regardless.
func (o *Observer) CatchUpFor(ctx context.Context, token model.Token) {
	if len(o.watched()) == 0 {
		return
	}
	var rec pending.Record
	err := o.ledger.View(ctx, func(tx *pending.Tx) (err error) {
		rec, err = ledger.OwnerOf(tx, token)
		return err
	})
	if err == nil && len(rec.Roots) > 0 {
		_ = o.CatchUp(ctx, rec.Roots...)
	}
}

// CatchUpOn is CatchUp in the roots where a run has records or an open call.
// For a run that has neither, and may be named by a prefix, it is every root.
func (o *Observer) CatchUpOn(ctx context.Context, run string) error {
	roots := o.watched()
	if len(roots) < 2 {
		return o.CatchUp(ctx)
	}
	roots = slices.DeleteFunc(roots, func(root string) bool {
		return !o.hasCall(root, func(c *call) bool { return c.Scope.Run == run })
	})
	err := o.ledger.View(ctx, func(tx *pending.Tx) error {
		for rec, err := range tx.InRun(run) {
			if err != nil {
				return err
			}
			roots = append(roots, rec.Roots...)
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.Sort(roots)
	return o.CatchUp(ctx, slices.Compact(roots)...)
}

// Annotate adds to the results of one undo, latest request first, what only a
// checkpoint knows. run is set if they are of a whole run.
func (o *Observer) Annotate(ctx context.Context, who ledger.Authority, undos []model.Undo, run string) []model.Undo {
	if len(undos) == 0 {
		return undos
	}
	// The undo has happened, so a store that cannot be read now costs only these remarks.
	_ = o.ledger.View(context.WithoutCancel(ctx), func(tx *pending.Tx) error {
		earliest := map[string]*ledger.Stored{} // by root
		for i := range undos {
			undo := &undos[i]
			req, err := ledger.Get(tx, who.Authorize, undo.ID)
			if err != nil {
				return err
			}
			isRedo := undo.Status != model.StatusUndone && undo.Undone != cmp.Or(req.Tokens...)
			if req.Observed && !isRedo && len(req.Roots) > 0 {
				annotate(undo, req)
				earliest[req.Roots[0]] = req
			}
		}
		last := &undos[len(undos)-1]
		for root, req := range earliest {
			left, err := leftBehind(tx, who, root, run)
			if err != nil {
				return err
			}
			last.Warnings = append(last.Warnings, left...)
			was := req.Preview.Circumstances.Head
			if run != "" {
				was = cmp.Or(req.Preview.Circumstances.RunHead, was)
			}
			// After an undo of one path, the files do not match the old commit anyway.
			if warning, moved := headWarning(root, was); moved && (run != "" || len(last.Stays) == 0) {
				last.Warnings = append(last.Warnings, warning)
			}
		}
		return nil
	})
	return undos
}

func annotate(undo *model.Undo, req *ledger.Stored) {
	if asOf := req.Preview.Circumstances.AsOf; asOf != 0 {
		undo.AsOf = time.Unix(0, asOf).UTC()
	}
	for _, w := range req.Request().Warnings {
		switch w.Code {
		case model.WarnUnsure:
			var files []string
			for _, e := range req.Preview.Ops {
				files = append(files, e.Path)
			}
			w = effects.NewWarning(w.Code, "%s: %s; the undo's own token brings it back", w.Message, nameSome(req.Roots[0], files, maxUnsureNamed))
		case warnUnsteady, effects.WarnBeyondUndo:
		default:
			continue
		}
		if !slices.Contains(undo.Warnings, w) {
			undo.Warnings = append(undo.Warnings, w)
		}
	}
}

const maxUnsureNamed = 20

// leftBehind tells of the changes with no run that a background command of the run may have made.
func leftBehind(tx *pending.Tx, who ledger.Authority, root, run string) (warnings []model.Warning, err error) {
	if run == "" {
		return nil, nil
	}
	for rec, err := range tx.InRoot(root) {
		if err != nil {
			return nil, err
		}
		if !rec.Observed || rec.Scope != (scope{}) || rec.Status != model.StatusExecuted || !who.MayReview("") {
			continue
		}
		req, err := ledger.Load(tx, rec)
		if err != nil {
			return nil, err
		}
		if slices.Contains(req.Preview.Circumstances.Behind, run) {
			warnings = append(warnings, effects.NewWarning(warnLeft, "left as it is, since a person or the run's background command may have done it: %s; to take it back: files undo %s",
				req.Request().Summary(), rec.Tokens[0]))
		}
	}
	return warnings, nil
}
