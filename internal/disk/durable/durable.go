// Package durable writes filegov's own small files, and the hosts' settings, so
// that a power cut leaves each one old or new. A user's files go through trash.
package durable

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// WriteFile replaces the file at path in one step, and keeps its mode and owner.
// A new one gets perm, less the umask. It does not follow a final link.
func WriteFile(path string, content []byte, perm fs.FileMode) error {
	old, err := os.Stat(path)
	if err == nil {
		perm = old.Mode().Perm()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dir := filepath.Dir(path)
	temp, err := os.OpenFile(filepath.Join(dir, "."+filepath.Base(path)+"."+rand.Text()), os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return err
	}
	_, err = temp.Write(content)
	if err == nil && old != nil {
		keepOwner(temp, old)
		err = temp.Chmod(perm) // the umask took bits away
	}
	err = errors.Join(err, temp.Sync(), temp.Close())
	if err == nil {
		err = os.Rename(temp.Name(), path)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error is the one to report
		return err
	}
	return SyncDir(dir)
}

// MkdirAll is os.MkdirAll for directories that survive a power cut. A dangling
// link, as to a disk that is not mounted, is left as it is.
func MkdirAll(dir string, perm fs.FileMode) error {
	parent := filepath.Dir(filepath.Clean(dir))
	_, err := os.Lstat(dir)
	switch {
	case err == nil:
		// Whoever made it may not have synced it. But its parent may also be a
		// mount or a home that is not ours to sync.
		_ = SyncDir(parent)
		return nil
	case !errors.Is(err, fs.ErrNotExist) || parent == dir:
		return err
	}
	if err := MkdirAll(parent, perm); err != nil {
		return err
	}
	if err := os.Mkdir(dir, perm); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return SyncDir(parent)
}

// SyncDir makes the entries of dir durable, on a disk that can. Some, such as
// shared folders and FUSE mounts, have no way to sync a directory.
func SyncDir(dir string) error {
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer d.Close()
	err = d.Sync()
	if errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
