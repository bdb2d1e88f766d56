package runs

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/trash"
)

// A transition takes one file from a version at one path to a version at another.
// It has no before if the file was created, and no after if it was deleted.
type transition struct {
	from, to      string
	before, after *version
	// doubtful says that no request is known to have touched the file.
	doubtful bool
	finished time.Time // of the latest request that did, if filegov carried it out
}

// wasOvertaken reports whether next found a file there that t's request had not left.
func (t *transition) wasOvertaken(next *transition) bool {
	return t.doubtful && next.before.modified.After(t.finished)
}

func (t *transition) path() string {
	if t.after == nil {
		return t.from
	}
	return t.to
}

// A net adds up transitions, request by request, so that each file has one from
// its first version to its last. If one request edits a and the next moves it
// to b, the net has a single move with an edit. A file that is created and then
// deleted leaves nothing.
type net struct {
	ledger   *ledger.Ledger
	present  map[string]*transition        // by where the file is now
	gone     map[string]*transition        // by where it was at first
	traces   map[model.Token][]trash.Trace // of the requests that filegov carried out
	finished map[model.ID]time.Time        // likewise
}

// newNet returns an empty net, to which any of requests can be added.
func newNet(ctx context.Context, l *ledger.Ledger, requests []*ledger.Stored, finished map[model.ID]time.Time) (n *net, err error) {
	n = &net{ledger: l, finished: finished, present: map[string]*transition{}, gone: map[string]*transition{}}
	var origins []model.Token
	for _, req := range requests {
		if !req.Observed && !req.Purged {
			origins = append(origins, req.Tokens[0])
		}
	}
	if len(origins) > 0 { // it reads every manifest
		n.traces, err = l.Trash().Trace(ctx, origins)
	}
	return n, err
}

// add leaves out what back, the entries of the request's partial undos, took back.
func (n *net) add(req *ledger.Stored, back []trash.Entry) (err error) {
	var steps []*transition
	if req.Observed {
		steps, err = n.observed(req)
	} else {
		steps, err = n.carriedOut(req)
	}
	if err != nil {
		return err
	}
	steps = withoutUndone(steps, back)
	// All that one request did happened at once, as in a swap: so every file
	// leaves its place before any arrives.
	for _, step := range steps {
		step.doubtful = cmp.Or(step.after, step.before, &version{}).doubtful
		step.finished = n.finished[req.ID]
		earlier := n.present[step.from]
		if earlier == nil || step.before == nil {
			continue
		}
		delete(n.present, step.from)
		if !step.doubtful && earlier.wasOvertaken(step) {
			continue
		}
		if step.before == step.after { // a move, which says nothing of the content
			step.after = earlier.after
		}
		step.doubtful = step.doubtful && earlier.doubtful
		step.from = earlier.from
		step.before = earlier.before
	}
	for _, step := range steps {
		if step.after != nil {
			n.present[step.to] = step
		} else if step.before != nil {
			n.gone[step.from] = step
		}
	}
	return nil
}

func withoutUndone(steps []*transition, back []trash.Entry) []*transition {
	returned := map[string]bool{}
	removed := map[string]bool{}
	for _, e := range back {
		switch {
		case e.To == "":
			removed[e.From] = true
		case e.To != e.From || e.Type != "dir": // a directory's mode says nothing of its files
			returned[e.To] = true
		}
	}
	return slices.DeleteFunc(steps, func(step *transition) bool {
		if step.before == nil {
			return isAtOrBelow(removed, step.to)
		}
		return isAtOrBelow(returned, step.from)
	})
}

func isAtOrBelow(set map[string]bool, path string) bool {
	for dir := range paths.Ancestors(path) {
		if set[dir] {
			return true
		}
	}
	return set[path]
}

// transitions returns the sum, sorted by path. A file that was deleted and then
// created again counts as changed.
func (n *net) transitions() (all []*transition) {
	gone := maps.Clone(n.gone)
	for path, t := range n.present {
		if old := gone[path]; old != nil && t.before == nil {
			t = &transition{from: path, to: path, before: old.before, after: t.after, doubtful: old.doubtful || t.doubtful}
			delete(gone, path)
		}
		all = append(all, t)
	}
	all = slices.AppendSeq(all, maps.Values(gone))
	slices.SortFunc(all, func(a, b *transition) int {
		return cmp.Or(strings.Compare(a.path(), b.path()), strings.Compare(a.to, b.to))
	})
	return all
}

// observed returns the transitions that a checkpoint saw. What is inside a .git
// directory is left to git, but for its settings.
func (n *net) observed(req *ledger.Stored) (steps []*transition, err error) {
	seen, err := n.ledger.Trash().Observations(req.Tokens[0])
	if err != nil {
		return nil, err
	}
	for _, o := range seen {
		_, inGit, isInGit := strings.Cut(o.Path, "/.git/")
		if isInGit && inGit != "config" && !paths.Within("hooks", inGit) {
			continue
		}
		step := &transition{from: cmp.Or(o.From, o.Path), to: o.Path, before: n.saved(o.Before), after: n.saved(o.After)}
		if step.after == nil {
			step.to = ""
		}
		steps = append(steps, step)
	}
	return steps, nil
}

// saved returns nil for a directory, which a diff leaves out.
func (n *net) saved(v *trash.Version) *version {
	if v == nil || v.Mode.IsDir() {
		return nil
	}
	saved := &version{mode: v.Mode, size: v.Size, link: v.Link, digest: v.SHA256}
	if v.SHA256 != (trash.Digest{}) {
		saved.places = []string{n.ledger.Watcher.PathOf(v.SHA256)}
	}
	return saved
}
