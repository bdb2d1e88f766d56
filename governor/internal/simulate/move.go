package simulate

import (
	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
)

func (s *Simulation) move(st *step) error {
	from, n, err := s.existing(st.Path, false)
	if err != nil {
		return err
	}
	to, occupant, err := s.destination(st, from, n)
	if err != nil {
		return err
	}
	m, err := s.measure(n, survey{}, from, to)
	if err != nil {
		return err
	}
	st.effect = model.Effect{Op: model.OpMove, Path: from.String(), To: to.String(), Type: fsys.TypeName(n.Mode), Files: m.files, Bytes: m.bytes}
	st.found.Target = m.seal
	if n.Mode.IsDir() && s.mode != assessing { // work inside a directory loses nothing by moving with it
		st.found.Target = "dir " + stateOf(n).Identity + m.protected
	}
	if err := s.decideOnOccupant(st, to, occupant); err != nil {
		return err
	}
	if err := s.decide(policy.Act{Kind: model.OpMove, Ends: []confine.Path{from, to}, Size: m.bytes, Inside: m.inside}); err != nil {
		return err
	}
	if s.mode == assessing {
		return nil
	}
	if err := s.proceed(st); err != nil {
		return err
	}
	s.warnIfStuck(n)
	s.warnIfOpened(n, from, to)
	s.tree.Detach(n)
	return s.arrive(st, n, to, occupant)
}

// decideOnOccupant treats the entry that a move or copy replaces, if any, as overwritten.
func (s *Simulation) decideOnOccupant(st *step, at confine.Path, occupant *node) error {
	if occupant == nil {
		return nil
	}
	m, err := s.measure(occupant, survey{}, at)
	if err != nil {
		return err
	}
	st.effect.Replaces = true
	st.effect.ReplacedBytes = m.bytes
	st.found.Replaced = m.seal
	s.askIfReadOnly(at, occupant)
	return s.decide(actAt(model.OpOverwrite, at, max(st.effect.Bytes, m.bytes), m.inside))
}

// arrive puts n where a move or copy sends it, in place of the occupant if there is one.
func (s *Simulation) arrive(st *step, n *node, at confine.Path, occupant *node) error {
	if occupant == nil {
		s.warnOfLookAlike(at.String())
	} else {
		s.tree.Detach(occupant)
	}
	n.Data.placedBy = st.index
	n.Data.source = st.effect.Path
	return s.place(n, at)
}
