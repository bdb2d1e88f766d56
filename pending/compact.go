package pending

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"go.etcd.io/bbolt"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/flock"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/pending/internal/pages"
)

const (
	worthCompacting = 256 << 10 // free bytes
	compactBatch    = 32 << 20  // bytes held in memory
)

// Compact gives the free space inside state.db back to the disk, and returns
// how many bytes that was. It needs room for a copy of what is in use, which
// takes the file's place in one rename. Transactions wait meanwhile.
func (s *Store) Compact(ctx context.Context) (freed int64, err error) {
	unlock, err := s.lockState(ctx, flock.Exclusive)
	if err != nil {
		return 0, err
	}
	defer unlock()
	path, err := filepath.EvalSymlinks(s.path)
	if err != nil {
		return 0, err
	}
	temp := path + ".new"
	defer os.Remove(temp)
	err = s.run(reading, func(tx *Tx) (err error) {
		freed, err = tx.table.compactTo(temp)
		return err
	})
	if err != nil || freed <= 0 {
		return 0, err
	}
	if err := fsys.Call("rename", filepath.Dir(temp), filepath.Base(temp), func() error { return os.Rename(temp, path) }); err != nil {
		return 0, err
	}
	return freed, durable.SyncDir(filepath.Dir(path))
}

// compactTo writes a durable copy without free pages, unless there are few, and
// returns how much smaller it is.
func (t *table) compactTo(path string) (freed int64, err error) {
	if _, err := t.checkAll(); err != nil { // bbolt is about to read them all
		return 0, err
	}
	info, err := t.file.Stat()
	if err != nil {
		return 0, err
	}
	unusedEnd := info.Size() - t.tx.Size() // bbolt grows a file ahead of need
	if t.pages.FreeBytes()+unusedEnd < worthCompacting {
		return 0, nil
	}
	var size int64
	err = t.guard(func() (err error) {
		size, err = copyDB(path, t.db)
		return err
	})
	if err != nil {
		return 0, fmt.Errorf("cannot compact the store: %w", err)
	}
	return info.Size() - size, nil
}

func copyDB(path string, src *bbolt.DB) (size int64, err error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	db, err := bbolt.Open(path, 0o600, &bbolt.Options{PageSize: pages.Size})
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if err := bbolt.Compact(db, src, compactBatch); err != nil {
		return 0, err
	}
	err = db.View(func(tx *bbolt.Tx) error {
		size = tx.Size()
		return nil
	})
	if err != nil {
		return 0, err
	}
	if err := f.Truncate(size); err != nil {
		return 0, err
	}
	return size, f.Sync()
}
