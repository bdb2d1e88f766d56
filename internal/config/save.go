package config

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/flock"
)

const lockTimeout = 10 * time.Second

// edit saves what change makes of the config at path and reports whether that
// differs. It may call change twice.
func edit(path string, change func(*document) error) (bool, error) {
	// A trial first, so that an edit with nothing to do creates nothing and
	// succeeds on a read-only config.
	if _, changed, err := revise(path, change); !changed {
		return false, err
	}
	target, err := prepareTarget(path)
	if err != nil {
		return false, systemError(path, "save", err)
	}
	// The lock is on the directory because saving replaces the file.
	ctx, cancel := context.WithTimeout(context.Background(), lockTimeout)
	defer cancel()
	unlock, err := flock.OnDir(filepath.Dir(target)).Wait(ctx, flock.Exclusive)
	if errors.Is(err, context.DeadlineExceeded) {
		return false, &Error{File: path, Message: "another process is editing it", Hint: "try again when other files commands have finished"}
	} else if err != nil {
		return false, systemError(path, "lock", err)
	}
	defer unlock()
	text, changed, err := revise(path, change)
	if !changed {
		return false, err
	}
	if err := durable.WriteFile(target, []byte(text), 0o600); err != nil {
		return false, systemError(path, "save", err)
	}
	return true, nil
}

func revise(path string, change func(*document) error) (text string, changed bool, err error) {
	if text, err = read(path); err != nil {
		return "", false, err
	}
	text = cmp.Or(text, starter)
	doc, err := source{path: path, text: text}.parse()
	if err != nil {
		return "", false, err
	}
	if err := change(&doc); err != nil {
		return "", false, err
	}
	return doc.text, doc.text != text, nil
}

// prepareTarget returns the file that path leads to, which need not exist, and
// creates its directory.
func prepareTarget(path string) (string, error) {
	const maxLinks = 40
	for range maxLinks {
		dir, name := filepath.Split(path)
		dir = cmp.Or(dir, ".")
		if err := durable.MkdirAll(dir, 0o700); err != nil {
			return "", err
		}
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil {
			return "", err
		}
		path = filepath.Join(dir, name)
		info, err := os.Lstat(path)
		if errors.Is(err, fs.ErrNotExist) || err == nil && info.Mode()&fs.ModeSymlink == 0 {
			return path, nil
		}
		if path, err = os.Readlink(path); err != nil {
			return "", err
		}
		if !filepath.IsAbs(path) {
			path = dir + string(filepath.Separator) + path // Join would drop a ".." after a link
		}
	}
	return "", syscall.ELOOP
}
