package simulate

import (
	"slices"

	"github.com/filegov/filegov/governor/internal/find"
	"github.com/filegov/filegov/governor/internal/template"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/planjson"
	"github.com/filegov/filegov/internal/text/words"
)

// expand gives each operation that has a selector, by its index, a literal one for
// each entry that it picks. It also counts the literal operations of the whole plan.
// Nothing has been played yet, so all selectors see the disk as it is. But each passes
// over what an earlier one deletes: the writer of the plan cannot know where they overlap.
func (s *Simulation) expand(ops []model.Op) (selected map[int][]model.Op, count int, err error) {
	selected = map[int][]model.Op{}
	var deleted paths.Set
	for i, op := range ops {
		if op.Match == nil {
			count++
			continue
		}
		written := step{Op: op, index: i}
		picked, err := s.selectFor(written, &deleted)
		if isFatal(err) {
			return nil, 0, failure.From(err)
		} else if err != nil {
			s.refuse(&written, err)
		}
		selected[i] = picked
		if op.Kind == model.OpDelete && i < len(ops)-1 {
			for _, op := range picked {
				deleted.Add(op.Path)
			}
		}
		count += len(picked)
		if count > planjson.MaxOps {
			return nil, 0, failure.New(model.CodeTooLarge, "select fewer, such as one folder or year at a time, or name their directory instead", "the plan comes to over %s operations", words.Number(planjson.MaxOps))
		}
	}
	if count == 0 && len(s.refusals) == 0 {
		return nil, 0, failure.New(model.CodeExists, "nothing was parked, and there is nothing to do", "all that the plan selects is at its destination already")
	}
	s.warnOfRepositories()
	return selected, count, nil
}

func (s *Simulation) selectFor(written step, deleted *paths.Set) ([]model.Op, error) {
	if err := planjson.Check(written.Op); err != nil {
		return nil, err
	}
	to, err := s.templateOf(written.To)
	if err != nil {
		return nil, err
	}
	selection, err := find.Select(s.ctx, s.policy, s.dir, *written.Match, find.Options{Dates: to.UsesDate()})
	if err != nil {
		return nil, err
	}
	if len(selection.Matches) == 0 {
		return nil, errNoMatch(written, selection)
	}
	s.warnOfPassedOver(selection)
	matches := outermost(slices.DeleteFunc(selection.Matches, func(match find.Match) bool { return deleted.Covers(match.Path) }))
	if written.KeepBoth && len(matches) > 1 && !to.NamesFiles() {
		return nil, failure.Invalid("to put them inside it, end it with a slash", "%q would be the name of each of %s, with only a number to tell them apart", written.To, words.Count(len(matches), "file"))
	}

	picked := make([]model.Op, 0, len(matches))
	links := paths.Resolver{}
	for _, match := range matches {
		op := written.Op
		op.Match = nil
		op.Path = match.Path
		if op.Kind == model.OpDelete {
			op.SameAs = match.SameAs
		}
		if written.To != "" {
			if op.To, err = to.Expand(template.Entry{Path: match.Path, Under: match.Under, IsDir: match.Mode.IsDir(), Date: match.Date}); err != nil {
				return nil, err
			}
		}
		// Sorting a folder a second time leaves what is sorted alone.
		if op.Kind != model.OpMove || links.OfEntry(op.To) != op.Path {
			picked = append(picked, op)
			s.repositories.note(op, match)
		}
	}
	return picked, nil
}

// templateOf reads the "to" of an operation with a selector, if it has one.
func (s *Simulation) templateOf(to string) (template.Template, error) {
	if to == "" {
		return template.Template{}, nil
	}
	return template.Parse(to, func(dir string) (string, error) { return s.gate.Absolute(dir, s.dir) })
}

// outermost drops what lies in another match, since it goes with that directory.
func outermost(matches []find.Match) []find.Match {
	dirs := map[string]bool{}
	for _, match := range matches {
		if match.Mode.IsDir() {
			dirs[match.Path] = true
		}
	}
	if len(dirs) == 0 {
		return matches
	}
	return slices.DeleteFunc(matches, func(match find.Match) bool {
		for dir := range paths.Ancestors(match.Path) {
			if dirs[dir] {
				return true
			}
		}
		return false
	})
}

func errNoMatch(written step, selection find.Selection) error {
	e := failure.New(model.CodeMissing, "every key of a selector must match; try it with fewer", "the selector matches nothing")
	if written.Match.Contains != "" {
		e.Hint += `; case counts in "contains"`
	}
	if written.index > 0 {
		e.Hint += "; it sees the disk as it is now, not what earlier operations would leave"
	}
	if selection.Protected > 0 {
		e.Message += "; it passed over " + words.Count(selection.Protected, "protected file")
	}
	if len(selection.Unread) > 0 {
		e.Message += "; " + words.Count(len(selection.Unread), "file") + " could not be read"
	}
	return e
}

func (s *Simulation) warnOfPassedOver(selection find.Selection) {
	if selection.Protected > 0 {
		s.warn("passed_over", "the selector passed over %s", words.Count(selection.Protected, "protected file"))
	}
	if unread := selection.Unread; len(unread) > 0 {
		s.warn("unread", "the selector left out %s that could not be read, such as %q: %s", words.Count(len(unread), "file"), unread[0].Path, unread[0].Reason)
	}
}
