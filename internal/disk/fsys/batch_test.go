package fsys_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// countCalls counts the disk calls of each kind until the test ends.
func countCalls(t *testing.T) map[string]int {
	t.Helper()
	var mu sync.Mutex
	counts := map[string]int{}
	t.Cleanup(fsys.Intercept(func(op, _ string) error {
		mu.Lock()
		defer mu.Unlock()
		counts[op]++
		return nil
	}))
	return counts
}

func manyFiles(n int) filetest.Tree {
	tree := filetest.Tree{}
	for i := range n {
		tree[fmt.Sprint("src/", i)] = fmt.Sprint(i)
	}
	return tree
}

func TestOnAMacACopyOfManyFilesTakesOneFullFlush(t *testing.T) {
	d := open(t, manyFiles(100))
	t.Cleanup(fsys.ActAsMac())
	calls := countCalls(t)
	filetest.Check(t, fsys.Copy(context.Background(), d, "src", d, "dst", fsys.CopyOptions{}))
	if calls["write out"] != 101 || calls["sync"] != 1 {
		t.Fatalf("100 files and their directory took %v", calls)
	}
	filetest.Equal(t, "the copy", filetest.Read(t, d.Path()+"/dst"), filetest.Read(t, d.Path()+"/src"))
}

func TestOnAMacTheFlushWaitsForEveryFile(t *testing.T) {
	d := open(t, manyFiles(40))
	t.Cleanup(fsys.ActAsMac())
	var written, writtenAtFlush atomic.Int64
	t.Cleanup(fsys.Intercept(func(op, _ string) error {
		switch op {
		case "write out":
			written.Add(1)
		case "sync":
			writtenAtFlush.Store(written.Load())
		}
		return nil
	}))
	filetest.Check(t, fsys.Copy(context.Background(), d, "src", d, "dst", fsys.CopyOptions{}))
	if n := writtenAtFlush.Load(); n != 41 {
		t.Fatalf("the drive had %d of 40 files and their directory when it was flushed", n)
	}
}

func TestAFailedFlushFailsTheCopy(t *testing.T) {
	d := open(t, manyFiles(3))
	t.Cleanup(fsys.ActAsMac())
	for _, failing := range []string{"write out", "sync"} {
		restore := fsys.Intercept(func(op, _ string) error {
			if op == failing {
				return syscall.EIO
			}
			return nil
		})
		err := fsys.Copy(context.Background(), d, "src", d, failing, fsys.CopyOptions{})
		restore()
		if !errors.Is(err, syscall.EIO) {
			t.Errorf("when %q fails, Copy returns %v", failing, err)
		}
	}
}

func TestACloneNeverReplaces(t *testing.T) {
	d := open(t, filetest.Tree{"a": "a", "b": "b"})
	src, _, err := d.Open("a")
	filetest.Check(t, err)
	defer src.Close()
	if _, _, err := d.CreateClone("b", src); !errors.Is(err, fs.ErrExist) {
		t.Fatal(err)
	}
	filetest.Equal(t, "the files", filetest.Read(t, d.Path()), filetest.Tree{"a": "a", "b": "b"})
}
