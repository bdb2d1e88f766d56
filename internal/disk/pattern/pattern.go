// Package pattern matches paths against the doublestar patterns of denylists
// and rules, ignoring case and Unicode form.
//
// A pattern without a slash matches a name at any depth. One that starts with
// "/" or "~/" is absolute. Any other is relative to a root.
package pattern

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A Set is a list of compiled patterns. The zero value matches nothing.
type Set struct {
	names []namePattern
	paths []pathPattern
}

type namePattern struct {
	source, glob string
	// The literal ends of glob, which rule out most names in a few nanoseconds.
	prefix, suffix string
}

type pathPattern struct {
	source string
	base   string // folded, ending in a slash
	glob   string
}

const metacharacters = `*?[]{}\`

// Add compiles patterns into the set. Relative ones apply in each of roots.
func (s *Set) Add(patterns, roots []string) error {
	resolver := paths.Resolver{} // patterns share their first folders
	for _, source := range patterns {
		glob := strings.TrimRight(source, "/")
		if glob == "" || !doublestar.ValidatePattern(glob) {
			return fmt.Errorf("%q is not a valid pattern", source)
		}
		if err := s.add(source, glob, roots, resolver); err != nil {
			return err
		}
	}
	return nil
}

func (s *Set) add(source, glob string, roots []string, resolver paths.Resolver) error {
	belowHome, inHome := paths.CutHome(glob)
	switch {
	case !strings.Contains(glob, "/"):
		p := namePattern{source: source, glob: Fold(glob)}
		p.prefix = p.glob
		if i := strings.IndexAny(p.glob, metacharacters); i >= 0 {
			p.prefix, p.suffix = p.glob[:i], p.glob[strings.LastIndexAny(p.glob, metacharacters)+1:]
		}
		s.names = append(s.names, p)
	case inHome:
		home, err := paths.Home()
		if err != nil {
			return fmt.Errorf("pattern %q: %w", source, err)
		}
		s.addAbsolute(source, home, "/"+belowHome, resolver)
	case strings.HasPrefix(glob, "/"):
		s.addAbsolute(source, "", glob, resolver)
	default:
		for _, root := range roots {
			s.addBelow(source, root, strings.TrimPrefix(glob, "./"))
		}
	}
	return nil
}

// addAbsolute adds the pattern as written and with the links in its literal
// part resolved, since it is matched against real paths.
func (s *Set) addAbsolute(source, home, glob string, resolver paths.Resolver) {
	literal, rest := splitLiteral(glob)
	written := filepath.Join(home, literal)
	bases := []string{written}
	if resolved := resolver.Of(written); resolved != written {
		bases = append(bases, resolved)
	}
	for _, base := range bases {
		s.addBelow(source, base, rest)
		if rest == "**" { // "dir/**" matches dir itself
			s.addBelow(source, filepath.Dir(base), Quote(filepath.Base(base)))
		}
	}
}

// splitLiteral parts an absolute glob into the directory that it starts with and
// the rest. doublestar.SplitPattern would leave a quoted backslash doubled.
func splitLiteral(glob string) (dir, rest string) {
	var literal []byte
	for i := 0; i < len(glob) && strings.IndexByte("*?[{", glob[i]) < 0; i++ {
		if glob[i] == '\\' && i+1 < len(glob) {
			i++
		}
		literal = append(literal, glob[i])
		if glob[i] == '/' {
			dir, rest = string(literal), glob[i+1:]
		}
	}
	return dir, rest
}

func (s *Set) addBelow(source, dir, glob string) {
	s.paths = append(s.paths, pathPattern{source, Fold(strings.TrimSuffix(dir, "/")) + "/", Fold(glob)})
	// doublestar lets "a*/**" match "ab" itself, but not "a".
	if top, ok := strings.CutSuffix(glob, "*/**"); ok {
		s.addBelow(source, dir, top+"*")
	}
}

// Quote returns the pattern that matches only name.
func Quote(name string) string {
	var b strings.Builder
	for i := range len(name) {
		if strings.IndexByte(metacharacters, name[i]) >= 0 {
			b.WriteByte('\\')
		}
		b.WriteByte(name[i])
	}
	return b.String()
}

// HasPaths reports whether MatchPath can ever match.
func (s *Set) HasPaths() bool { return len(s.paths) > 0 }

// MatchName returns the first pattern without a slash that matches a folded name, or "".
func (s *Set) MatchName(name string) string {
	for i := range s.names {
		p := &s.names[i]
		if strings.HasPrefix(name, p.prefix) && strings.HasSuffix(name, p.suffix) && doublestar.MatchUnvalidated(p.glob, name) {
			return p.source
		}
	}
	return ""
}

// MatchPath returns the first pattern with a slash that matches a folded absolute path, or "".
func (s *Set) MatchPath(path string) string {
	for _, p := range s.paths {
		if rest, ok := strings.CutPrefix(path, p.base); ok && doublestar.MatchUnvalidated(p.glob, rest) {
			return p.source
		}
	}
	return ""
}

// Covers reports whether a pattern matches path or a directory above it. Names
// count only below root, so that "tmp" does not cover a root inside /tmp.
func (s *Set) Covers(root, path string) bool {
	root, path = Fold(root), Fold(path)
	for i := strings.LastIndexByte(path, '/'); i >= 0; i = strings.LastIndexByte(path, '/') {
		if s.MatchPath(path) != "" || len(path) > len(root) && s.MatchName(path[i+1:]) != "" {
			return true
		}
		path = path[:i]
	}
	return false
}
