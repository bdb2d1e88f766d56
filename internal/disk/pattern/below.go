package pattern

import (
	"fmt"
	"slices"
	"strings"
)

// Below returns the set without the patterns that can match no path below the real path dir.
func (s *Set) Below(dir string) Set {
	dir = Fold(strings.TrimSuffix(dir, "/")) + "/"
	liesElsewhere := func(p pathPattern) bool { return !strings.HasPrefix(dir, p.base) && !strings.HasPrefix(p.base, dir) }
	return Set{names: slices.Clone(s.names), paths: slices.DeleteFunc(slices.Clone(s.paths), liesElsewhere)}
}

// String lists the patterns as they were compiled. Two sets with the same list match the same paths.
func (s *Set) String() string {
	var list strings.Builder
	for _, p := range s.names {
		fmt.Fprintf(&list, "%q\n", p.glob)
	}
	for _, p := range s.paths {
		fmt.Fprintf(&list, "%q in %q\n", p.glob, p.base)
	}
	return list.String()
}
