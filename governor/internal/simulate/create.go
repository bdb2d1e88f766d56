package simulate

import (
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
)

func (s *Simulation) mkdir(st *step) error {
	dir := &node{Entry: confine.Entry{Mode: fs.ModeDir}, Data: nodeData{placedBy: st.index, requested: true}}
	target, occupant, err := s.resolve(st.Path, false)
	switch {
	case err != nil:
		return err
	case occupant != nil && occupant.Mode.IsDir():
		return failure.New(model.CodeExists, "leave this operation out", "directory %q exists", target)
	case occupant != nil:
		return failure.New(model.CodeExists, "choose another name", "%q exists, and is a %s", target, fsys.TypeName(occupant.Mode))
	}
	if _, err := s.gate.Admit(target.String(), dir.Entry); err != nil {
		return err
	}
	if err := s.decide(actAt(model.OpMkdir, target, 0, nil), actAt(model.OpCreate, target, 0, nil)); err != nil {
		return err
	}
	st.effect = model.Effect{Op: model.OpMkdir, Path: target.String(), Type: fsys.TypeName(dir.Mode)}
	if s.mode == assessing {
		return nil
	}
	if err := s.proceed(st); err != nil {
		return err
	}
	s.warnOfLookAlike(target.String())
	return s.place(dir, target)
}

func (s *Simulation) copy(st *step) error {
	from, n, err := s.existing(st.Path, false)
	if err != nil {
		return err
	}
	to, occupant, err := s.destination(st, from, n)
	if err != nil {
		return err
	}
	m, err := s.measure(n, survey{forCopy: true}, from, to)
	if err != nil {
		return err
	}
	st.effect = model.Effect{Op: model.OpCopy, Path: from.String(), To: to.String(), Type: fsys.TypeName(n.Mode), Files: m.files, Bytes: m.bytes}
	st.found.Target = m.seal
	st.found.newest = m.newest
	if err := s.decideOnOccupant(st, to, occupant); err != nil {
		return err
	}
	acts := []policy.Act{
		{Kind: model.OpCopy, Ends: []confine.Path{from, to}, Size: m.bytes, Inside: m.inside},
		actAt(model.OpOverwrite, to, m.bytes, m.insideLast),
	}
	if occupant == nil {
		acts = append(acts, actAt(model.OpCreate, to, m.bytes, m.insideLast))
	}
	if err := s.decide(acts...); err != nil || s.mode == assessing {
		return err
	}
	if err := s.proceed(st); err != nil {
		return err
	}
	s.warnIfOpened(n, from, to)
	if n.Mode.IsDir() && n.Mode&0o200 == 0 { // the copy gets this mode, and must then be moved into place
		s.warnIfUnwritable(n)
	}
	duplicate, err := s.duplicate(n)
	if err != nil {
		return err
	}
	duplicate.Data.requested = true
	return s.arrive(st, duplicate, to, occupant)
}

// duplicate returns a detached copy of n as the plan has left it so far.
//
// The copy reads the same place on the disk as n does, so a directory costs no
// more than the plan's own changes inside it, which are repeated in the copy.
func (s *Simulation) duplicate(n *node) (*node, error) {
	if err := s.keepVersion(n); err != nil {
		return nil, err
	}
	top := &node{Entry: n.Entry, Origin: n.Origin, Data: n.Data}
	top.Data.copied = n.Origin != ""
	if n.Data.written != nil { // an overwrite of either must leave the other its text
		top.Data.written = new(*n.Data.written)
	}
	gone, arrivals := n.Differences()
	for _, rel := range slices.Sorted(maps.Keys(gone)) {
		left, err := s.below(top, strings.Split(rel, "/"))
		if err != nil {
			return nil, err
		}
		s.tree.Detach(left)
	}
	for _, arrival := range arrivals {
		names := strings.Split(arrival.Rel, "/")
		dir, err := s.below(top, names[:len(names)-1])
		if err != nil {
			return nil, err
		}
		child, err := s.duplicate(arrival.Node)
		if err != nil {
			return nil, err
		}
		if err := s.tree.AttachTo(dir, child.Name, child); err != nil {
			return nil, err
		}
	}
	return top, nil
}

// below follows names down from dir, to an entry that was seen there a moment ago.
func (s *Simulation) below(dir *node, names []string) (*node, error) {
	for _, name := range names {
		child, err := s.tree.Child(dir, name)
		if err != nil {
			return nil, err
		} else if child == nil {
			return nil, errChangedWhileRead(dir.Origin)
		}
		dir = child
	}
	return dir, nil
}
