package confine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/filegov/filegov/internal/disk/digest"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// maxTreeEntries is a variable so that a test need not create that many.
var maxTreeEntries int64 = 5_000_000

// State is what a file, link or tree was like at one moment. Its strings are
// for comparing with those of another State.
type State struct {
	Mode    fs.FileMode
	Files   int   // all but directories
	Bytes   int64 // their sizes
	Links   uint64
	ModTime int64 // nanoseconds since 1970
	Inode   uint64
	// Identity tells a directory from another that later takes its name.
	Identity string
	// Content survives a rename. It is the SHA-256 of a link's text or of a file
	// up to 4 MiB, and empty for a larger one. For a tree it covers names,
	// types, sizes and mtimes.
	Content string
	// Seal changes when the entry does: with Content for a small file or a link,
	// else with any size, mtime, ctime or inode.
	Seal string
	// SteadySeal is set for a tree on macOS. It is like Seal, but stays as it is
	// when Finder writes a .DS_Store file.
	SteadySeal string
	// Newest is the file of a tree that changed last, relative to it.
	Newest string
}

// InspectOptions adjust Inspect. The zero value gates a tree where it stands.
type InspectOptions struct {
	// As lists the places at which to gate the tree instead, such as both ends of a move.
	As []string
	// Skip holds paths below the tree, relative to it, that count as absent.
	Skip map[string]bool
	// Each is given the relative path of every entry, from any goroutine.
	Each func(rel string)
	// Progress is told of files as they are seen, from any goroutine.
	Progress func(files int, bytes int64)
}

// Inspect describes the entry at p and all below it, following no link. It also
// returns the protected entries that a tree holds, those that cannot be lifted
// first; whether they refuse an operation is for the caller to say.
//
// A tree that holds a mount point or over 5,000,000 entries is an error.
func (g *Gate) Inspect(ctx context.Context, p Path, opts InspectOptions) (State, []*ProtectedError, error) {
	d, name, err := g.dirs.Entry(p.actual)
	if err != nil {
		return State{}, nil, err
	}
	if opts.As == nil {
		opts.As = []string{p.actual}
	}
	search := &treeSearch{denylist: g.denylist, each: opts.Each, places: opts.As}
	state, err := digest.Of(ctx, d, name, digest.Options{
		Skip: opts.Skip, Limit: maxTreeEntries, Meter: opts.Progress, Visit: search.start,
	})
	if at, ok := errors.AsType[*fs.PathError](err); ok {
		switch {
		case errors.Is(err, fsys.ErrMountPoint):
			err = &ProtectedError{Path: at.Path, Rule: ruleMount}
		case errors.Is(err, digest.ErrTooMany):
			err = fmt.Errorf("%w: %q holds more than %d entries", ErrTooLarge, p.actual, maxTreeEntries)
		}
	}
	slices.SortFunc(search.found, func(a, b *ProtectedError) int {
		if a.Liftable != b.Liftable {
			if b.Liftable {
				return -1
			}
			return 1
		}
		return cmp.Compare(a.Path, b.Path)
	})
	return State(state), search.found, err
}

// A treeSearch collects the protected entries of a tree.
type treeSearch struct {
	denylist *denylist
	each     func(rel string)
	places   []string // at which the tree is gated
	mu       sync.Mutex
	found    []*ProtectedError
}

// A position is a directory of the tree, at one of the places it is gated at.
type position struct {
	top      string
	verdict  verdict
	reported bool // a liftable rule was found at or above it
}

func (s *treeSearch) start() digest.Visitor {
	positions := make([]position, len(s.places))
	for i, place := range s.places {
		positions[i] = position{top: place, verdict: s.denylist.at(place)}
	}
	return s.visitor("", positions)
}

func (s *treeSearch) visitor(dir string, positions []position) digest.Visitor {
	return func(name string, mode fs.FileMode, size int64) digest.Visitor {
		if s.each != nil {
			s.each(paths.Join(dir, name))
		}
		var below []position
		reported := false // at an earlier place
		for i := range positions {
			at := &positions[i]
			next := position{top: at.top, verdict: s.denylist.step(&at.verdict, name, mode, size), reported: at.reported}
			if hit := next.verdict.protects(""); hit != nil && at.verdict.reserved == "" {
				if !hit.Liftable || !at.reported && !reported {
					hit.Path = paths.Join(at.top, paths.Join(dir, name))
					s.report(hit)
				}
				next.reported = true
				reported = true
			}
			if mode.IsDir() {
				below = append(below, next)
			}
		}
		if !mode.IsDir() {
			return nil
		}
		return s.visitor(paths.Join(dir, name), below)
	}
}

func (s *treeSearch) report(hit *ProtectedError) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found = append(s.found, hit)
}

// Open opens the regular file at p for reading.
func (g *Gate) Open(p Path) (io.ReadCloser, error) {
	d, name, err := g.dirs.Entry(p.actual)
	if err != nil {
		return nil, err
	}
	f, _, err := d.Open(name)
	if errors.Is(err, fsys.ErrNotRegular) {
		return nil, invalid("%q is not a regular file", p.actual)
	} else if err != nil {
		return nil, err
	}
	return f, nil
}
