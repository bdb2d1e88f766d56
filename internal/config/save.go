package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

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
	dir, err := os.Open(filepath.Dir(target))
	if err != nil {
		return false, systemError(path, "save", err)
	}
	defer dir.Close()
	if err := lock(dir); err != nil {
		return false, &Error{File: path, Message: "cannot lock it: " + err.Error(), Hint: "try again when other files commands have finished"}
	}
	text, changed, err := revise(path, change)
	if !changed {
		return false, err
	}
	if err := replace(dir, target, text); err != nil {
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
		if err := makeDir(dir); err != nil {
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

// makeDir is os.MkdirAll for private directories that survive a power cut.
func makeDir(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(filepath.Clean(path))
	if parent != path {
		if err := makeDir(parent); err != nil {
			return err
		}
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	dir, err := os.Open(parent)
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

func replace(dir *os.File, target, text string) error {
	temp, err := os.CreateTemp(dir.Name(), "."+filepath.Base(target)+".*")
	if err != nil {
		return err
	}
	_, err = temp.WriteString(text)
	if err = cmp.Or(err, temp.Sync(), temp.Close()); err == nil {
		err = os.Rename(temp.Name(), target)
	}
	if err != nil {
		_ = os.Remove(temp.Name()) // the first error is the one to report
		return err
	}
	return dir.Sync()
}
