package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/filegov/filegov/governor"
)

// findCopies lets filegov find the sets of identical files, and keeps the one with the best name of each.
func (f *folder) findCopies(ctx context.Context, reader *governor.Reader) error {
	found, err := reader.Find(ctx, governor.FindOptions{Match: governor.Selector{Duplicate: true}})
	if err != nil {
		return err
	}
	sets := map[string][]string{}
	for _, e := range found.Entries {
		sets[e.SameAs] = append(sets[e.SameAs], e.Path)
	}
	f.copies = map[string]string{}
	for oldest, others := range sets {
		set := slices.DeleteFunc(append(others, oldest), f.isLeftAlone)
		slices.SortFunc(set, func(a, b string) int { return cmp.Or(f.rank(a)-f.rank(b), len(a)-len(b), cmp.Compare(a, b)) })
		for _, path := range set {
			if areDistinct(path, set[0]) {
				f.copies[path] = set[0]
			}
		}
	}
	return nil
}

// isLeftAlone reports whether a file is neither removed as a copy nor relied on as the one that stays.
func (f *folder) isLeftAlone(path string) bool {
	names := strings.Split(f.name(path), "/")
	return len(names) == 1 && !f.isLoose(path) || slices.ContainsFunc(names, isHidden) || slices.ContainsFunc(names, isUnfinished)
}

// copyMark matches the names that browsers and file managers give to copies.
var copyMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^copy of |(\(\d{1,3}\)|[ _(-]copy( \d+)?\)?)(\.|$)`)
})

// rank is lowest for the file that is most worth keeping: one that is sorted already,
// then a loose one with a plain name, one named as a copy, one of no known kind,
// and last one in another subfolder.
func (f *folder) rank(path string) int {
	top, _, isBelow := strings.Cut(f.name(path), "/")
	switch _, isSorted := kindNamed(top); {
	case isSorted:
		return 0
	case isBelow:
		return 4
	case kindOf(path) == other:
		return 3
	case copyMark().MatchString(filepath.Base(path)):
		return 2
	}
	return 1
}

// areDistinct reports whether a and b are two files, not two names of one.
func areDistinct(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && !os.SameFile(infoA, infoB)
}
