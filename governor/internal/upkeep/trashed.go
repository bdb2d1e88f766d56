package upkeep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// kept is a Trashed with the slots that it sums up.
type kept struct {
	model.Trashed
	slots     []trash.Slot
	condition condition
}

func summaries(all []kept) []model.Trashed {
	list := make([]model.Trashed, len(all))
	for i, t := range all {
		list[i] = t.Trashed
	}
	return list
}

// A condition is a kind of Problem, from the mildest to the worst.
type condition int

const (
	sound condition = iota
	itemMissing
	purgeBegun  // any purge goes on with it
	unreachable // it is purged only if named
	// These are never purged.
	unknownToStore
	unfinishedJob
	unreadable
)

func (t *kept) note(f condition, problem string) {
	if f > t.condition {
		t.condition, t.Problem = f, escape.Line(problem)
	}
}

// Trash lists what is kept, oldest first.
func (k *Keeper) Trash(ctx context.Context) ([]model.Trashed, error) {
	if err := k.Ledger.Open(); err != nil {
		return nil, err
	}
	_, _ = k.Ledger.Settled(ctx) // recovers if it can; else an unfinished slot is listed as such
	all, err := k.trashed(ctx)
	return summaries(all), err
}

func (k *Keeper) trashed(ctx context.Context) ([]kept, error) {
	slots, err := k.Ledger.Trash().List(ctx)
	if err != nil {
		return nil, failure.Explain(err)
	}
	all, index := []kept{}, map[model.Token]int{}
	for _, slot := range slots {
		if slot.Origin == "" {
			slot.Origin = slot.Token
		}
		if _, ok := index[slot.Origin]; !ok {
			n := ledger.NoteOf(slot)
			index[slot.Origin], all = len(all), append(all, kept{Trashed: model.Trashed{UndoToken: slot.Origin, ID: n.ID, Scope: n.Scope, Slot: slot.Dir, Items: []model.TrashedItem{}}})
		}
		all[index[slot.Origin]].add(slot)
	}
	all = slices.DeleteFunc(all, func(t kept) bool { return !k.Who.MayReview(t.Scope.Org) })
	slices.SortStableFunc(all, func(a, b kept) int { return a.TrashedAt.Compare(b.TrashedAt) })
	return all, nil
}

func (t *kept) add(slot trash.Slot) {
	t.slots, t.TrashedAt = append(t.slots, slot), slot.Created
	switch {
	case errors.Is(slot.Err, trash.ErrPurged):
		t.note(purgeBegun, "its purge has begun, but not finished")
	case errors.Is(slot.Err, trash.ErrUnreachable):
		t.note(unreachable, slot.Err.Error())
	case errors.Is(slot.Err, trash.ErrUnfinished):
		t.note(unfinishedJob, problemUnfinished)
	case slot.Err != nil:
		t.note(unreadable, slot.Err.Error())
	}
	for _, e := range slot.Entries {
		if e.Missing {
			t.note(itemMissing, fmt.Sprintf("the copy of %q has been removed", e.From))
		}
		if e.Item != "" {
			t.Items = append(t.Items, model.TrashedItem{Path: e.From, PathBase64: paths.RawIfNotUTF8(e.From), KeptAt: e.Item, Type: e.Type, Files: e.Files, Bytes: e.Bytes})
			t.Files, t.Bytes = t.Files+e.Files, t.Bytes+e.Bytes
		}
	}
}

func (t *kept) tokens() (tokens []model.Token) {
	for _, slot := range t.slots {
		tokens = append(tokens, slot.Token)
	}
	return tokens
}

const problemUnfinished = "it was interrupted, and has not been rolled back"

// checkAgainstStore marks what the store cannot vouch for. After a damaged
// store, such a slot may hold the only copy of something.
func (k *Keeper) checkAgainstStore(ctx context.Context, all []kept) error {
	return k.Ledger.Store().View(ctx, func(tx *pending.Tx) error {
		for i := range all {
			t := &all[i]
			rec, err := ledger.OwnerOf(tx, t.UndoToken)
			if err != nil {
				return err
			}
			known := rec.Tokens
			switch {
			case rec.Working != "":
				t.note(unfinishedJob, problemUnfinished)
			case slices.ContainsFunc(t.tokens(), func(token model.Token) bool { return !slices.Contains(known, token) }):
				t.note(unknownToStore, "the store does not know it")
			}
		}
		return nil
	})
}

// A Keeper lists and purges the trash for one reviewer.
type Keeper struct {
	Ledger *ledger.Ledger
	Who    ledger.Authority
}
