package find

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// Options adjust Select.
type Options struct {
	// Dates reads each photo's date taken, even if the selector does not go by dates.
	Dates bool
}

// A Selection is all that a selector matches, sorted by path.
type Selection struct {
	Matches []Match
	// Protected counts the protected entries whose paths match.
	Protected int
	Unread    []model.Unread
}

// A Match is one entry that the gate admits and the selector picks.
type Match struct {
	Path  string
	Under string // the real directory that the search started at
	Mode  fs.FileMode
	Size  int64
	// Date is a photo's date taken if that was read, and otherwise the mtime.
	Date time.Time
	// SameAs is the identical file that stays, in a search for duplicates.
	SameAs string

	mtime   int64
	isTaken bool
	file    fileID
}

// A fileID is the same for all hard links to one file.
type fileID struct {
	volume fsys.Volume
	inode  uint64
}

// A search is the work on one selector. Its goroutines share it.
type search struct {
	ctx context.Context
	*conditions
	policy *policy.Policy

	mu sync.Mutex // guards what follows, and the gate, which is for one goroutine
	Selection
	// byDir holds what the walk finds, since one growing list would be copied again and again.
	byDir [][]Match
}

// Select finds what sel matches on the disk. A relative Under starts at dir.
func Select(ctx context.Context, pol *policy.Policy, dir string, sel model.Selector, opts Options) (Selection, error) {
	starts, err := startsOf(pol, dir, sel.Under)
	if err != nil {
		return Selection{}, err
	}
	wanted, err := compile(sel, slices.Concat(starts, pol.Gate.Roots()))
	if err != nil {
		return Selection{}, err
	}
	s := &search{ctx: ctx, conditions: wanted, policy: pol}
	for _, start := range starts {
		if err := s.walk(start); err != nil {
			return Selection{}, err
		}
	}
	s.Matches = slices.Concat(s.byDir...)
	s.byDir = nil

	if opts.Dates || !sel.Before.IsZero() || !sel.After.IsZero() {
		s.keepByDate()
	}
	if sel.Contains != "" {
		s.keepContaining()
	}
	slices.SortFunc(s.Matches, func(a, b Match) int { return strings.Compare(a.Path, b.Path) })
	if sel.Duplicate {
		s.keepDuplicates()
	}
	slices.SortFunc(s.Unread, func(a, b model.Unread) int { return cmp.Compare(a.Path, b.Path) })
	return s.Selection, ctx.Err()
}

// skip notes that path could not be read. One that has gone since it was listed is simply not there.
func (s *search) skip(path string, cause error) {
	if errors.Is(cause, fs.ErrNotExist) {
		return
	}
	if named, ok := errors.AsType[*fs.PathError](cause); ok {
		cause = named.Err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.Unread = append(s.Unread, model.Unread{Path: path, Reason: cause.Error()})
}
