package upkeep

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/observe"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A Keeper lists and purges the trash for one reviewer.
type Keeper struct {
	ledger   *ledger.Ledger
	observer *observe.Observer
	who      ledger.Authority
}

// NewKeeper returns a Keeper that sees the orgs that who reviews.
func NewKeeper(l *ledger.Ledger, observer *observe.Observer, who ledger.Authority) *Keeper {
	return &Keeper{l, observer, who}
}

// kept is a Trashed with the slots that it sums up.
type kept struct {
	model.Trashed
	slots     []trash.Slot
	condition condition
	record    pending.Record // once checkAgainstStore has found it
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

func (t *kept) note(c condition, problem string) {
	if c > t.condition {
		t.condition = c
		t.Problem = escape.Line(problem)
	}
}

// Trash lists what is kept, oldest first.
func (k *Keeper) Trash(ctx context.Context) ([]model.Trashed, error) {
	if err := k.ledger.Open(); err != nil {
		return nil, err
	}
	_, _ = k.ledger.Settled(ctx) // recovers if it can; else an unfinished slot is listed as such
	all, err := k.trashed(ctx)
	return summaries(all), err
}

func (k *Keeper) trashed(ctx context.Context) ([]kept, error) {
	return k.group(k.ledger.Trash().List(ctx))
}

// group sums up slots by the request that they belong to.
func (k *Keeper) group(slots []trash.Slot, err error) ([]kept, error) {
	if err != nil {
		return nil, failure.Explain(err)
	}
	all := []kept{}
	index := map[model.Token]int{}
	for _, slot := range slots {
		if slot.Origin == "" {
			slot.Origin = slot.Token
		}
		if _, ok := index[slot.Origin]; !ok {
			n := ledger.NoteOf(slot)
			index[slot.Origin] = len(all)
			all = append(all, kept{Trashed: model.Trashed{UndoToken: slot.Origin, ID: n.ID, Scope: n.Scope, Slot: slot.Dir, Items: []model.TrashedItem{}}})
		}
		all[index[slot.Origin]].add(slot)
	}
	all = slices.DeleteFunc(all, func(t kept) bool { return !k.who.MayReview(t.Scope.Org) })
	slices.SortStableFunc(all, func(a, b kept) int { return a.TrashedAt.Compare(b.TrashedAt) })
	return all, nil
}

func (t *kept) add(slot trash.Slot) {
	t.slots = append(t.slots, slot)
	if t.TrashedAt.IsZero() || !ledger.NoteOf(slot).IsPartial(t.ID) {
		t.TrashedAt = slot.Created
	}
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
		if e.Altered {
			t.note(itemMissing, fmt.Sprintf("the copy of %q has been changed in the trash", e.From))
		}
		if e.Item != "" {
			t.Items = append(t.Items, model.TrashedItem{Path: e.From, PathBase64: paths.RawIfNotUTF8(e.From), KeptAt: e.Item, Type: e.Type, Files: e.Files, Bytes: e.Bytes})
			t.Files += e.Files
			t.Bytes += e.Bytes
		}
	}
}

func (t *kept) takesSpace() bool { return len(t.Items) > 0 }

func holdsItems(slot trash.Slot) bool {
	return slices.ContainsFunc(slot.Entries, func(e trash.Entry) bool { return e.Item != "" })
}

// due returns the part that has been kept for long enough, if any. Bringing one
// path back does not make the rest any younger, but what that undo displaced
// stays for its own full time.
func (t *kept) due(r retention) (part kept, ok bool) {
	part = kept{Trashed: model.Trashed{UndoToken: t.UndoToken, ID: t.ID, Scope: t.Scope, Slot: t.Slot, Items: []model.TrashedItem{}}, record: t.record}
	for _, slot := range t.slots {
		partial := ledger.NoteOf(slot).IsPartial(t.ID)
		switch {
		case r.isOver(slot), errors.Is(slot.Err, trash.ErrPurged):
			ok = true
		case partial && holdsItems(slot):
			continue
		case !partial && t.condition != purgeBegun:
			return kept{}, false
		}
		part.add(slot)
	}
	return part, ok
}

func (t *kept) tokens() (tokens []model.Token) {
	for _, slot := range t.slots {
		tokens = append(tokens, slot.Token)
	}
	return tokens
}

const problemUnfinished = "it is still running, or was interrupted and has not been rolled back"

// checkAgainstStore marks what the store cannot vouch for. After a damaged
// store, such a slot may hold the only copy of something.
func (k *Keeper) checkAgainstStore(ctx context.Context, all []kept) error {
	return k.ledger.Store().View(ctx, func(tx *pending.Tx) error {
		for i := range all {
			t := &all[i]
			rec, err := ledger.OwnerOf(tx, t.UndoToken)
			if err != nil {
				return err
			}
			t.record = rec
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
