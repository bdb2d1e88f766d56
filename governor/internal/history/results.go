package history

import (
	"context"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/trash"
)

// results says what a plan does, or has done, to each request.
func (h *History) results(ctx context.Context, a *attempt, plan *trash.Undo, token model.Token, conflicts []trash.Conflict) (results []model.Undo) {
	byOrigin := a.byOrigin()
	fingerprint := fingerprintOf(conflicts)
	for _, share := range plan.Shares {
		if share.Entries == nil && len(share.Conflicts) == 0 {
			continue
		}
		req := byOrigin[share.Origin]
		undo := model.Undo{
			Undone: a.undone(req), UndoToken: token, Ops: effectsOfUndo(share.Entries), ID: req.ID, Status: req.Status,
			Warnings: warningsOf(req, share), Conflicts: h.problems(ctx, share.Conflicts), Fingerprint: fingerprint, DryRun: a.dryRun,
		}
		if share.InEffect && !share.Redoes {
			undo.Stays = EffectsOfRequest(share.Stays)
		}
		undo.PartlyRedone = share.Redoes && plan.Partial
		results = append(results, undo)
	}
	if last := len(results) - 1; a.purged > 0 && last >= 0 {
		warning := effects.NewWarning("purged", "this leaves out %s whose files were purged from the trash", words.Count(a.purged, "request"))
		results[last].Warnings = append(results[last].Warnings, warning)
	}
	return results
}

// repeated says what the earlier undo did to each request.
func (a *attempt) repeated(plan *trash.Undo) (results []model.Undo) {
	byOrigin := a.byOrigin()
	for _, share := range plan.Shares {
		req := byOrigin[share.Origin]
		results = append(results, model.Undo{
			Undone: a.token, UndoToken: plan.Token, Ops: effectsOfUndo(share.Entries), ID: req.ID, Status: req.Status,
			Repeated: true, PartlyRedone: share.Redoes && plan.Partial,
		})
	}
	return results
}

// combine makes one result of those of a token that several requests share.
func combine(results []model.Undo) model.Undo {
	all := results[0]
	if len(results) == 1 {
		return all
	}
	all.Requests = []model.ID{all.ID}
	for _, undo := range results[1:] {
		all.Requests = append(all.Requests, undo.ID)
		all.Ops = append(all.Ops, undo.Ops...)
		all.Stays = append(all.Stays, undo.Stays...)
		all.PartlyRedone = all.PartlyRedone || undo.PartlyRedone
		all.Warnings = append(all.Warnings, undo.Warnings...)
		all.Conflicts = append(all.Conflicts, undo.Conflicts...)
	}
	return all
}

func warningsOf(req *ledger.Stored, share *trash.Share) (warnings []model.Warning) {
	warn := func(code, format string, args ...any) {
		warnings = append(warnings, effects.NewWarning(code, format, args...))
	}
	if !share.Redoes && len(share.Lost) == 0 {
		warnings = slices.DeleteFunc(slices.Clone(req.Request().Warnings), func(w model.Warning) bool { return w.Code != effects.WarnBeyondUndo })
	}
	if share.Snapshot {
		warn("snapshot", "these are copies from before a command ran; if they replace anything, that goes to the trash, and files that the command created stay")
	}
	if n := len(share.Suspects); n > 0 {
		warn("other_file", "%s that moved back may have been replaced or saved anew since the move, such as what was at %q", words.Count(n, "path"), share.Suspects[0])
	}
	lost := map[string]bool{}
	for _, path := range share.Lost {
		lost[path] = true
		warn(effects.WarnBeyondUndo, "%q does not come back: no copy of it is kept", path)
	}
	for _, c := range share.Conflicts {
		if c.Stays && !lost[c.Path] {
			warn("gone", "%q %s; that step stays in effect, and the same token can undo it later", c.Path, c.Reason)
		}
	}
	for _, path := range share.Altered {
		warn("altered", "%q was changed while it was in the trash, and comes back as it is now", path)
	}
	for _, path := range share.Unsteady {
		warn("unsteady", "%q kept changing while it was saved, so what comes back may be a mix of versions", path)
	}
	return warnings
}

// effectsOfUndo describes an undo. What returns to a path and what it displaces there are one effect.
func effectsOfUndo(entries []trash.Entry) []model.Effect {
	arriving := map[string]bool{}
	copied := map[string]bool{}
	displaced := map[string]trash.Entry{}
	for _, e := range entries {
		if e.To == "" {
			displaced[e.From] = e
		} else if e.To != e.From {
			arriving[e.To] = true
			copied[e.From] = copied[e.From] || e.Copied
		}
	}
	list := []model.Effect{}
	for _, e := range entries {
		effect := model.Effect{Op: model.OpMove, Path: e.From, To: e.To, Type: e.Type, Files: e.Files, Bytes: e.Bytes}
		switch {
		case e.To == "" && (arriving[e.From] || copied[e.From]):
			continue
		case e.To == "":
			effect.Op = model.OpDelete
		case e.To == e.From:
			effect.Op = model.OpChmod
			effect.To = ""
		case e.From == "":
			effect.Op = model.OpRestore
			effect.Path = e.To
			effect.To = ""
		}
		if old, ok := displaced[e.To]; ok {
			effect.Replaces = true
			effect.ReplacedBytes = old.Bytes
		}
		list = append(list, effects.WithRawPaths(effect))
	}
	return list
}

// EffectsOfRequest is effectsOfUndo for what a request did, where an entry that arrives was written and not restored.
func EffectsOfRequest(entries []trash.Entry) []model.Effect {
	list := effectsOfUndo(entries)
	for i, e := range list {
		if e.Op == model.OpRestore {
			list[i].Op = model.OpOverwrite
		}
	}
	return list
}
