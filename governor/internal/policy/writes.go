package policy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// checkWrite refuses creating or adding to a protected path, in a root or not.
func (p *Policy) checkWrite(typed string) error {
	path, err := p.Gate.Resolve(typed, confine.ResolveOptions{Follow: true, Browse: true})
	switch {
	case errors.Is(err, confine.ErrInvalid): // an earlier step of the call may make sense of it
		_, err = p.Gate.Admit(filepath.Clean(typed), confine.Entry{})
	case err != nil && slices.Contains(p.Gate.Roots(), paths.Real(typed)): // a root inside another
		return nil
	case err == nil && path.String() != path.Root():
		if _, missing := os.Lstat(path.String()); missing != nil {
			_, err = p.Gate.Admit(path.String(), confine.Entry{})
		}
	}
	outside, ok := errors.AsType[*confine.OutsideError](err)
	switch {
	case !ok && p.isNewEnvFile(typed, err):
		return p.checkWrite(filepath.Dir(typed))
	case !ok:
		return err
	case outside.Protected == nil || p.isScratchOutside(outside, true):
		return nil
	}
	return outside.Protected
}

// isNewEnvFile reports whether the gate refused typed only for being named like
// a .env file, and there is no such file yet whose secrets could be lost.
func (p *Policy) isNewEnvFile(typed string, refusal error) bool {
	protected, ok := errors.AsType[*confine.ProtectedError](refusal)
	if !ok || !protected.Liftable || !strings.HasPrefix(protected.Rule, ".env") || !strings.HasPrefix(filepath.Base(typed), ".env") {
		return false
	}
	if _, err := os.Lstat(typed); !errors.Is(err, fs.ErrNotExist) {
		return false
	}
	path := paths.Real(typed)
	if !slices.ContainsFunc(p.Terms.Roots, func(root string) bool { return paths.Within(root, path) }) {
		return false
	}
	// The operator's own patterns still hold.
	own := []LocalPatterns{}
	for _, dir := range Union(p.Terms.Roots, p.Terms.Saved) {
		own = append(own, LocalPatterns{dir, p.Terms.Protect})
	}
	return !slices.ContainsFunc(slices.Concat(own, p.Terms.ProtectIn), func(local LocalPatterns) bool {
		var set pattern.Set
		return paths.Within(local.Dir, path) && (set.Add(local.Patterns, []string{local.Dir}) != nil || set.Covers(local.Dir, path))
	})
}
