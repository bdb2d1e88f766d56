package ledger

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// CheckRootsExist refuses a job on a request whose root is gone. The job would
// find all its files missing, when they may only be somewhere else.
func CheckRootsExist(rec pending.Record) error {
	for _, root := range rec.Roots {
		if _, err := os.Lstat(root); fsys.IsAbsent(err) {
			return failure.New(model.CodeConflict, "nothing was changed; "+HintMissingRoot(root), "the root %q of request %s is not there", root, rec.ID)
		}
	}
	return nil
}

// HintNoHistory is the hint for an undo that finds no request. They may all be
// under the old path of a root that has moved.
func (l *Ledger) HintNoHistory() string {
	for _, root := range l.Settings.Roots {
		if _, err := os.Lstat(root); fsys.IsAbsent(err) {
			return "the root " + escape.Shell(root) + " is not there; " + HintMissingRoot(root)
		}
	}
	return failure.HintList
}

// HintMissingRoot says what to do about a root that is not there.
func HintMissingRoot(root string) string {
	return "if it was moved or renamed, run `files roots move " + escape.Shell(root) + " NEW`; if it is on another disk, plug that in; " +
		"and if it was deleted, make the empty directory again"
}

// Relocate carries the requests of the roots at or below from to the same
// places below to, and returns how many there were.
//
// The manifests go first and the store last, in one transaction. So after an
// interruption the store still lists them all under from, and a second call
// finishes the work.
func (l *Ledger) Relocate(ctx context.Context, from, to, actor string) (int, error) {
	if err := l.Open(); err != nil {
		return 0, err
	}
	// Not LockRoots: a job that died there can be recovered only at the new path.
	// A purge unlinks slots without their roots' locks, so it is kept out too.
	unlock, err := l.store.LockDirs(ctx, []string{from, to, PurgeLock})
	if err != nil {
		return 0, err
	}
	defer unlock()
	var records []pending.Record
	err = l.store.View(ctx, func(tx *pending.Tx) (err error) {
		records, err = recordsBelow(tx, from)
		return err
	})
	if err != nil || len(records) == 0 {
		return 0, err
	}
	for _, token := range jobsOf(records) {
		// A slot that is purged, lost or edited cannot be undone at either path.
		if err := l.trash.Relocate(token, from, to); err != nil && !errors.Is(err, trash.ErrUnreadable) {
			return 0, err
		}
	}
	err = l.store.Update(ctx, func(tx *pending.Tx) (err error) {
		records, err = recordsBelow(tx, from) // again, as a denial waits for no root
		for i := 0; i < len(records) && err == nil; i++ {
			err = relocation{from, to}.request(tx, records[i])
		}
		if err != nil {
			return err
		}
		return tx.Audit(pending.Event{Type: "root_moved", Actor: actor, Detail: from + " to " + to, Paths: []string{from, to}})
	})
	return len(records), err
}

// jobsOf returns the tokens of the records' jobs, finished or not. One that many share comes once.
func jobsOf(records []pending.Record) (tokens []model.Token) {
	for _, rec := range records {
		tokens = append(tokens, rec.Tokens...)
		if rec.Working != "" {
			tokens = append(tokens, rec.Working)
		}
	}
	slices.Sort(tokens)
	return slices.Compact(tokens)
}

func recordsBelow(tx *pending.Tx, dir string) (records []pending.Record, err error) {
	seen := map[model.ID]bool{}
	for root, err := range tx.Roots() {
		if err != nil {
			return nil, err
		}
		if !paths.Within(dir, root) {
			continue
		}
		for rec, err := range tx.InRoot(root) {
			if err != nil {
				return nil, err
			}
			if !seen[rec.ID] {
				seen[rec.ID] = true
				records = append(records, rec)
			}
		}
	}
	return records, nil
}

type relocation struct{ from, to string }

func (r relocation) path(path string) string {
	if rel, ok := paths.Rel(r.from, path); ok {
		return paths.Join(r.to, rel)
	}
	return path
}

func (r relocation) roots(roots []string) (moved []string) {
	for _, root := range roots {
		root = r.path(root)
		if !slices.Contains(moved, root) {
			moved = append(moved, root)
		}
	}
	return moved
}

func (r relocation) patterns(patterns []string) {
	for i, glob := range patterns {
		patterns[i] = pattern.Move(glob, r.from, r.to)
	}
}

// request leaves the fingerprint alone: it still stands for the same change to the same files.
func (r relocation) request(tx *pending.Tx, rec pending.Record) error {
	req, err := Load(tx, rec)
	if err != nil {
		return err
	}
	req.Preview.Roots = r.roots(req.Preview.Roots)
	for i := range req.Preview.Ops {
		e := &req.Preview.Ops[i]
		for _, path := range []*string{&e.Path, &e.To, &e.Via, &e.SameAs} {
			*path = r.path(*path)
		}
	}
	if err := tx.SetPreview(rec.ID, req.Preview.encode()); err != nil {
		return err
	}
	if hasSeal(rec.Status) {
		if err := r.seal(tx, rec.ID); err != nil {
			return err
		}
	}
	rec.Roots = r.roots(rec.Roots)
	return tx.Put(rec.Status, rec, pending.Event{})
}

func (r relocation) seal(tx *pending.Tx, id model.ID) error {
	seal, err := readSeal(tx, id)
	if err != nil {
		return err
	}
	terms := &seal.Terms
	terms.Roots = r.roots(terms.Roots)
	terms.Saved = r.roots(terms.Saved)
	r.patterns(terms.Protect)
	r.patterns(terms.Unprotect)
	for i, local := range terms.ProtectIn {
		terms.ProtectIn[i].Dir = r.path(local.Dir)
	}
	for i, found := range seal.Preconditions {
		seal.Preconditions[i].Base = r.path(found.Base)
	}
	return tx.SetSeal(id, seal.encode())
}
