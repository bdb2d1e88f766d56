package simulate

import (
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

func (s *Simulation) delete(st *step) error {
	target, n, err := s.existing(st.Path, false)
	if err != nil {
		return err
	}
	m, err := s.measure(n, survey{occupancy: !st.Recursive}, target)
	if err != nil {
		return err
	}
	if !st.Recursive && m.occupied && s.mode != assessing {
		return failure.New(model.CodeNotEmpty, "to delete all that is in it, set recursive (-r)", "directory %q is not empty: it holds %s", target, words.Count(m.files, "file"))
	}
	if err := s.decide(actAt(model.OpDelete, target, m.bytes, m.inside)); err != nil {
		return err
	}
	st.effect = model.Effect{Op: model.OpDelete, Path: target.String(), Type: fsys.TypeName(n.Mode), Files: m.files, Bytes: m.bytes}
	st.found.Target = m.seal
	st.found.newest = m.newest
	if st.SameAs != "" {
		if err := s.checkTwin(st, target, n); err != nil {
			return err
		}
	}
	if err := s.proceed(st); err != nil {
		return err
	}
	s.warnIfStuck(n)
	if s.mode != assessing {
		s.tree.Detach(n)
	}
	return nil
}
