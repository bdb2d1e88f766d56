package governor

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/filegov/filegov/internal/fsys"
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
	// Problem says why the slot cannot be undone or purged as it stands.
	Problem string `json:"problem,omitempty"`

	slots []trash.Slot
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
	all, index := []Trashed{}, map[trash.Token]int{}
	for _, slot := range slots {
		if slot.Origin == "" {
			slot.Origin = slot.Token
		}
		if _, ok := index[slot.Origin]; !ok {
			n := noteOf(slot)
			index[slot.Origin], all = len(all), append(all, Trashed{UndoToken: Token(slot.Origin), ID: n.ID, Scope: n.Scope, Slot: slot.Dir, Items: []TrashedItem{}})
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
	if slot.Err != nil && !errors.Is(slot.Err, trash.ErrPurged) {
		t.Problem = asError(slot.Err).Message
	}
	for _, e := range slot.Entries {
		if e.Item != "" {
			t.Items = append(t.Items, TrashedItem{e.From, rawIfNotUTF8(e.From), e.Item, e.Type, e.Files, e.Bytes})
			t.Files, t.Bytes = t.Files+e.Files, t.Bytes+e.Bytes
		}
	}
}

func (t *Trashed) tokens() (tokens []trash.Token) {
	for _, slot := range t.slots {
		tokens = append(tokens, slot.Token)
	}
	return tokens
}

// PurgeOptions say what Purge removes. The zero value means what is older than Options.Keep.
type PurgeOptions struct {
	All    bool
	Tokens []Token
	// DryRun only returns what would go.
	DryRun bool
}

// Purge frees the space that the trash takes, for good, and returns what it
// removed. Undo then says ErrExpired. It leaves alone a slot that is
// unfinished, unreadable or unknown to the store, and fails if one is named.
func (r *Reviewer) Purge(ctx context.Context, opts PurgeOptions) ([]Trashed, error) {
	unlock, err := r.g.lockWork(ctx)
	if err != nil {
		return nil, err
	}
	defer unlock()
	_ = r.g.recoverAll(ctx) // on a full disk, purging is what lets it succeed

	chosen, err := r.choosePurge(ctx, opts)
	if err != nil || opts.DryRun {
		return chosen, explain(err)
	}
	progress := r.g.meter(TaskPurge)
	defer progress.finish()
	purged := []Trashed{}
	for _, t := range chosen {
		job := trash.Job{Progress: progress.add, Commit: func() error { return r.recordPurge(ctx, t) }}
		// One slot that resists must not keep the others from freeing space.
		if purgeErr := r.g.state.trash.Purge(ctx, job, t.tokens()); purgeErr == nil {
			purged = append(purged, t)
		} else if err == nil {
			err = purgeErr
		}
	}
	if err == nil {
		err = errors.Join(r.g.state.trash.Sweep(), r.g.state.store.Sweep(ctx))
	}
	return purged, explain(err)
}

func (r *Reviewer) choosePurge(ctx context.Context, opts PurgeOptions) ([]Trashed, error) {
	all, err := r.trashed(ctx)
	if err != nil {
		return nil, err
	}
	if err := r.g.checkAgainstStore(ctx, all); err != nil {
		return nil, err
	}
	named := map[Token]bool{}
	for _, token := range opts.Tokens {
		i := slices.IndexFunc(all, func(t Trashed) bool { return slices.Contains(t.tokens(), trash.Token(token)) })
		switch {
		case i < 0:
			return nil, newError(CodeNotFound, "`files trash` lists what is kept", "the trash keeps nothing for %q", token)
		case all[i].Problem != "":
			return nil, newError(CodeDamaged, "nothing was purged; run `files doctor`", "%s cannot be purged: %s", token, all[i].Problem)
		}
		named[all[i].UndoToken] = true
	}
	keep := r.g.opts.Keep
	return slices.DeleteFunc(all, func(t Trashed) bool {
		begun := slices.ContainsFunc(t.slots, func(s trash.Slot) bool { return errors.Is(s.Err, trash.ErrPurged) })
		old := len(named) == 0 && (begun || keep != KeepForever && time.Since(t.TrashedAt) >= keep)
		return t.Problem != "" || !opts.All && !named[t.UndoToken] && !old
	}), nil
}

const problemUnknown = "the store does not know it"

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
			known := fsys.Retype[trash.Token](rec.Tokens)
			switch {
			case t.Problem != "":
			case rec.Working != "":
				t.Problem = "it was " + trash.ErrUnfinished.Error()
			case slices.ContainsFunc(t.tokens(), func(token trash.Token) bool { return !slices.Contains(known, token) }):
				t.Problem = problemUnknown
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

func (r *Reviewer) recordPurge(ctx context.Context, t Trashed) error {
	return r.g.state.store.Update(context.WithoutCancel(ctx), func(tx *pending.Tx) error {
		rec, err := ownerOf(tx, t.UndoToken)
		if err != nil || rec.Purged {
			return err
		}
		rec.Purged = true
		detail := fmt.Sprintf("%s, %s", count(t.Files, "file"), size(t.Bytes))
		return move(tx, &rec, rec.Status, pending.Event{Type: "purged", Actor: r.name, Token: t.UndoToken, Detail: detail})
	})
}
