package runs

import (
	"cmp"
	"context"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/trash"
)

// carriedOut returns the transitions of a request that filegov ran itself, or
// took a snapshot for.
//
// The trash has what such a request removed. What it wrote is not copied, so it
// is found by following it through the later jobs: to the trash if one of them
// removed it, and otherwise to where it is now.
func (n *net) carriedOut(ctx context.Context, req *ledger.Stored) (steps []*transition, err error) {
	if n.slots == nil {
		n.slots, err = n.ledger.Trash().List(ctx)
		if err != nil {
			return nil, err
		}
		n.moves = movesOf(n.slots)
	}
	i := slices.IndexFunc(n.slots, func(slot trash.Slot) bool { return slot.Token == req.Tokens[0] })
	if i < 0 {
		return nil, failure.New(model.CodeDamaged, "`files doctor` says what is missing", "the trash has no record of request %s", req.ID)
	}
	later := n.slots[i+1:]
	for _, e := range n.slots[i].Entries {
		switch {
		case e.From != "" && e.To != "":
			for rel, v := range n.filesOf(e, n.follow(e.To, i)) {
				steps = append(steps, &transition{from: paths.Join(e.From, rel), to: paths.Join(e.To, rel), before: v, after: v})
			}
		case e.To != "":
			steps = append(steps, created(e.To, n.filesOf(e, n.follow(e.To, i)))...)
		default:
			kept := e.Item
			if kept == "" && len(later) > 0 { // an undo has put it back
				kept = n.follow(e.From, i+restoredBy(later, req.Tokens[0]))
			}
			for rel, v := range n.filesOf(e, kept) {
				steps = append(steps, &transition{from: paths.Join(e.From, rel), before: v})
			}
			if req.Preview.RunByHost { // a snapshot knows only what was there before
				steps = append(steps, created(e.From, filesAt(n.follow(e.From, i)))...)
			}
		}
	}
	return joinOverwrites(steps), nil
}

// joinOverwrites makes one transition of the removal and the creation of a file at one path.
func joinOverwrites(steps []*transition) []*transition {
	removed := map[string]*transition{}
	for _, step := range steps {
		if step.after == nil {
			removed[step.from] = step
		}
	}
	return slices.DeleteFunc(steps, func(step *transition) bool {
		old := removed[step.to]
		if old == nil || step.before != nil {
			return false
		}
		old.to = step.to
		old.after = step.after
		return true
	})
}

func created(path string, files map[string]*version) (steps []*transition) {
	for rel, v := range files {
		steps = append(steps, &transition{to: paths.Join(path, rel), after: v})
	}
	return steps
}

// restoredBy returns the index of the slot after the first undo of a job.
func restoredBy(later []trash.Slot, job model.Token) int {
	return 1 + slices.IndexFunc(later, func(slot trash.Slot) bool { return slot.Origin == job })
}

// movesOf gives each slot's entries the slot's index as their turn.
func movesOf(slots []trash.Slot) (moves paths.Moves[trash.Entry]) {
	for i, slot := range slots {
		for _, e := range slot.Entries {
			if to := cmp.Or(e.Item, e.To); e.From != "" && (to != "" || e.InStore) {
				moves.Add(i, e.From, to, e)
			}
		}
	}
	return moves
}

// follow returns where the entry is that was at path after the slot with that index.
func (n *net) follow(path string, slot int) string {
	for hop := range n.moves.Follow(path, slot) {
		if hop.Note.InStore { // only its digest finds it there
			return ""
		}
		path = hop.Path
	}
	return path
}

// filesOf returns the files of an entry that should be at place, by their paths
// below it. A single file is known by its digest, whatever is there now.
func (n *net) filesOf(e trash.Entry, place string) map[string]*version {
	files := filesAt(place)
	if e.Type != "file" {
		return files
	}
	v := &version{mode: 0o644, size: e.Bytes, places: []string{place}}
	if found := files[""]; found != nil && found.mode.IsRegular() {
		v.mode = found.mode
	}
	if digest, err := hex.DecodeString(e.Digest); err == nil && len(digest) == len(v.digest) {
		v.digest = trash.Digest(digest)
		v.places = append(v.places, n.ledger.Watcher.PathOf(v.digest))
	}
	return map[string]*version{"": v}
}

// filesAt returns the files and links at or below place. It passes over what it cannot read.
func filesAt(place string) map[string]*version {
	files := map[string]*version{}
	_ = filepath.Walk(place, func(path string, info fs.FileInfo, err error) error {
		if err != nil || !info.Mode().IsRegular() && !fsys.IsLink(info.Mode()) {
			return nil //nolint:nilerr // the walk goes on
		}
		v := &version{mode: info.Mode(), size: info.Size(), places: []string{path}}
		if fsys.IsLink(v.mode) {
			v.link, _ = os.Readlink(path)
		}
		rel, _ := paths.Rel(place, path)
		files[rel] = v
		return nil
	})
	return files
}
