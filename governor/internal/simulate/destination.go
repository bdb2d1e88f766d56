package simulate

import (
	"fmt"
	"path"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// destination gates where a move or copy puts n, and returns what it would replace there.
func (s *Simulation) destination(st *step, from confine.Path, n *node) (to confine.Path, occupant *node, err error) {
	typed, err := s.gate.Absolute(st.To, s.dir)
	if err != nil {
		return to, nil, err
	}
	if last := path.Base(typed); strings.HasSuffix(typed, "/") || last == "." || last == ".." {
		typed += "/" + n.Name
	}
	if to, occupant, err = s.resolve(typed, false); err != nil {
		return to, nil, err
	}
	actual := to.String()
	switch {
	case occupant == n && st.Kind == model.OpMove: // on a disk that ignores case, this may still be a new spelling
		actual = paths.Join(paths.Parent(actual), path.Base(typed))
		occupant = nil
	case occupant != nil && st.KeepBoth:
		if actual, err = s.freeName(actual, n); err != nil {
			return to, nil, err
		}
		occupant = nil
	}
	if to, err = s.gate.Admit(actual, n.Entry); err != nil {
		return to, nil, err
	}
	if s.mode != assessing {
		return to, occupant, s.checkDestination(st, from, to, occupant)
	}
	// Earlier steps of the host's call decide what is in the way by then.
	if occupant != nil && (!st.Replace || occupant.Mode.IsDir()) {
		occupant = nil
	}
	return to, occupant, nil
}

func (s *Simulation) checkDestination(st *step, from, to confine.Path, occupant *node) error {
	switch {
	case to.String() == from.String():
		return failure.Invalid("give a new name or another directory", "%q would be %s onto itself", from, pastTense(st.Kind))
	case paths.Within(from.String(), to.String()):
		return failure.Invalid("give a destination outside it", "%q cannot be %s into itself", from, pastTense(st.Kind))
	case occupant == nil:
		return nil
	case occupant.Data.source != "":
		return s.checkCollision(st, from, to, occupant)
	case occupant.Mode.IsDir():
		return errDirectoryExists(to)
	case !st.Replace:
		return failure.New(model.CodeExists, "choose another name, set keep_both (--keep-both) to number the new one, or set replace (--replace) to send that one to the trash", "%q exists", to)
	}
	return nil
}

func errDirectoryExists(path confine.Path) error {
	return failure.New(model.CodeExists, "to put it inside, end the destination with a slash; replace never takes a directory", "%q exists, and is a directory", path)
}

func pastTense(kind model.OpKind) string {
	if kind == model.OpCopy {
		return "copied"
	}
	return "moved"
}

// checkCollision is for a destination that an earlier step of the plan has filled.
func (s *Simulation) checkCollision(st *step, from, to confine.Path, occupant *node) error {
	earlier := occupant.Data
	const keepBoth = "set keep_both (--keep-both) to number the second"
	switch {
	case earlier.placedBy == st.index: // whoever wrote a selector cannot have meant to lose one of its files
		other := `, or make "to" end in a slash or hold {dir} and {name}`
		if path.Base(from.String()) == path.Base(to.String()) {
			other = `, or put {dir} in "to" to keep their folders apart`
		}
		return failure.New(model.CodeExists, keepBoth+other, "%q and %q would both become %q", earlier.source, from, to)
	case occupant.Mode.IsDir():
		return errDirectoryExists(to)
	case !st.Replace:
		return failure.New(model.CodeExists, keepBoth+", or choose another name", "%q cannot become %q, because operation %d puts %q there", from, to, earlier.placedBy+1, earlier.source)
	}
	if s.mode == drafting && isOnDisk(occupant) {
		s.warn("collision", "%q and %q both go to %q, so the first ends up in the trash", earlier.source, from, to)
	}
	return nil
}

// freeName numbers a path that is taken: "a.jpg" becomes "a (2).jpg", or else "a (3).jpg".
func (s *Simulation) freeName(taken string, n *node) (string, error) {
	dir, name := paths.Split(taken)
	ext := ""
	if !n.Mode.IsDir() {
		name, ext = paths.CutExtension(name)
	}
	// Counting on from the last number keeps 10,000 files of one name linear.
	for number := max(2, s.lastNumber[taken]+1); ; number++ {
		path, occupant, err := s.resolve(paths.Join(dir, fmt.Sprintf("%s (%d)%s", name, number, ext)), false)
		if err != nil || occupant == nil {
			s.lastNumber[taken] = number
			return path.String(), err
		}
	}
}
