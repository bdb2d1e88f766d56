package checkpoint

import (
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// A scope holds the names to look at in one directory, each with the scope
// below it. The nil scope is everything. Names are folded, because a tool may
// spell a path otherwise than the disk does.
type scope map[string]scope

func scopeOf(root string, only []string) scope {
	top := scope{}
	for _, path := range only {
		if paths.Within(path, root) {
			return nil
		}
		if rel, within := paths.Rel(root, path); within {
			top.add(strings.Split(rel, "/"))
		}
	}
	return top
}

func (s scope) add(names []string) {
	key := scopeKey(names[0])
	below, known := s[key]
	switch {
	case len(names) == 1:
		s[key] = nil
	case !known:
		s[key] = scope{}
		s[key].add(names[1:])
	case below != nil:
		below.add(names[1:])
	}
}

func scopeKey(name string) string { return pattern.Fold(DatabaseOf(name)) }

func (s scope) includes(name string) (below scope, ok bool) {
	if s == nil {
		return nil, true
	}
	below, ok = s[scopeKey(name)]
	return below, ok
}

// namesInScope returns the disk's names that are in scope, and the index's that are not.
func namesInScope(names []string, old *Entry, only scope) []string {
	names = slices.DeleteFunc(names, func(name string) bool {
		_, included := only.includes(name)
		return !included
	})
	for _, child := range old.Children {
		if _, included := only.includes(child.Name); !included {
			names = append(names, child.Name)
		}
	}
	return names
}
