package observe

import (
	"slices"
	"time"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A checkpoint knows a file by its inode, so it takes a file that was written anew
// for one that the run made. But `git stash pop`, or `sed -i` after `mv`, does just
// that to a person's file, and the run could then delete it without asking.

// maxTaken is how many paths the notebook keeps for one run.
const maxTaken = 256

// correctOrigins takes from the run the new entries that may be somebody else's:
// those where its call moved such a file to, and those where it has removed one.
func (v *visit) correctOrigins(s *changeSet) {
	if s.owner == nil {
		return
	}
	run := s.owner.Scope
	maker := makerOf(run)
	var arrivals, taken paths.Set
	arrivals.Add(s.owner.Consent.Arrivals...)
	earlier := v.takenBy(run)
	taken.Add(earlier...)
	var now []string
	for _, c := range s.changes {
		switch {
		case c.After != nil && arrivals.Covers(c.Path):
			c.After.MarkMoved()
		case c.Before == nil && taken.Covers(c.Path):
			c.After.Disown()
		case c.After == nil && !c.Before.CreatedBy(maker) && !taken.Covers(c.Path) && !s.isClosedSideFile(c.Path):
			taken.Add(c.Path)
			now = append(now, c.Path)
		}
	}
	if len(now) > 0 {
		v.noteTaken(run, slices.Concat(earlier, now))
	}
}

func (n *notebook) takenBy(run scope) []string {
	for _, r := range n.Taken {
		if r.Scope == run {
			return r.Paths
		}
	}
	return nil
}

// noteTaken lets directories stand for paths that are too many, which errs towards asking.
func (n *notebook) noteTaken(run scope, taken []string) {
	for len(taken) > maxTaken {
		for i, path := range taken {
			taken[i] = paths.Parent(path)
		}
		slices.Sort(taken)
		taken = slices.Compact(taken)
	}
	n.Taken = slices.DeleteFunc(n.Taken, func(r reminder) bool { return r.Scope == run })
	n.Taken = append(n.Taken, reminder{Scope: run, Since: time.Now().UnixNano(), Paths: taken})
}
