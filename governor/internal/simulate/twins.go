package simulate

import (
	"crypto/sha256"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
)

// A twin is the identical file that a delete names with same_as.
//
// It is sealed with the request, and must be there when the plan has run. So of
// the requests "delete a, same as b" and "delete b, same as a", whichever is
// approved second is stale, and one copy always remains.
type twin struct {
	node *node
	of   step
}

// checkTwin checks the same_as of a step that deletes n, which has been measured.
func (s *Simulation) checkTwin(st *step, target confine.Path, n *node) error {
	path, other, err := s.existing(st.SameAs, false)
	if err != nil {
		return err
	}
	const hint = "same_as names a second file with the same bytes, which stays"
	switch {
	case !n.Mode.IsRegular():
		return failure.Invalid(hint, "%q is not a regular file, so it cannot be the same as another", target)
	case !other.Mode.IsRegular():
		return failure.Invalid(hint, "%q is not a regular file, so it is no copy of %q", path, target)
	case !isOnDisk(n) || !isOnDisk(other):
		return failure.Invalid("compare files that exist already", "%q or %q is written by this plan", target, path)
	}
	if same, err := s.isOneFile(n, other); err != nil {
		return err
	} else if same {
		return failure.Invalid(hint, "%q and %q are the same file, not two copies", target, path)
	}
	m, err := s.measure(other, survey{}, path)
	if err != nil {
		return err
	}
	// Later the seals tell whether either file has changed, so the bytes are compared only once.
	if s.mode == drafting {
		if same, err := s.areIdentical(n, other); err != nil {
			return err
		} else if !same {
			return failure.Invalid(hint, "%q is not identical to %q", target, path)
		}
	}
	st.effect.SameAs = path.String()
	st.found.Twin = m.seal
	s.twins = append(s.twins, twin{other, *st})
	return nil
}

// isOneFile sees through spellings, hard links and bind mounts.
func (s *Simulation) isOneFile(a, b *node) (bool, error) {
	s.dirs.Trim()
	first, err := s.dirs.Stat(a.Origin)
	if err != nil {
		return false, err
	}
	second, err := s.dirs.Stat(b.Origin)
	return a == b || first.SameFile(second), err
}

func (s *Simulation) areIdentical(a, b *node) (bool, error) {
	first, second := stateOf(a), stateOf(b)
	if first.Bytes != second.Bytes {
		return false, nil
	}
	if first.Content != "" && second.Content != "" {
		return first.Content == second.Content, nil
	}
	firstSum, err := s.hash(a)
	if err != nil {
		return false, err
	}
	secondSum, err := s.hash(b)
	return firstSum == secondSum, err
}

// hash reads a file that is too large for its state to cover its content.
func (s *Simulation) hash(n *node) (string, error) {
	path, err := s.gate.Admit(n.Origin, n.Entry)
	if err != nil {
		return "", err
	}
	f, err := s.gate.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	sum := sha256.New()
	_, err = fsys.Stream(s.ctx, sum, f, s.progress.Add)
	return string(sum.Sum(nil)), err
}

// checkTwinsRemain refuses each delete whose twin a later operation deleted or replaced.
func (s *Simulation) checkTwinsRemain() {
	for _, t := range s.twins {
		if s.tree.Path(t.node) == "" {
			s.refuse(&t.of, failure.Invalid("keep one of the two", "%q is to be deleted because %q stays, but the plan deletes or replaces that too", t.of.effect.Path, t.of.effect.SameAs))
		}
	}
}
