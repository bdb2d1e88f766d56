package observe

import (
	"errors"
	"slices"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
)

// unasked says what a run did that a person would have been asked about, had it
// been foreseen. It returns "" if there is nothing.
func (v *visit) unasked(s *changeSet, ops []model.Effect, run scope) string {
	terms := v.ledger.Settings.CurrentTerms()
	terms.Roots = policy.Union(terms.Roots, []string{v.rootOrSelf(v.path)})
	pol, err := v.ledger.Settings.ForTerms(terms)
	if err != nil {
		return "made changes that could not be checked against the rules: " + err.Error()
	}
	defer pol.Close()
	pol.Origins = &Prepared{roots: []*preparedRoot{{path: v.path, maker: makerOf(run), index: s.scan.Before}}}

	// Calls of one run can share a record, so the consent to any of them counts.
	var consented []string
	for _, c := range v.Calls {
		if c.Scope == run {
			consented = append(consented, c.Consent.Removes...)
		}
	}
	var deleted []string
	for _, e := range ops {
		if e.Op == model.OpDelete && e.Files > 0 && !s.isClosedSideFile(e.Path) && !s.isConsented(consented, e.Path) && !s.mayDelete(pol, run, e) {
			deleted = append(deleted, e.Path)
		}
	}
	protected := slices.DeleteFunc(s.protectedChanges(pol, run), func(path string) bool {
		return withinAny(deleted, path) || withinAny(consented, path)
	})

	var deeds []string
	if len(deleted) > 0 {
		deeds = append(deeds, "deleted "+v.name(deleted))
	}
	if len(protected) > 0 {
		deeds = append(deeds, "changed the protected "+v.name(protected))
	}
	if len(deeds) == 0 {
		return ""
	}
	return strings.Join(deeds, ", and ") + " without asking"
}

// isClosedSideFile reports whether path was a side file of a database that is still
// there. SQLite removes those whenever it closes one, even after a mere query.
func (s *changeSet) isClosedSideFile(path string) bool {
	database := checkpoint.DatabaseOf(path)
	return database != path && s.scan.Before.At(path).IsFile() && s.scan.After.At(database).IsFile()
}

// isConsented reports whether every file that was at or below path lies in one of
// the consented paths. A directory may go with its last file, as with git rm.
func (s *changeSet) isConsented(consented []string, path string) bool {
	for below, entry := range s.scan.Before.At(path).Paths(path) {
		if !entry.IsDir() && !withinAny(consented, below) {
			return false
		}
	}
	return true
}

// mayDelete reports whether the rules would have let the run make a delete.
func (s *changeSet) mayDelete(pol *policy.Policy, run scope, e model.Effect) bool {
	entry := s.scan.Before.At(e.Path)
	if dir, inGit := gitDirOf(e.Path); inGit && s.gits[dir] == gitOfTheRun {
		return true
	}
	path, err := pol.Gate.Admit(e.Path, confine.Entry{Mode: entry.Mode, Size: entry.Size})
	if err != nil {
		return false
	}
	act := policy.Act{Kind: model.OpDelete, Agent: run.Agent, Ends: []confine.Path{path}, Size: e.Bytes, Inside: map[*policy.Rule]bool{}}
	for _, rule := range pol.Rules {
		if rule.Decision == model.Allow {
			continue
		}
		for below := range entry.Paths(e.Path) {
			act.Inside[rule] = act.Inside[rule] || rule.Covers(below)
		}
	}
	ruling := pol.RuleAct(act)
	return ruling.Decision == model.Allow || ruling.Decision == "" && s.owner != nil && s.owner.Consent.CommandRule != ""
}

// protectedChanges returns the protected files that were changed.
func (s *changeSet) protectedChanges(pol *policy.Policy, run scope) (changed []string) {
	for _, c := range s.changes {
		entry := c.Before
		if entry == nil {
			entry = c.After
		}
		_, name := paths.Split(c.Path)
		dir, inGit := gitDirOf(c.Path)
		switch {
		case inGit && isGitHook(dir, c.Path):
			if !entry.IsDir() && !strings.HasSuffix(name, ".sample") && c.From == "" && c.To == "" {
				changed = append(changed, c.Path)
			}
		case inGit:
			wentWithGit := s.gits[dir] == gitCameOrWent && c.After == nil && c.To == ""
			isLoss := s.gits[dir] == gitRuined || wentWithGit && !entry.CreatedBy(makerOf(run))
			if isLoss && !slices.Contains(changed, dir) {
				changed = append(changed, dir)
			}
		case entry.IsDir():
		case c.Before == nil && (name == ".git" || strings.HasPrefix(name, ".env")): // creating these loses nothing
		default:
			_, err := pol.Gate.Admit(c.Path, confine.Entry{Mode: entry.Mode, Size: entry.Size})
			if errors.Is(err, confine.ErrProtected) {
				changed = append(changed, c.Path)
			}
		}
	}
	return changed
}
