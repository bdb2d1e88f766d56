package checkpoint

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/flock"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

const (
	objectsDir   = "objects"
	rootsDir     = "roots"
	incomingDir  = "incoming"
	pathFile     = "path"
	indexFile    = "index"
	progressFile = "progress"
	stagedPrefix = "index."
	draftFile    = "draft" // an index or progress while it is being written
)

// A Store is the directory that holds every root's index and all content.
type Store struct {
	dir     string
	objects *flock.Lock
}

// New returns the store in dir. Nothing is created before a root is locked.
func New(dir string) *Store {
	return &Store{dir: dir, objects: flock.New(filepath.Join(dir, "objects.lock"))}
}

// Dir returns the store's directory.
func (s *Store) Dir() string { return s.dir }

// PathOf returns the file that holds the content with that hash.
func (s *Store) PathOf(h Hash) string {
	name := h.String()
	return filepath.Join(s.dir, objectsDir, name[:2], name)
}

// has reports whether the store holds that content. Its name there may not be durable yet.
func (s *Store) has(h Hash, size int64) bool {
	info, err := os.Lstat(s.PathOf(h))
	return err == nil && info.Size() == size
}

// DirOf returns the directory that holds a root's index. Callers may keep
// files of their own there.
func (s *Store) DirOf(root string) string {
	sum := sha256.Sum256([]byte(root))
	return filepath.Join(s.dir, rootsDir, fmt.Sprintf("%.32s-%x", filepath.Base(root), sum[:8]))
}

// Roots returns the roots that have been locked at some time.
func (s *Store) Roots() ([]string, error) {
	dirs, err := s.rootDirs()
	if err != nil {
		return nil, err
	}
	var roots []string
	for _, dir := range dirs {
		root, err := os.ReadFile(filepath.Join(dir, pathFile))
		if fsys.IsAbsent(err) {
			continue
		} else if err != nil {
			return nil, err
		}
		roots = append(roots, string(root))
	}
	return roots, nil
}

func (s *Store) rootDirs() (dirs []string, err error) {
	entries, err := os.ReadDir(filepath.Join(s.dir, rootsDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, e := range entries {
		if e.IsDir() {
			dirs = append(dirs, filepath.Join(s.dir, rootsDir, e.Name()))
		}
	}
	return dirs, err
}

// Read returns a root's index as it was last committed, or nil if it has none.
// It takes no lock, so the content that the index names may be freed meanwhile.
func (s *Store) Read(root string) (*Index, error) {
	return readIndex(root, filepath.Join(s.DirOf(root), indexFile))
}

func readIndex(root, path string) (*Index, error) {
	f, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	x, err := decodeIndex(root, f)
	if err != nil {
		return nil, fmt.Errorf("the checkpoint %s %w", path, err)
	}
	return x, nil
}

// Changed returns when a root's index was last written, and whether it has one.
func (s *Store) Changed(root string) (time.Time, bool) {
	for _, name := range []string{indexFile, progressFile} {
		if info, err := os.Stat(filepath.Join(s.DirOf(root), name)); err == nil {
			return info.ModTime(), true
		}
	}
	return time.Time{}, false
}

// Move carries the indexes of the roots at or below from to the same places
// below to, unless one is there already. If it is interrupted, call it again.
func (s *Store) Move(ctx context.Context, from, to string) error {
	roots, err := s.Roots()
	if err != nil {
		return err
	}
	for _, root := range roots {
		rel, within := paths.Rel(from, root)
		moved := paths.Join(to, rel)
		if !within || slices.Contains(roots, moved) {
			continue
		}
		if err := s.moveOne(ctx, root, moved); err != nil {
			return err
		}
	}
	return nil
}

// moveOne renames a root's directory, and then writes the new path into it.
func (s *Store) moveOne(ctx context.Context, root, moved string) error {
	marker := filepath.Join(s.DirOf(moved), pathFile)
	if _, err := os.Lstat(marker); err != nil { // else an earlier try got as far as the rename
		r, err := s.Lock(ctx, root)
		if err != nil {
			return err
		}
		defer r.Unlock()
		if err := os.Rename(s.DirOf(root), s.DirOf(moved)); err != nil {
			return err
		}
	}
	if err := durable.SyncDir(filepath.Join(s.dir, rootsDir)); err != nil {
		return err
	}
	return durable.WriteFile(marker, []byte(moved), 0o600)
}
