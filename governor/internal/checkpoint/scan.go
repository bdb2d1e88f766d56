package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// ScanOptions adjust a scan.
type ScanOptions struct {
	// Only limits it to these real paths and what lies below them, unless it is
	// nil. A root's first scan is always whole.
	Only []string
	// Scratch are patterns for what is left out. Relative ones hold in each of Anchors.
	Scratch, Anchors []string
	// Own lists filegov's own files, which are passed over.
	Own []string
	// Limit is the most bytes that copies of the present files may take.
	Limit int64
	// Maker names the run that is known to have made the changes, if one is.
	Maker string
	// Since is a time at which the index was known to be right. An entry that is
	// older, and new to the index, was moved into the root.
	Since time.Time
	// GoneIsEmpty takes a missing root for an emptied one, instead of an error.
	GoneIsEmpty bool
	Progress    fsys.Meter
}

// A Scan is the state of a root, with its content saved, and how that differs
// from the index. Commit it or drop it.
type Scan struct {
	// Before is nil for a root's first scan, which has no changes.
	Before, After *Index
	// Changes are in the order of the index: a directory before its entries.
	Changes []Change
	// Lost is what has gone of the things that the index left out whole.
	Lost []model.Gap

	worthWriting bool
}

// rereadLimit is how many bytes a scan reads again, and finds unchanged, before
// it is cheaper to write an index that spares the next scan the same work.
const rereadLimit = 1 << 20

// Scan reads the root. If ctx ends first, the next scan reuses what was saved.
func (r *Root) Scan(ctx context.Context, opts ScanOptions) (*Scan, error) {
	before, err := r.Index()
	if err != nil {
		return nil, err
	}
	w, err := newWalker(ctx, r.path, opts)
	if err != nil {
		return nil, err
	}
	after := &Index{Root: r.path, taken: w.began.UnixNano(), scratch: digestOf(&w.scratch)}
	var old *Entry
	var only scope
	if before != nil {
		old = before.Top
		// A change of patterns bears on the whole root, so a limited scan leaves it to the next whole one.
		w.trustsScratch = before.scratch == after.scratch || opts.Only != nil
		if opts.Only != nil {
			after.scratch = before.scratch
			only = scopeOf(r.path, opts.Only)
			after.taken = before.taken
		}
	}

	after.Top, err = w.root(r.path, old, only)
	if errors.Is(err, ErrRootGone) && opts.GoneIsEmpty && old != nil {
		after.Top, err = &Entry{attributes: old.attributes}, nil
	}
	if err != nil {
		return nil, err
	}
	if err := r.save(ctx, before, after, w.unsaved, opts); err != nil {
		return nil, err
	}
	dropVanished(after.Top, old)

	scan := &Scan{Before: before, After: after, worthWriting: before == nil || before.scratch != after.scratch}
	if before != nil {
		scan.compare(opts)
	}
	return scan, nil
}

func digestOf(scratch *pattern.Set) uint64 {
	digest := fnv.New64a()
	fmt.Fprint(digest, scratch)
	return digest.Sum64()
}
