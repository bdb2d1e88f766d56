package checkpoint

import (
	"context"
	"crypto/sha256"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/flock"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// Objects returns the size of every content in the store.
func (s *Store) Objects() (map[Hash]int64, error) {
	sizes := map[Hash]int64{}
	err := filepath.WalkDir(filepath.Join(s.dir, objectsDir), func(_ string, d fs.DirEntry, err error) error {
		var info fs.FileInfo
		if err == nil {
			info, err = d.Info()
		}
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		} else if err != nil {
			return err
		}
		if h, ok := parseHash([]byte(d.Name())); ok {
			sizes[h] = info.Size()
		}
		return nil
	})
	return sizes, err
}

// Indexed returns the content that the indexes name, those that are not in
// force yet included.
func (s *Store) Indexed() (map[Hash]bool, error) {
	dirs, err := s.rootDirs()
	if err != nil {
		return nil, err
	}
	named := map[Hash]bool{}
	for _, dir := range dirs {
		files, err := os.ReadDir(dir)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			name := file.Name()
			if name != indexFile && name != progressFile && !strings.HasPrefix(name, stagedPrefix) {
				continue
			}
			x, err := readIndex("", filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			if x != nil {
				x.addHashes(named)
			}
		}
	}
	return named, nil
}

func (x *Index) addHashes(to map[Hash]bool) {
	for e := range x.Top.All() {
		if !e.Hash.IsZero() {
			to[e.Hash] = true
		}
	}
}

// Sweep frees the content that neither an index nor a record names. If either
// cannot be read, it frees nothing.
//
// recorded returns what the records name. It is called a second time while
// every scan waits, and should then read only the records that are new.
func (s *Store) Sweep(ctx context.Context, recorded func() (map[Hash]bool, error)) error {
	garbage, err := s.Objects()
	if err != nil || len(garbage) == 0 {
		return err
	}
	if err := s.keepNamed(garbage, recorded); err != nil || len(garbage) == 0 {
		return err
	}
	unlock, err := s.objects.Wait(ctx, flock.Exclusive)
	if err != nil {
		return err
	}
	defer unlock()
	if err := s.keepNamed(garbage, recorded); err != nil {
		return err
	}
	for h := range garbage {
		if err := errors.Join(ctx.Err(), s.remove(h)); err != nil {
			return err
		}
	}
	return nil
}

// keepNamed takes out of garbage all that an index or a record names.
func (s *Store) keepNamed(garbage map[Hash]int64, recorded func() (map[Hash]bool, error)) error {
	for _, read := range []func() (map[Hash]bool, error){s.Indexed, recorded} {
		named, err := read()
		if err != nil {
			return err
		}
		maps.DeleteFunc(garbage, func(h Hash, _ int64) bool { return named[h] })
	}
	return nil
}

func (s *Store) remove(h Hash) error {
	path := s.PathOf(h)
	err := fsys.Call("remove", path, "", func() error { return os.Remove(path) })
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// Verify reports whether a content is in the store and still has its hash.
func (s *Store) Verify(ctx context.Context, h Hash) (bool, error) {
	f, err := os.Open(s.PathOf(h))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	defer f.Close()
	sum := sha256.New()
	_, err = fsys.Stream(ctx, sum, f, nil)
	return Hash(sum.Sum(nil)) == h, err
}

// Distrust drops the copies of a root's files whose content is among bad. The
// next scan saves them again, or lists them as gone without a copy.
func (s *Store) Distrust(ctx context.Context, root string, bad map[Hash]bool) error {
	r, err := s.Lock(ctx, root)
	if err != nil {
		return err
	}
	defer r.Unlock()
	x, err := r.Index()
	if x == nil {
		return errors.Join(err, r.remove(progressFile))
	}
	for e := range x.Top.All() {
		if bad[e.Hash] {
			if err := s.remove(e.Hash); err != nil {
				return err
			}
			e.Hash = Hash{}
			e.Gap = model.GapUnreadable
			e.set(racy, true)
		}
	}
	return errors.Join(r.remove(progressFile), r.write(indexFile, x))
}
