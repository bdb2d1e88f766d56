package policy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/failure"
)

// scratch knows the places that a Hook leaves alone.
type scratch struct {
	*Policy
	patterns pattern.Set
	own      func() []string // the real paths of filegov's directories
}

func (set *Settings) NewScratch(pol *Policy) (*scratch, error) {
	s := &scratch{Policy: pol}
	s.own = sync.OnceValue(func() []string { return paths.RealAll(set.Home.Dirs()) })
	if err := s.patterns.Add(set.Scratch, pol.Gate.Roots()); err != nil {
		return nil, failure.New(model.CodeInvalid, "correct the pattern", "scratch: %v", err)
	}
	return s, nil
}

// Governed returns the call's operations that are not on scratch, and whether
// those are all of them. It refuses a write to a protected path.
func (s *scratch) Governed(call model.Call) (ops []model.Op, whole bool, err error) {
	for _, path := range call.Writes {
		if err := s.checkWrite(path); err != nil {
			return nil, false, err
		}
	}
	whole = true
	for _, op := range call.AtRisk {
		from, to := s.covers(op.Path, op.Kind == model.OpOverwrite), op.Kind == model.OpMove && s.covers(op.To, false)
		whole = whole && !from && !to
		switch {
		case !from && to: // it leaves our sight
			ops = append(ops, deleteTree(op.Path))
		case !from && op.Kind == model.OpMove && s.isYetToCome(op.To):
			if err := s.checkWrite(op.To); err != nil {
				return nil, false, err
			}
			ops = append(ops, deleteTree(op.Path))
		case !from:
			ops = append(ops, op)
		case op.Kind != model.OpMove || to:
		case op.Replace:
			ops = append(ops, replacement(op.To))
		default:
			if err := s.checkWrite(op.To); err != nil {
				return nil, false, err
			}
		}
	}
	return ops, whole, nil
}

// isYetToCome reports whether path only makes sense after an earlier step, as when a directory takes a file's name.
func (s *scratch) isYetToCome(path string) bool {
	_, err := s.Gate.Resolve(path, confine.ResolveOptions{})
	return errors.Is(err, confine.ErrInvalid)
}

// replacement returns what becomes of the entry at path when another is moved onto it.
func replacement(path string) model.Op {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		return model.Op{Kind: model.OpOverwrite, Path: path}
	}
	return deleteTree(path) // an overwrite would follow a link
}

func (s *scratch) checkWrite(typed string) error {
	path, err := s.Gate.Resolve(typed, confine.ResolveOptions{Follow: true, Browse: true})
	switch {
	case errors.Is(err, confine.ErrInvalid): // an earlier step of the call may make sense of it
		_, err = s.Gate.Admit(filepath.Clean(typed), confine.Entry{})
	case err != nil && slices.Contains(s.Gate.Roots(), paths.Real(typed)): // a root inside another
		return nil
	case err == nil && path.String() != path.Root():
		if _, missing := os.Lstat(path.String()); missing != nil {
			_, err = s.Gate.Admit(path.String(), confine.Entry{})
		}
	}
	outside, ok := errors.AsType[*confine.OutsideError](err)
	switch {
	case !ok:
		return err
	case outside.Protected == nil || s.coversOutside(outside, true):
		return nil
	}
	return outside.Protected
}

// covers reports whether typed is scratch. A write follows a final link, and goes inside a directory.
func (s *scratch) covers(typed string, written bool) bool {
	path, err := s.Gate.Resolve(typed, confine.ResolveOptions{Follow: written})
	if outside, ok := errors.AsType[*confine.OutsideError](err); ok {
		return s.coversOutside(outside, written)
	}
	return err == nil && s.patterns.Covers(path.Root(), path.String()) && !s.holdsOurs(path.String())
}

// holdsOurs reports whether filegov's own files would go with path.
func (s *scratch) holdsOurs(path string) bool {
	if _, err := os.Lstat(filepath.Join(path, ".filegov-trash")); err == nil {
		return true
	}
	return slices.ContainsFunc(s.own(), func(dir string) bool { return paths.Within(path, dir) })
}

func (s *scratch) coversOutside(outside *confine.OutsideError, written bool) bool {
	path := outside.Path
	ours := slices.Concat(s.Gate.Roots(), s.Terms.Saved, s.own())
	if outside.Protected != nil && !outside.Protected.Liftable || s.holdsOurs(path) || slices.ContainsFunc(ours, func(dir string) bool { return paths.Overlap(dir, path) }) {
		return false
	}
	home, err := os.UserHomeDir()
	if home = paths.Real(home); err == nil && paths.Within(path, home) {
		return false
	}
	// Only patterns that spell out a place count here, not bare names.
	if outside.Protected == nil && s.patterns.Covers(path, path) {
		return true
	}
	inTemp := slices.ContainsFunc(paths.RealAll([]string{"/tmp", os.TempDir()}), func(temp string) bool {
		return paths.Within(temp, path) && (written || path != temp) && temp != "/"
	})
	return inTemp && (err != nil || !paths.Within(home, path))
}

func deleteTree(path string) model.Op {
	return model.Op{Kind: model.OpDelete, Path: path, Recursive: true}
}
