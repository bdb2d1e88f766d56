package main

import (
	"cmp"
	"context"
	"crypto/sha256"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"sync"

	"github.com/filegov/filegov/governor"
)

// findCopies maps each loose file that is a byte-for-byte copy to the one that
// is kept. Empty files are alike by chance and hard links on purpose, so
// neither counts.
func findCopies(ctx context.Context, reader *governor.Reader, f *folder) (map[string]string, error) {
	bySize := map[int64][]string{}
	for _, file := range slices.Concat(f.loose, f.sorted) {
		if file.size > 0 {
			bySize[file.size] = append(bySize[file.size], file.name)
		}
	}
	copies := map[string]string{}
	for _, names := range bySize {
		if len(names) < 2 || !slices.ContainsFunc(names, isLoose) {
			continue
		}
		slices.SortFunc(names, func(a, b string) int {
			return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
		})
		best := map[digest]string{}
		for _, name := range names {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			sum, err := hash(reader, f.abs(name))
			if err != nil {
				continue // what cannot be read is not known to be a copy
			}
			if kept, ok := best[sum]; !ok {
				best[sum] = name
			} else if isLoose(name) && areDistinct(f.abs(name), f.abs(kept)) {
				copies[name] = kept
			}
		}
	}
	return copies, nil
}

func isLoose(name string) bool { return filepath.Base(name) == name }

// copyMark matches the names that browsers and file managers give to copies.
var copyMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^copy of |(\(\d{1,3}\)|[ _(-]copy( \d+)?\)?)(\.|$)`)
})

// rank is lowest for the name that is most worth keeping.
func rank(name string) int {
	switch {
	case !isLoose(name):
		return 0
	case kindOf(name) == other:
		return 3
	case copyMark().MatchString(name):
		return 2
	}
	return 1
}

type digest [sha256.Size]byte

func hash(reader *governor.Reader, path string) (digest, error) {
	content, err := reader.Open(path)
	if err != nil {
		return digest{}, err
	}
	defer content.Close()
	h := sha256.New()
	_, err = io.Copy(h, content)
	return digest(h.Sum(nil)), err
}

// areDistinct reports whether a and b are two files, not two names of one.
func areDistinct(a, b string) bool {
	infoA, errA := os.Lstat(a)
	infoB, errB := os.Lstat(b)
	return errA == nil && errB == nil && !os.SameFile(infoA, infoB)
}
