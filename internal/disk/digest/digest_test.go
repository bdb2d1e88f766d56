package digest_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/digest"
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

// Manifests keep this digest, so an undo written by one version must find the same in the next.
func TestATreesContentDigestIsPinned(t *testing.T) {
	tree := filetest.Tree{"t/empty/": ""}
	for i := range 600 {
		tree[fmt.Sprintf("t/%d/%d", i/400, i)] = fmt.Sprint(i)
	}
	d := open(t, tree)
	for path := range tree {
		filetest.Check(t, os.Chtimes(d.Path()+"/"+path, time.Time{}, time.Unix(1e9, 0)))
	}
	state, err := digest.Of(context.Background(), d, "t", digest.Options{})
	if want := "bed7487bb733a1bea0c17176df31450216d00be049b7caff04401c204723ee1a"; err != nil || state.Content != want || state.Files != 600 {
		t.Fatalf("got %+v, %v", state, err)
	}
}

func TestADeepDigestSeesEveryByteButNotHoles(t *testing.T) {
	d := open(t, filetest.Tree{"t/": ""})
	digest := func(island string, filled bool) string {
		f, err := os.Create(d.Path() + "/t/f")
		filetest.Check(t, err)
		defer f.Close()
		if filled {
			_, err = f.Write(make([]byte, 6<<20))
		}
		_, atErr := f.WriteAt([]byte(island), 5<<20+1)
		filetest.Check(t, errors.Join(err, atErr, f.Truncate(6<<20), os.Chtimes(f.Name(), time.Time{}, time.Unix(1e9, 0))))
		state, err := digest.Of(context.Background(), d, "t", digest.Options{Deep: true})
		filetest.Check(t, err)
		return state.Content
	}
	const pinned = "ada3f213b239f1ee3e8d4ee40bd4a20f070f368ac31c1e721c39e154f767def5"
	if sparse := digest("a", false); sparse != pinned || sparse != digest("a", true) || sparse == digest("b", false) {
		t.Fatalf("the digest is Content:%s", sparse)
	}
}
