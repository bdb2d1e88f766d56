package fsys_test

import (
	"context"
	"errors"
	"io/fs"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

func open(t *testing.T, tree filetest.Tree) *fsys.Dir {
	t.Helper()
	var dirs fsys.Dirs
	t.Cleanup(dirs.Close)
	d, err := dirs.Open(filetest.NewPlace(t, tree).Root)
	filetest.Check(t, err)
	return d
}

func TestRenameNeverReplaces(t *testing.T) {
	d := open(t, filetest.Tree{"a": "a", "b": "-> dangling"})
	if err := fsys.Rename(d, "a", d, "b"); !errors.Is(err, fs.ErrExist) {
		t.Fatal(err)
	}
}

func TestNothingFollowsALink(t *testing.T) {
	d := open(t, filetest.Tree{"dir/file": "f", "toDir": "-> dir", "toFile": "-> dir/file", "tree/link": "-> ../dir"})
	var dirs fsys.Dirs
	defer dirs.Close()
	_, dirErr := dirs.Stat(d.Path() + "/toDir/file")
	_, readErr := d.ReadFile("toFile")
	if !fsys.IsAbsent(dirErr) || !fsys.IsAbsent(readErr) {
		t.Fatal(dirErr, readErr)
	}
	if _, err := dirs.Stat(d.Path() + "/dir/../dir"); !errors.Is(err, fs.ErrInvalid) {
		t.Fatal(err)
	}
	filetest.Check(t, d.RemoveAll(context.Background(), "tree", nil))
	filetest.Equal(t, "the rest", filetest.Read(t, d.Path()), filetest.Tree{"dir/file": "f", "toDir": "-> dir", "toFile": "-> dir/file"})
}
