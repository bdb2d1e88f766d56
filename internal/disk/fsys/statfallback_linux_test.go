package fsys

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAKernelWithoutStatxGivesTheSameAnswer(t *testing.T) {
	path := t.TempDir()
	if err := os.WriteFile(filepath.Join(path, "file"), []byte("text"), 0o640); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("file", filepath.Join(path, "link")); err != nil {
		t.Fatal(err)
	}
	dir, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	for _, name := range []string{"", "file", "link"} {
		want, err := statAt(dir, name)
		if err != nil {
			t.Fatal(err)
		}
		want.Born, want.Volume.mount = 0, 0
		if got, err := plainStatAt(dir, name); err != nil || got != want {
			t.Errorf("%q: got %+v, %v; want %+v", name, got, err, want)
		}
	}
}
