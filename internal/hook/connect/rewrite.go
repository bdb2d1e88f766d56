package connect

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A transform turns a file's content into what it should be. Empty content
// stands for no file, both ways.
type transform func(content []byte) ([]byte, error)

type edit struct {
	path  string
	apply transform
	quiet bool // the file is reported only if it changes
}

// A draft is a file as it is and as it will be.
type draft struct {
	path          string
	info          fs.FileInfo // nil if the file is missing
	before, after []byte
	quiet         bool
}

// rewrite works out all the edits, and only then writes them.
func rewrite(project string, edits []edit) ([]File, error) {
	if _, err := os.Stat(project); err != nil {
		return nil, err
	}
	var drafts []*draft
	for _, e := range edits {
		path := e.path
		i := slices.IndexFunc(drafts, func(d *draft) bool { return d.path == path })
		if i < 0 {
			d, err := readDraft(path)
			if err != nil {
				return nil, err
			}
			d.quiet = e.quiet
			i = len(drafts)
			drafts = append(drafts, d)
		}
		var err error
		if drafts[i].after, err = e.apply(drafts[i].after); err != nil {
			return nil, fmt.Errorf("%s: %w; nothing was changed, so fix that file and try again", path, err)
		}
	}
	var files []File
	for _, d := range drafts {
		if d.info == nil && len(d.after) == 0 || d.quiet && bytes.Equal(d.before, d.after) {
			continue
		}
		outcome, err := d.save(filepath.Clean(project))
		if err != nil {
			return files, err
		}
		files = append(files, File{Path: d.path, Outcome: outcome})
	}
	return files, nil
}

func readDraft(path string) (*draft, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist) && isSymlink(path):
		return nil, fmt.Errorf("%s is a symlink to nothing; fix or remove it", path)
	case errors.Is(err, fs.ErrNotExist):
		return &draft{path: path}, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file; move it aside", path)
	}
	content, err := os.ReadFile(path)
	return &draft{path: path, info: info, before: content, after: bytes.Clone(content)}, err
}

func (d *draft) save(project string) (Outcome, error) {
	switch {
	case bytes.Equal(d.before, d.after):
		return Unchanged, nil
	case d.info == nil:
		if err := durable.MkdirAll(filepath.Dir(d.path), 0o777); err != nil {
			return "", err
		}
		return Created, durable.WriteFile(d.path, d.after, 0o666)
	case len(d.after) == 0 && !isSymlink(d.path) && paths.Within(project, d.path):
		return Removed, removeWithEmptyParents(d.path, project)
	case len(d.after) == 0 && filepath.Ext(d.path) == ".json":
		d.after = []byte("{}\n") // the link is the user's, so its target stays
	}
	target, err := filepath.EvalSymlinks(d.path)
	if err != nil {
		return "", err
	}
	return Updated, durable.WriteFile(target, d.after, 0o666)
}

func removeWithEmptyParents(path, project string) error {
	if err := os.Remove(path); err != nil {
		return err
	}
	for dir := filepath.Dir(path); dir != project; dir = filepath.Dir(dir) {
		if isSymlink(dir) || os.Remove(dir) != nil {
			break
		}
	}
	return nil
}

func isSymlink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}
