package observe

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/words"
)

// The codes of the warnings that only this package gives.
const (
	warnUnsteady  = "unsteady"
	warnHeadMoved = "head_moved"
	warnLeft      = "left"
)

// maxNamed is how many paths one warning spells out.
const maxNamed = 3

// warnings returns what a person should know of a sighting. suspect is the run
// whose rules apply to it, if any.
func (v *visit) warnings(s *sighting, ops []model.Effect, suspect *scope) (list []model.Warning) {
	if suspect != nil {
		if deeds := v.unasked(s, ops, *suspect); deeds != "" {
			list = append(list, effects.NewWarning(model.WarnUnasked, "%s", deeds))
		}
	}
	switch {
	case s.owner == nil || s.sure:
	case s.owner.Overlapped:
		list = append(list, effects.NewWarning(model.WarnUnsure, "another run's call was open too, so some of this may be its work"))
	default:
		list = append(list, effects.NewWarning(model.WarnUnsure, "the host had not reported the call's end, so some of this may be someone else's work"))
	}

	lost := map[model.GapReason][]string{}
	var unsteady, shut []string
	for _, gap := range s.lost {
		lost[gap.Reason] = append(lost[gap.Reason], gap.Path)
	}
	for _, c := range s.changes {
		switch {
		case c.Before.IsDir() && c.Before.Gap == "" && c.After.IsDir() && c.After.Gap == model.GapUnreadable:
			shut = append(shut, c.Path)
		case !c.Before.IsFile() || c.To != "" || c.After != nil && checkpoint.SameContent(c.Before, c.After):
		case c.Before.Gap != "":
			lost[c.Before.Gap] = append(lost[c.Before.Gap], c.Path)
		case c.Before.Unsteady():
			unsteady = append(unsteady, c.Path)
		}
	}
	for _, reason := range slices.Sorted(maps.Keys(lost)) {
		list = append(list, effects.NewWarning(effects.WarnBeyondUndo, "%s cannot be brought back: what %s is not saved", v.name(lost[reason]), reason.Describe()))
	}
	if len(shut) > 0 {
		list = append(list, effects.NewWarning(effects.WarnBeyondUndo,
			"%s could no longer be read, so any change inside gets a record of its own once it can; `files log` shows that", v.name(shut)))
	}
	if len(unsteady) > 0 {
		list = append(list, effects.NewWarning(warnUnsteady, "%s kept changing while being saved, so the saved version may mix two", v.name(unsteady)))
	}
	return list
}

func (v *visit) name(list []string) string { return nameSome(v.path, list, maxNamed) }

// nameSome spells out the first few paths, from the root.
func nameSome(root string, list []string, most int) string {
	var names []string
	for _, path := range list[:min(len(list), most)] {
		rel, _ := paths.Rel(root, path)
		names = append(names, fmt.Sprintf("%.200q", rel))
	}
	text := strings.Join(names, ", ")
	if len(list) > most {
		text += " and " + words.Number(len(list)-most) + " more"
	}
	return text
}

// unasked says what a run did that a person would have been asked about, had it
// been foreseen. It returns "" if there is nothing.
func (v *visit) unasked(s *sighting, ops []model.Effect, run scope) string {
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
		if e.Op == model.OpDelete && e.Files > 0 && !s.isClosedLog(e.Path) && !s.isConsented(consented, e.Path) && !s.mayDelete(pol, run, e) {
			deleted = append(deleted, e.Path)
		}
	}
	protected := slices.DeleteFunc(s.protectedChanges(pol, run), func(path string) bool { return withinAny(deleted, path) || withinAny(consented, path) })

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

// isClosedLog reports whether path was a side file of a database that is still
// there. SQLite removes those whenever it closes one, even after a mere query.
func (s *sighting) isClosedLog(path string) bool {
	database := checkpoint.DatabaseOf(path)
	return database != path && s.scan.Before.At(path).IsFile() && s.scan.After.At(database).IsFile()
}

// isConsented reports whether every file that was at or below path lies in one of
// the consented paths. A directory may go with its last file, as with git rm.
func (s *sighting) isConsented(consented []string, path string) bool {
	for below, entry := range s.scan.Before.At(path).Paths(path) {
		if !entry.IsDir() && !withinAny(consented, below) {
			return false
		}
	}
	return true
}

// mayDelete reports whether the rules would have let the run make a delete.
func (s *sighting) mayDelete(pol *policy.Policy, run scope, e model.Effect) bool {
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
func (s *sighting) protectedChanges(pol *policy.Policy, run scope) (changed []string) {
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
			isLoss := s.gits[dir] == gitRuined || c.After == nil && c.To == "" && s.gits[dir] == gitCameOrWent && !entry.CreatedBy(makerOf(run))
			if isLoss && !slices.Contains(changed, dir) {
				changed = append(changed, dir)
			}
		case entry.IsDir(), c.Before == nil && (name == ".git" || strings.HasPrefix(name, ".env")):
		default:
			_, err := pol.Gate.Admit(c.Path, confine.Entry{Mode: entry.Mode, Size: entry.Size})
			if errors.Is(err, confine.ErrProtected) {
				changed = append(changed, c.Path)
			}
		}
	}
	return changed
}
