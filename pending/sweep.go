package pending

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/flock"
)

// createContentFile returns a new file whose lock tells Sweep that its writer
// is alive.
func (s *Store) createContentFile() (*os.File, error) {
	if err := durable.MkdirAll(s.contentDir, 0o700); err != nil {
		return nil, err
	}
	for {
		f, err := os.OpenFile(s.contentPath(randomName()), os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
		if err != nil {
			return nil, err
		}
		err = flock.TryFile(f, flock.Exclusive)
		if err == nil {
			_, err = os.Lstat(f.Name())
		}
		if err == nil {
			return f, nil
		}
		flock.Release(f)
		// Try again only if a sweep got to the file before we locked it.
		if !errors.Is(err, flock.ErrHeld) && !errors.Is(err, fs.ErrNotExist) {
			return nil, errors.Join(err, removeIfPresent(f.Name()))
		}
	}
}

// Sweep removes the content files that a crash left behind: those that no
// request owns and no process is writing.
func (s *Store) Sweep(ctx context.Context) error {
	files, err := os.ReadDir(s.contentDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("cannot list content: %w", err)
	}
	if len(files) == 0 {
		return nil
	}
	// Inside a transaction, so that no file gains an owner after we looked.
	return s.View(ctx, func(tx *Tx) error {
		var unowned []string
		for _, f := range files {
			if !f.Type().IsRegular() || !wellFormed(f.Name(), "") {
				continue
			}
			owned, err := tx.has(ownerIndex + f.Name())
			if err != nil {
				return err
			}
			if !owned {
				unowned = append(unowned, f.Name())
			}
		}
		return tx.sweep(unowned)
	})
}

// sweep removes files that the index of owners does not list. A flipped bit
// there must not cost a request its content, so the requests have the last word.
func (tx *Tx) sweep(names []string) error {
	if len(names) == 0 {
		return nil
	}
	wanted := map[string]bool{}
	for _, status := range []Status{Pending, Granted, Running} {
		for key, err := range tx.table.keys(statusPrefix(status)) {
			if err != nil {
				return err
			}
			r, err := tx.follow(key)
			if err != nil {
				return err
			}
			if r.HasContent {
				source, err := tx.contentSource(r)
				if err != nil {
					return err
				}
				wanted[source.Name] = true
			}
		}
	}
	var failures []error
	for _, name := range names {
		if !wanted[name] {
			failures = append(failures, removeAbandoned(tx.store.contentPath(name)))
		}
	}
	return errors.Join(failures...)
}

func removeAbandoned(path string) error {
	f, err := os.OpenFile(path, os.O_RDWR, 0)
	if err == nil {
		defer flock.Release(f)
		err = flock.TryFile(f, flock.Exclusive)
	}
	switch {
	case err == nil:
		return removeIfPresent(path)
	case errors.Is(err, flock.ErrHeld), errors.Is(err, fs.ErrNotExist):
		return nil
	}
	return err
}

func removeIfPresent(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
