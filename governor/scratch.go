package governor

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/fsys"
	"github.com/filegov/filegov/internal/pattern"
)

// scratch knows the places that a Hook leaves alone.
type scratch struct {
	*policy
	g        *Governor
	patterns pattern.Set
}

func (g *Governor) scratch(pol *policy) (*scratch, error) {
	s := &scratch{policy: pol, g: g}
	if err := s.patterns.Add(g.opts.Scratch, pol.gate.Roots()); err != nil {
		return nil, newError(CodeInvalid, "correct the pattern", "scratch: %v", err)
	}
	return s, nil
}

// governed returns the call's operations that are not on scratch, and whether
// those are all of them. It refuses a write to a protected path.
func (s *scratch) governed(call Call) (ops []Op, whole bool, err error) {
	for _, path := range call.Writes {
		if err := s.checkWrite(path); err != nil {
			return nil, false, err
		}
	}
	whole = true
	for _, op := range call.AtRisk {
		from, to := s.covers(op.Path, op.Kind == OpOverwrite), op.Kind == OpMove && s.covers(op.To, false)
		whole = whole && !from && !to
		switch {
		case !from && to: // it leaves our sight
			ops = append(ops, DeleteTree(op.Path))
		case !from:
			ops = append(ops, op)
		case op.Kind != OpMove || to:
		case op.Replace:
			ops = append(ops, DeleteTree(op.To))
		default:
			if err := s.checkWrite(op.To); err != nil {
				return nil, false, err
			}
		}
	}
	return ops, whole, nil
}

func (s *scratch) checkWrite(typed string) error {
	path, err := s.gate.Resolve(typed, confine.ResolveOptions{Follow: true, Browse: true})
	switch {
	case errors.Is(err, confine.ErrInvalid): // an earlier step of the call may make sense of it
		_, err = s.gate.Admit(filepath.Clean(typed), confine.Entry{})
	case err == nil && path.String() != path.Root():
		if _, missing := os.Lstat(path.String()); missing != nil {
			_, err = s.gate.Admit(path.String(), confine.Entry{})
		}
	}
	outside, ok := errors.AsType[*confine.OutsideError](err)
	switch {
	case !ok:
		return err
	case outside.Protected == nil || s.coversOutside(outside):
		return nil
	}
	return outside.Protected
}

func (s *scratch) covers(typed string, follow bool) bool {
	path, err := s.gate.Resolve(typed, confine.ResolveOptions{Follow: follow})
	if outside, ok := errors.AsType[*confine.OutsideError](err); ok {
		return s.coversOutside(outside)
	}
	return err == nil && s.patterns.Covers(path.Root(), path.String())
}

func (s *scratch) coversOutside(outside *confine.OutsideError) bool {
	path := outside.Path
	ours := realPaths(slices.Concat(s.g.opts.Roots, s.g.opts.SavedRoots, []string{s.g.home.ConfigDir, s.g.home.StateDir}))
	if outside.Protected != nil && !outside.Protected.Liftable || slices.ContainsFunc(ours, func(dir string) bool { return overlaps(dir, path) }) {
		return false
	}
	home, err := os.UserHomeDir()
	if home = realPath(home); err == nil && fsys.Within(path, home) {
		return false
	}
	// Only patterns that spell out a place count here, not bare names.
	if outside.Protected == nil && s.patterns.Covers(path, path) {
		return true
	}
	inTemp := slices.ContainsFunc(realPaths([]string{"/tmp", os.TempDir()}), func(temp string) bool {
		rel, _ := fsys.Rel(temp, path)
		return rel != "" && temp != "/"
	})
	return inTemp && (err != nil || !fsys.Within(home, path))
}
