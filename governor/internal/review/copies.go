package review

import (
	"context"
	"crypto/sha256"
	"hash"
	"slices"
	"time"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/find"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

const (
	maxInquiries = 200         // deletes of a plan that are looked into
	inquiryTime  = time.Second // for all of them
)

// An inquiry looks for other copies of what a plan deletes. It compares content,
// never names or times, and says nothing of a delete that it had no time for.
type inquiry struct {
	ctx     context.Context
	policy  *policy.Policy
	ops     []model.Effect
	outcome *outcome
	heads   map[string]*commit // by the top of a work tree
	sums    map[string]string  // by path
}

func otherCopies(ctx context.Context, pol *policy.Policy, review model.Review) []model.OtherCopy {
	deletes := deletesOnDisk(review)
	if len(deletes) == 0 {
		return nil
	}
	ctx, stop := context.WithTimeout(ctx, inquiryTime)
	defer stop()
	q := &inquiry{ctx: ctx, policy: pol, ops: deletes, outcome: outcomeOf(review), heads: map[string]*commit{}, sums: map[string]string{}}
	var copies []model.OtherCopy
	var unmatched []wanted
	for _, e := range deletes {
		inGit, known := q.inGit(e)
		if !known {
			continue
		}
		if e.Type == "file" && inGit == 0 && e.Bytes > 0 {
			unmatched = append(unmatched, wanted{len(copies), e.Bytes})
		}
		copies = append(copies, model.OtherCopy{Path: e.Path, InGit: inGit})
	}
	if len(unmatched) == 0 {
		return copies
	}
	// A copy mostly lies beside its original, and a large root may take too long.
	q.findIdentical(copies, unmatched, paths.Parent(copies[unmatched[0].index].Path))
	searched := true
	for _, root := range review.Roots {
		searched = q.findIdentical(copies, unmatched, root) && searched
	}
	for _, w := range unmatched {
		// What the plan writes is not compared, so a file of that size may be a copy.
		copies[w.index].Searched = searched && !q.outcome.written[w.size]
	}
	return copies
}

// deletesOnDisk returns the first deletes that take what is on the disk now. One that
// follows other work at its path takes something else, of which the disk can say nothing.
func deletesOnDisk(review model.Review) (deletes []model.Effect) {
	stale := staleSet(review)
	var earlier []model.Effect
	for i, e := range review.Ops {
		if len(deletes) == maxInquiries || len(earlier) > 10*maxInquiries {
			break
		}
		holdsFiles := e.Type == "file" || e.Type == "dir" && e.Files > 0
		touched := func(other model.Effect) bool { return effects.Touches(other, e.Path) }
		if e.Op == model.OpDelete && e.SameAs == "" && holdsFiles && !stale[i] && !slices.ContainsFunc(earlier, touched) {
			deletes = append(deletes, e)
		}
		earlier = append(earlier, e)
	}
	return deletes
}

// wanted is a file of which no copy is known yet.
type wanted struct {
	index int // of its OtherCopy
	size  int64
}

// findIdentical searches below dir, and reports whether it read all that could have been a copy.
func (q *inquiry) findIdentical(copies []model.OtherCopy, unmatched []wanted, dir string) (complete bool) {
	unmatched = slices.DeleteFunc(slices.Clone(unmatched), func(w wanted) bool { return copies[w.index].Identical != "" })
	if len(unmatched) == 0 {
		return true
	}
	found, err := find.Select(q.ctx, q.policy, "", model.Selector{Under: dir, MinSize: 1}, find.Options{})
	if err != nil {
		return false
	}
	bySize := map[int64][]string{}
	carried := map[int64][]string{}
	for _, m := range found.Matches {
		if !q.outcome.changed.Covers(m.Path) {
			bySize[m.Size] = append(bySize[m.Size], m.Path)
		} else if q.outcome.carried.Covers(m.Path) {
			carried[m.Size] = append(carried[m.Size], m.Path)
		}
	}
	complete = len(found.Unread) == 0
	for _, w := range unmatched {
		c := &copies[w.index]
		// One that is left alone comes first, since it stays whatever a reviewer leaves out.
		for _, candidate := range slices.Concat(bySize[w.size], carried[w.size]) {
			if q.ctx.Err() != nil {
				return false
			}
			ours, theirs := q.sum(c.Path), q.sum(candidate)
			if ours == "" || theirs == "" {
				complete = false
			} else if ours == theirs {
				c.Identical = q.outcome.placeOf(candidate)
			}
			if c.Identical != "" {
				break
			}
		}
	}
	return complete
}

// sum returns "" for a file that cannot be read.
func (q *inquiry) sum(path string) string {
	if _, known := q.sums[path]; !known {
		q.sums[path] = string(q.digest(path, sha256.New()))
	}
	return q.sums[path]
}

// digest reads a file through the gate into h, and returns nil if it cannot.
func (q *inquiry) digest(path string, h hash.Hash) []byte {
	if q.ctx.Err() != nil {
		return nil
	}
	admitted, err := q.policy.Gate.Resolve(path, confine.ResolveOptions{})
	if err != nil {
		return nil
	}
	f, err := q.policy.Gate.Open(admitted)
	if err != nil {
		return nil
	}
	defer f.Close()
	if _, err := fsys.Stream(q.ctx, h, f, nil); err != nil {
		return nil
	}
	return h.Sum(nil)
}
