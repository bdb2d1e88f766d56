package patch

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
)

// Changes returns what the patch would do in dir, in order, with absolute paths.
// Each section sees the effect of those before it. Paths are literal: ~ is a
// name like any other.
//
// read returns a file's content, and is called only for files that the patch
// updates: whether one to delete exists is for the caller to find out. If a
// file to update is missing or its hunks do not fit, the error matches
// [ErrDoesNotApply]. Do not let such a patch through: Codex may carry out the
// sections before the one that fails.
func (p Patch) Changes(dir string, read func(path string) ([]byte, error)) ([]Change, error) {
	var changes []Change
	latest := make(map[string]Change)
	current := func(path string) ([]byte, error) {
		c, touched := latest[path]
		switch {
		case !touched:
			return read(path)
		case c.Op == Delete:
			return nil, fs.ErrNotExist
		}
		return c.Content, nil
	}
	for _, s := range p.sections {
		c, err := s.change(dir, current)
		if err != nil {
			return nil, err
		}
		changes = append(changes, c)
		latest[c.Path] = c
		if c.MoveTo != "" {
			latest[c.Path] = Change{Op: Delete}
			latest[c.MoveTo] = c
		}
	}
	return changes, nil
}

func (s section) change(dir string, read func(string) ([]byte, error)) (Change, error) {
	c := s.Change
	c.Path = absolute(dir, c.Path)
	if c.Op != Update {
		return c, nil
	}
	if c.MoveTo != "" {
		c.MoveTo = absolute(dir, c.MoveTo)
	}
	if c.MoveTo == c.Path {
		return Change{}, fmt.Errorf("%w to %q: Codex deletes a file that is moved onto itself; leave out the move", ErrDoesNotApply, c.Path)
	}
	before, err := read(c.Path)
	if errors.Is(err, fs.ErrNotExist) {
		return Change{}, fmt.Errorf("%w to %q: there is no such file to update", ErrDoesNotApply, c.Path)
	}
	if err != nil {
		return Change{}, err
	}
	if c.Content, err = apply(s.hunks, before); err != nil {
		return Change{}, fmt.Errorf("%w to %q: %w", ErrDoesNotApply, c.Path, err)
	}
	return c, nil
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}
