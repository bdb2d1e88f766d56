package observe

import (
	"slices"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/model"
)

// A changeSet is the part of a scan that is to be recorded, and whose it is.
type changeSet struct {
	scan    *checkpoint.Scan
	changes []checkpoint.Change
	lost    []model.Gap
	// gits says how the changes in each .git directory are treated.
	gits  map[string]gitState
	owner *call // nil if no call was open
	sure  bool  // nothing suggests that another than owner made them
}

// newChangeSet keeps the changes at the paths that isNew accepts: no other record has those.
func (v *visit) newChangeSet(scan *checkpoint.Scan, owner *call, sure bool, isNew func(path string) bool) *changeSet {
	s := &changeSet{scan: scan, owner: owner, sure: sure}
	var maker string
	if owner != nil {
		maker = makerOf(owner.Scope)
	}
	s.gits = v.gitStates(scan, maker)
	isListed := func(path string) bool {
		dir, inGit := gitDirOf(path)
		return isNew(path) && (!inGit || s.gits[dir] != gitInUse || isGitSetting(dir, path))
	}
	for _, c := range scan.Changes {
		if !isListed(c.Path) || s.isRewrittenByGit(c) {
			continue
		}
		// Of a move with only one end listed, that end is a delete or a new file.
		if c.From != "" && !isListed(c.From) {
			c.From = ""
		}
		if c.To != "" && !isListed(c.To) {
			c.To = ""
		}
		s.changes = append(s.changes, c)
	}
	for _, gap := range scan.Lost {
		if isListed(gap.Path) {
			s.lost = append(s.lost, gap)
		}
	}
	return s
}

// isRewrittenByGit reports whether git only wrote a setting again as it was.
func (s *changeSet) isRewrittenByGit(c checkpoint.Change) bool {
	dir, inGit := gitDirOf(c.Path)
	if !inGit || s.gits[dir] != gitInUse || !c.Before.IsFile() || !c.After.IsFile() {
		return false
	}
	return c.Before.Mode == c.After.Mode && checkpoint.SameContent(c.Before, c.After)
}

// isEmpty reports whether there is nothing to record. Scratch is there to be
// deleted, and what a person does to a cache needs no warning.
func (s *changeSet) isEmpty() bool {
	lostMore := slices.ContainsFunc(s.lost, func(gap model.Gap) bool { return gap.Reason != model.GapScratch })
	return len(s.changes) == 0 && (s.owner == nil || !lostMore)
}
