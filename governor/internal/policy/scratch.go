package policy

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
)

// isScratch reports whether typed is a place that a Hook leaves alone. A write
// follows a final link, and goes inside a directory.
func (p *Policy) isScratch(typed string, written bool) bool {
	path, err := p.Gate.Resolve(typed, confine.ResolveOptions{Follow: written})
	if outside, ok := errors.AsType[*confine.OutsideError](err); ok {
		return p.isScratchOutside(outside, written)
	}
	return err == nil && p.isScratchInside(path)
}

func (p *Policy) isScratchInside(path confine.Path) bool {
	return p.scratch.Covers(path.Root(), path.String()) && !p.holdsOwnFiles(path.String())
}

// isScratchOutside is isScratch for a path in no root. There, scratch is the
// temp directory, and whatever a pattern names by its whole path.
func (p *Policy) isScratchOutside(outside *confine.OutsideError, written bool) bool {
	path := outside.Path
	if outside.Protected != nil && !outside.Protected.Liftable || p.holdsOwnFiles(path) {
		return false
	}
	governed := slices.Concat(p.Gate.Roots(), p.Terms.Saved, p.ownDirs())
	if slices.ContainsFunc(governed, func(dir string) bool { return paths.Overlap(dir, path) }) {
		return false
	}
	home, err := os.UserHomeDir()
	hasHome := err == nil
	home = paths.Real(home)
	if hasHome && paths.Within(path, home) {
		return false
	}
	if outside.Protected == nil && p.scratch.Covers(path, path) {
		return true
	}
	inTemp := slices.ContainsFunc(paths.RealAll([]string{"/tmp", os.TempDir()}), func(temp string) bool {
		return paths.Within(temp, path) && (written || path != temp) && temp != "/"
	})
	inHome := hasHome && paths.Within(home, path)
	return inTemp && !inHome
}

// holdsOwnFiles reports whether filegov's own files would go with path.
func (p *Policy) holdsOwnFiles(path string) bool {
	if _, err := os.Lstat(filepath.Join(path, own.LocalTrash)); err == nil {
		return true
	}
	return slices.ContainsFunc(p.ownDirs(), func(dir string) bool { return paths.Within(path, dir) })
}
