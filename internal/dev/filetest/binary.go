package filetest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
)

// The build takes no notice of what a test has set since the process started:
// it needs the real HOME for Go's caches, and a temp directory that outlasts the test.
var (
	startEnv    = os.Environ()
	startTemp   = os.TempDir()
	startDir, _ = os.Getwd()
)

var binary struct {
	once sync.Once
	dir  string
	err  error
}

// Binary builds the files command as it ships, once for the test process, and
// returns its path, which any user can run. A package that calls it calls
// RemoveBinary from its TestMain.
func Binary(t TB) string {
	t.Helper()
	binary.once.Do(func() { binary.err = build() })
	Check(t, binary.err)
	return filepath.Join(binary.dir, "files")
}

func build() (err error) {
	if binary.dir, err = os.MkdirTemp(startTemp, "filegov-bin-"); err != nil {
		return err
	}
	cmd := exec.Command("go", "build", "-o", binary.dir, "github.com/filegov/filegov/cmd/files")
	cmd.Dir, cmd.Env = startDir, slices.Concat(startEnv, []string{"CGO_ENABLED=0"})
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("building files: %w\n%s", err, out)
	}
	return os.Chmod(binary.dir, 0o755)
}

// RemoveBinary removes what Binary built, if anything.
func RemoveBinary() {
	if binary.dir != "" {
		_ = os.RemoveAll(binary.dir)
	}
}
