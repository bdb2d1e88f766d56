package history

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// blocked is the error of an undo that has conflicts.
func (h *History) blocked(ctx context.Context, a *attempt, conflict *trash.ConflictError) error {
	const putRight = "nothing was changed; put that right (`files log PATH` shows whether a request did it) and "
	problems := h.problems(ctx, conflict.Conflicts)
	if conflict.Final {
		hint := putRight + "run `files undo " + strings.Join(a.command, " ") + "` again, or name an earlier request to go further back"
		return failure.OfProblems(model.CodeConflict, hint, "this cannot be undone as things stand", problems)
	}
	hint := putRight + "try again, or run `files undo --force " + strings.Join(a.command, " ") + "`, which " + whatForceDoes(conflict.Conflicts)
	if a.purged > 0 {
		hint += fmt.Sprintf("; it may be the work of %s that can no longer be undone, having been purged", words.Count(a.purged, "request"))
	}
	lead := "later work is in the way"
	if !slices.ContainsFunc(conflict.Conflicts, func(c trash.Conflict) bool { return !c.Stays || c.By != "" }) {
		lead = "not all of this can be undone"
	}
	e := failure.OfProblems(model.CodeConflict, hint, lead, problems)
	e.Reason = model.ReasonLaterWork
	e.Fingerprint = fingerprintOf(conflict.Conflicts)
	return e
}

func whatForceDoes(conflicts []trash.Conflict) string {
	stays := slices.ContainsFunc(conflicts, func(c trash.Conflict) bool { return c.Stays })
	trashes := slices.ContainsFunc(conflicts, func(c trash.Conflict) bool { return !c.Stays })
	switch {
	case !stays:
		return "sends what is in the way to the trash"
	case !trashes:
		return "undoes the rest and leaves that in effect"
	}
	return "sends what is in the way to the trash, and leaves in effect what cannot go back"
}

func withOnly(args, only []string) []string {
	for _, path := range only {
		args = append(args, "--only", escape.Shell(path))
	}
	return args
}

// problems words conflicts, in order of path. It names a later request only to those who may see it.
func (h *History) problems(ctx context.Context, conflicts []trash.Conflict) []model.Problem {
	visible := h.visibleOwners(ctx, conflicts)
	var problems []model.Problem
	for _, c := range conflicts {
		message := fmt.Sprintf("%q %s", c.Path, c.Reason)
		by := visible[c.By]
		switch {
		case by.ID == "":
		case by.Observed && by.Scope == (model.Scope{}): // most often the user's own edit, which they want to keep
			message += fmt.Sprintf("; that was done outside any agent's call, and `files diff %.10s` shows it", by.ID)
		default:
			message += fmt.Sprintf("; the later request %.10s did that, so undo that one first", by.ID)
		}
		problems = append(problems, failure.WithRawPath(model.Problem{Path: c.Path, Code: model.CodeConflict, Message: escape.Line(message), Request: by.ID}))
	}
	slices.SortStableFunc(problems, func(a, b model.Problem) int { return cmp.Compare(a.Path, b.Path) })
	return slices.CompactFunc(problems, func(a, b model.Problem) bool { return a.Message == b.Message })
}

// visibleOwners returns the requests in effect that caused conflicts, where the reviewer may see them.
func (h *History) visibleOwners(ctx context.Context, conflicts []trash.Conflict) map[model.Token]pending.Record {
	owners := map[model.Token]pending.Record{}
	for _, c := range conflicts {
		if c.By != "" {
			owners[c.By] = pending.Record{}
		}
	}
	if len(owners) == 0 {
		return nil
	}
	// If the store cannot be read, the conflicts are still worth reporting.
	_ = h.ledger.Store().View(ctx, func(tx *pending.Tx) error {
		for token := range owners {
			rec, err := ledger.OwnerOf(tx, token)
			if err != nil {
				return err
			}
			if rec.Status == model.StatusExecuted && h.who.MayReview(rec.Scope.Org) {
				owners[token] = rec
			}
		}
		return nil
	})
	return owners
}

// fingerprintOf covers which paths are in conflict, and what is at each.
func fingerprintOf(conflicts []trash.Conflict) string {
	if len(conflicts) == 0 {
		return ""
	}
	lines := make([]string, len(conflicts))
	for i, c := range conflicts {
		lines[i] = fmt.Sprintf("%q %t %q", c.Path, c.Stays, c.Seal)
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:])
}
