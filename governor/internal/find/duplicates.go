package find

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"io"
	"math"
	"slices"

	"github.com/filegov/filegov/internal/disk/fsys"
)

// headSize is how much of a file is read first. Files of one size that differ mostly do so there.
const headSize = 16 << 10

// A contentKey is what is known so far of a file's content. Files with different keys differ.
type contentKey struct {
	size int64
	sum  [sha256.Size]byte
}

// keepDuplicates keeps all but the oldest of each set of identical files. It
// reads only files that share their size, and to the end only those that also
// share their start.
func (s *search) keepDuplicates() {
	keys := make([]contentKey, len(s.Matches))
	for i, m := range s.Matches {
		keys[i].size = m.Size
	}
	alike := sharing(keys, s.where(func(m Match) bool { return m.Size > 0 }))
	alike = s.narrow(keys, alike, 0, headSize)
	alike = s.narrow(keys, alike, headSize, math.MaxInt64)

	oldest := map[contentKey]Match{}
	for _, i := range alike {
		if stays, seen := oldest[keys[i]]; !seen || isOlder(s.Matches[i], stays) {
			oldest[keys[i]] = s.Matches[i]
		}
	}
	for _, i := range alike {
		// A hard link to the file that stays is that file, not a copy of it.
		if stays := oldest[keys[i]]; stays.file != s.Matches[i].file {
			s.Matches[i].SameAs = stays.Path
		}
	}
	s.keep(func(i int) bool { return s.Matches[i].SameAs != "" })
}

// narrow adds the bytes from start to end to the keys of the files at these
// indexes, and returns those that still share theirs with another.
func (s *search) narrow(keys []contentKey, indexes []int, start, end int64) []int {
	longEnough := slices.DeleteFunc(slices.Clone(indexes), func(i int) bool { return keys[i].size <= start })
	failed := s.readEach(longEnough, func(_ *reader, i int, file io.ReaderAt) error {
		hash := sha256.New()
		hash.Write(keys[i].sum[:])
		length := min(end, keys[i].size) - start
		n, err := fsys.Stream(s.ctx, hash, io.NewSectionReader(file, start, length), nil)
		if err == nil && n < length {
			return errors.New("it changed while it was being read")
		}
		hash.Sum(keys[i].sum[:0])
		return err
	})
	return sharing(keys, slices.DeleteFunc(indexes, func(i int) bool { return failed[i] }))
}

// sharing returns the indexes whose contentKey is not theirs alone.
func sharing(keys []contentKey, indexes []int) []int {
	count := make(map[contentKey]int, len(indexes))
	for _, i := range indexes {
		count[keys[i]]++
	}
	return slices.DeleteFunc(indexes, func(i int) bool { return count[keys[i]] == 1 })
}

// isOlder breaks a tie by the shorter path, so that "a.jpg" stays and "a (1).jpg" goes.
func isOlder(a, b Match) bool {
	return cmp.Or(cmp.Compare(a.mtime, b.mtime), cmp.Compare(len(a.Path), len(b.Path)), cmp.Compare(a.Path, b.Path)) < 0
}
