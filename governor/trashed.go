package governor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// Trashed is what the trash keeps for one request and its undos. They are purged together.
type Trashed struct {
	UndoToken Token `json:"undo_token"`
	ID        ID    `json:"id,omitempty"`
	Scope     Scope `json:"scope"`
	// TrashedAt is when the request last ran, or was undone or redone.
	TrashedAt time.Time     `json:"trashed_at"`
	Files     int           `json:"files"`
	Bytes     int64         `json:"bytes"`
	Items     []TrashedItem `json:"items"`
	Slot      string        `json:"slot"` // the directory with the manifest
	// Problem says why it cannot be undone as it stands.
	Problem string `json:"problem,omitempty"`

	slots []trash.Slot
	fault fault
}

// A fault is a kind of Problem, from the mildest to the worst.
type fault int

const (
	faultNone fault = iota
	faultItemMissing
	faultPurgeBegun  // any purge goes on with it
	faultUnreachable // it is purged only if named
	// These are never purged.
	faultUnknown
	faultUnfinished
	faultUnreadable
)

func (t *Trashed) note(f fault, problem string) {
	if f > t.fault {
		t.fault, t.Problem = f, escape.Line(problem)
	}
}

// A TrashedItem is one file, link or tree in the trash.
type TrashedItem struct {
	Path       string `json:"path"` // where it came from
	PathBase64 []byte `json:"path_base64,omitempty"`
	KeptAt     string `json:"kept_at"`
	Type       string `json:"type"`
	Files      int    `json:"files"`
	Bytes      int64  `json:"bytes"`
}

// Trash lists what is kept for the reviewer's orgs, oldest first. It reads the
// manifests, so it works even if the store is damaged.
func (r *Reviewer) Trash(ctx context.Context) ([]Trashed, error) {
	if _, err := r.g.open(); err != nil {
		return nil, err
	}
	_, _ = r.g.settled(ctx) // recovers if it can; else an unfinished slot is listed as such
	return r.trashed(ctx)
}

func (r *Reviewer) trashed(ctx context.Context) ([]Trashed, error) {
	slots, err := r.g.state.trash.List(ctx)
	if err != nil {
		return nil, explain(err)
	}
	all, index := []Trashed{}, map[Token]int{}
	for _, slot := range slots {
		if slot.Origin == "" {
			slot.Origin = slot.Token
		}
		if _, ok := index[slot.Origin]; !ok {
			n := noteOf(slot)
			index[slot.Origin], all = len(all), append(all, Trashed{UndoToken: slot.Origin, ID: n.ID, Scope: n.Scope, Slot: slot.Dir, Items: []TrashedItem{}})
		}
		all[index[slot.Origin]].add(slot)
	}
	all = slices.DeleteFunc(all, func(t Trashed) bool { return !r.reviews(t.Scope.Org) })
	slices.SortStableFunc(all, func(a, b Trashed) int { return a.TrashedAt.Compare(b.TrashedAt) })
	return all, nil
}

// noteOf returns the zero note for a slot that is unreadable or was not made by a Governor.
func noteOf(slot trash.Slot) (n note) {
	_ = json.Unmarshal(slot.Note, &n)
	return n
}

func (t *Trashed) add(slot trash.Slot) {
	t.slots, t.TrashedAt = append(t.slots, slot), slot.Created
	switch {
	case errors.Is(slot.Err, trash.ErrPurged):
		t.note(faultPurgeBegun, "its purge has begun, but not finished")
	case errors.Is(slot.Err, trash.ErrUnreachable):
		t.note(faultUnreachable, slot.Err.Error())
	case errors.Is(slot.Err, trash.ErrUnfinished):
		t.note(faultUnfinished, problemUnfinished)
	case slot.Err != nil:
		t.note(faultUnreadable, slot.Err.Error())
	}
	for _, e := range slot.Entries {
		if e.Missing {
			t.note(faultItemMissing, fmt.Sprintf("the copy of %q has been removed", e.From))
		}
		if e.Item != "" {
			t.Items = append(t.Items, TrashedItem{e.From, rawIfNotUTF8(e.From), e.Item, e.Type, e.Files, e.Bytes})
			t.Files, t.Bytes = t.Files+e.Files, t.Bytes+e.Bytes
		}
	}
}

func (t *Trashed) tokens() (tokens []Token) {
	for _, slot := range t.slots {
		tokens = append(tokens, slot.Token)
	}
	return tokens
}

const problemUnfinished = "it was interrupted, and has not been rolled back"

// checkAgainstStore marks what the store cannot vouch for. After a damaged
// store, such a slot may hold the only copy of something.
func (g *Governor) checkAgainstStore(ctx context.Context, all []Trashed) error {
	return g.state.store.View(ctx, func(tx *pending.Tx) error {
		for i := range all {
			t := &all[i]
			rec, err := ownerOf(tx, t.UndoToken)
			if err != nil {
				return err
			}
			known := rec.Tokens
			switch {
			case rec.Working != "":
				t.note(faultUnfinished, problemUnfinished)
			case slices.ContainsFunc(t.tokens(), func(token Token) bool { return !slices.Contains(known, token) }):
				t.note(faultUnknown, "the store does not know it")
			}
		}
		return nil
	})
}

// ownerOf returns the record that has token, or the zero record.
func ownerOf(tx *pending.Tx, token Token) (pending.Record, error) {
	for rec, err := range tx.Match(string(token)) {
		if err != nil || slices.Contains(rec.Tokens, token) {
			return rec, err
		}
	}
	return pending.Record{}, nil
}
