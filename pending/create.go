package pending

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/flock"
)

// create makes whatever is missing of a new store. The key comes first, so that
// no crash can leave a store without one.
func (s *Store) create() error {
	if err := durable.MkdirAll(filepath.Dir(s.path), 0o700); err != nil {
		return fmt.Errorf("cannot create the store: %w", err)
	}
	unlock, err := s.lockState(context.Background(), flock.Exclusive)
	if err != nil {
		return err
	}
	defer unlock()

	found, err := exists(s.path)
	if err != nil {
		return err
	}
	if !found {
		if err := ensureKey(s.keyFile); err != nil {
			return fmt.Errorf("cannot create the key: %w", err)
		}
	}
	s.keys, err = readKey(s.keyFile)
	if err != nil || found {
		return err
	}
	return s.install("")
}

// Reset keeps state.db under a new name, which it returns, and starts an empty
// store with the same key. The name is empty if state.db was missing. A newer
// format or a wrong key is no damage, and Reset refuses both.
func (s *Store) Reset(ctx context.Context) (keptAs string, err error) {
	unlock, err := s.lockState(ctx, flock.Exclusive)
	if err != nil {
		return "", err
	}
	defer unlock()

	err = s.run(reading, func(*Tx) error { return nil })
	if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, errFormat1) {
		return "", err
	}
	found, err := exists(s.path)
	if err != nil {
		return "", err
	}
	if found {
		keptAs = fmt.Sprintf("%s.damaged-%s-%.8s", s.path, time.Now().UTC().Format("20060102T150405Z"), randomName())
	}
	if err := s.install(keptAs); err != nil {
		return "", err
	}
	return keptAs, nil
}

// install puts an empty store in place, after renaming the present one to
// keepAs if that is set. The caller holds the state lock.
func (s *Store) install(keepAs string) error {
	temp := s.path + ".new"
	defer os.Remove(temp)
	if err := s.writeEmpty(temp); err != nil {
		return fmt.Errorf("cannot create the store: %w", err)
	}
	if keepAs != "" {
		if err := os.Rename(s.path, keepAs); err != nil {
			return err
		}
	}
	if err := os.Rename(temp, s.path); err != nil {
		return err
	}
	return durable.SyncDir(filepath.Dir(s.path))
}

func (s *Store) writeEmpty(path string) error {
	if err := createTable(path); err != nil {
		return err
	}
	t, err := openTable(path, true, s.stateTimeout())
	if err != nil {
		return err
	}
	defer t.close()
	tx := &Tx{store: s, table: t}
	if err := t.put(formatKey, formatStamp(formatVersion, s.keys.check)); err != nil {
		return err
	}
	if err := tx.putHead(head{}); err != nil {
		return err
	}
	return t.commit()
}

// ensureKey leaves a durable key at path. It keeps one that is there, which may
// serve a store in another directory.
func ensureKey(path string) error {
	dir := filepath.Dir(path)
	if err := durable.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	found, err := exists(path)
	if err != nil {
		return err
	}
	if !found {
		if err := writeKey(path); err != nil {
			return err
		}
	}
	return durable.SyncDir(dir)
}

func writeKey(path string) error {
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(f.Name())
	defer f.Close()
	key := make([]byte, keySize)
	rand.Read(key)
	if _, err := fmt.Fprintf(f, "%x\n", key); err != nil {
		return err
	}
	if err := f.Sync(); err != nil {
		return err
	}
	if err := os.Link(f.Name(), path); err == nil {
		return nil
	}
	// Either another store's process won the race, or this disk has no links.
	if found, err := exists(path); found || err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}

// exists counts a dangling link as present, so that a store or key on a disk
// that is not mounted is never replaced by a new one.
func exists(path string) (bool, error) {
	_, err := os.Lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}
