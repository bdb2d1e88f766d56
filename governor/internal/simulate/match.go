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

// expand turns each operation that has a selector into a step for each entry
// that it picks. Nothing has been played yet, so all see the disk as it is.
func (s *Simulation) expand(ops []model.Op) ([]step, error) {
	steps := make([]step, 0, len(ops))
	for i, op := range ops {
		written := step{Op: op, index: i}
		if op.Match == nil {
			steps = append(steps, written)
			continue
		}
		selected, err := s.selectFor(written)
		if isFatal(err) {
			return nil, failure.From(err)
		} else if err != nil {
			s.refuse(&written, err)
		}
		steps = append(steps, selected...)
		if len(steps) > planjson.MaxOps {
			return nil, failure.New(model.CodeTooLarge, "select fewer, such as one folder or year at a time, or name their directory instead", "the plan comes to over %s operations", words.Number(planjson.MaxOps))
		}
	}
	if len(steps) == 0 && len(s.refusals) == 0 {
		return nil, failure.New(model.CodeExists, "nothing was parked, and there is nothing to do", "all that the plan selects is at its destination already")
	}
	return steps, nil
}

func (s *Simulation) selectFor(written step) ([]step, error) {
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
	matches := outermost(selection.Matches)
	if written.KeepBoth && len(matches) > 1 && !to.NamesFiles() {
		return nil, failure.Invalid("to put them inside it, end it with a slash", "%q would be the name of each of %s, with only a number to tell them apart", written.To, words.Count(len(matches), "file"))
	}

	steps := make([]step, 0, len(matches))
	links := paths.Resolver{}
	for _, match := range matches {
		st := written
		st.Match = nil
		st.selected = true
		st.Path = match.Path
		if st.Kind == model.OpDelete {
			st.SameAs = match.SameAs
		}
		if written.To != "" {
			if st.To, err = to.Expand(template.Entry{Path: match.Path, Under: match.Under, IsDir: match.Mode.IsDir(), Date: match.Date}); err != nil {
				return nil, err
			}
		}
		// Sorting a folder a second time leaves what is sorted alone.
		if st.Kind != model.OpMove || links.OfEntry(st.To) != st.Path {
			steps = append(steps, st)
		}
	}
	return steps, nil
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
