// Package filetest sets up and compares real file trees for tests.
package filetest

import (
	"os"
	"path/filepath"
	"strings"
)

// TB is what the helpers need of a test, whether *testing.T or *rapid.T.
type TB interface {
	Helper()
	Fatalf(format string, args ...any)
	Cleanup(func())
}

// Check stops the test if err is not nil.
func Check(t TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// TempDir returns the real path of a new directory in parent (or in the
// system's temp directory, if that is empty), which is removed after the test.
func TempDir(t TB, parent string) string {
	t.Helper()
	dir, err := os.MkdirTemp(parent, "filegov-test-")
	Check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	dir, err = filepath.EvalSymlinks(dir)
	Check(t, err)
	return dir
}

// A Place is a root, a filegov home and a user's home directory, side by side in Dir.
type Place struct{ Dir, Root, Home, UserHome string }

// NewPlace makes a Place whose root holds tree. Its Home does not exist yet.
func NewPlace(t TB, tree Tree) Place {
	t.Helper()
	dir := TempDir(t, "")
	p := Place{Dir: dir, Root: filepath.Join(dir, "root"), Home: filepath.Join(dir, "filegov"), UserHome: filepath.Join(dir, "user")}
	Check(t, os.Mkdir(p.UserHome, 0o755))
	Write(t, p.Root, tree)
	return p
}

// Env returns the whole environment for a process that runs in the Place.
func (p Place) Env() []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.UserHome, "FILEGOV_HOME=" + p.Home}
}

// A Tree maps relative paths to content. A path that ends in a slash is a
// directory, and content of the form "-> target" is a symbolic link.
type Tree map[string]string

const linkPrefix = "-> "

// Write adds tree to dir, which it creates if need be.
func Write(t TB, dir string, tree Tree) {
	t.Helper()
	Check(t, os.MkdirAll(dir, 0o755))
	for name, content := range tree {
		path := filepath.Join(dir, name)
		Check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(content, linkPrefix); ok {
			Check(t, os.Symlink(target, path))
		} else if strings.HasSuffix(name, "/") {
			Check(t, os.MkdirAll(path, 0o755))
		} else {
			Check(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
}
