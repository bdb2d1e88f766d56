package runs

import (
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
// What such a request removed and wrote is not copied. Each version is read where
// later jobs have left it, which may be in a root or in the trash.
func (n *net) carriedOut(req *ledger.Stored) (steps []*transition, err error) {
	traces, ok := n.traces[req.Tokens[0]]
	if !ok {
		return nil, failure.New(model.CodeDamaged, "`files doctor` says what is missing", "the trash has no record of request %s", req.ID)
	}
	var arrivals paths.Set
	for _, e := range traces {
		arrivals.Add(e.To)
	}
	for _, e := range traces {
		files := n.filesOf(e)
		if e.Type == "dir" {
			doubtLater(files, e, n.finished[req.ID])
			dropOthers(files, e, &arrivals)
		}
		switch {
		case e.From != "" && e.To != "":
			for rel, v := range files {
				steps = append(steps, &transition{from: paths.Join(e.From, rel), to: paths.Join(e.To, rel), before: v, after: v})
			}
		case e.To != "":
			steps = append(steps, created(e.To, files)...)
		default:
			for rel, v := range files {
				steps = append(steps, &transition{from: paths.Join(e.From, rel), before: v})
			}
			if e.Successor != "" { // a snapshot knows only what was there before
				steps = append(steps, created(e.From, filesAt(e.Successor))...)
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

// filesOf returns the files of an entry, by their paths below it. A single file
// is known by its digest, whatever is at its place now.
func (n *net) filesOf(e trash.Trace) map[string]*version {
	files := map[string]*version{}
	if e.Type != "dir" || e.From != "" || e.Files > 0 { // whatever a directory that was made empty holds now came later
		files = filesAt(e.Place)
	}
	for part, place := range e.Parts {
		for rel, v := range filesAt(place) {
			files[paths.Join(part, rel)] = v
		}
	}
	if e.Type != "file" {
		return files
	}
	v := &version{mode: 0o644, size: e.Bytes, places: []string{e.Place}, traced: true}
	if found := files[""]; found != nil && found.mode.IsRegular() {
		v.mode = found.mode
		v.modified = found.modified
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
		v := &version{mode: info.Mode(), size: info.Size(), places: []string{path}, modified: info.ModTime()}
		if fsys.IsLink(v.mode) {
			v.link, _ = os.Readlink(path)
		}
		rel, _ := paths.Rel(place, path)
		files[rel] = v
		return nil
	})
	return files
}
