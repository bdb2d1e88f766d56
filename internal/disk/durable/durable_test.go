//go:build unix

package durable

import (
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestWriteFileKeepsModeAndOwner(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "a", "b")
	path := filepath.Join(dir, "file")
	filetest.Check(t, MkdirAll(dir, 0o700))
	filetest.Check(t, WriteFile(path, []byte("old"), 0o600))
	wantMode(t, dir, 0o700)
	wantMode(t, path, 0o600)

	owner := os.Getuid()
	if owner == 0 {
		owner = 4242
	}
	filetest.Check(t, os.Chown(path, owner, -1))
	filetest.Check(t, os.Chmod(path, 0o666))
	filetest.Check(t, WriteFile(path, []byte("new"), 0o600))
	if got := int(wantMode(t, path, 0o666).Sys().(*syscall.Stat_t).Uid); got != owner {
		t.Errorf("the owner is %d, not %d", got, owner)
	}
	if got := filetest.Read(t, dir); len(got) != 1 || got["file"] != "new" {
		t.Errorf("the directory holds %v", got)
	}
}

func TestAFailedWriteLeavesNothingBehind(t *testing.T) {
	dir := t.TempDir()
	filetest.Write(t, dir, filetest.Tree{"taken/inside": "kept"})
	if err := WriteFile(filepath.Join(dir, "taken"), []byte("new"), 0o600); err == nil {
		t.Error("a directory was written over")
	}
	if got := filetest.Read(t, dir); len(got) != 1 || got["taken/inside"] != "kept" {
		t.Errorf("the directory holds %v", got)
	}
}

func wantMode(t *testing.T, path string, want fs.FileMode) fs.FileInfo {
	t.Helper()
	info, err := os.Stat(path)
	if filetest.Check(t, err); info.Mode().Perm() != want {
		t.Errorf("%s has mode %v, not %v", path, info.Mode().Perm(), want)
	}
	return info
}
