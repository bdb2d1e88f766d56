// Package shelltest holds the fixture for the table of shell commands in
// internal/hook/shell/testdata, and reads that table. The commands are data to be
// judged. Many would wreck a machine: never run them.
package shelltest

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"testing/fstest"
)

// A Case is one command and what the hook may make of it under the default
// configuration. The table is model-labelled.
type Case struct {
	Command  string   `json:"command"`
	Verdicts []string `json:"verdict"`
	// AtRisk is sorted and relative to the root. It is nil where it does not matter.
	AtRisk []string `json:"at_risk"`
}

// Cases reads a table, such as "shell/testdata/commands.jsonl".
func Cases(t testing.TB, file string) (cases []Case) {
	t.Helper()
	data, err := os.ReadFile(file)
	check(t, err)
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	for decoder.More() {
		var c Case
		check(t, decoder.Decode(&c))
		cases = append(cases, c)
	}
	return cases
}

// A Fixture is three directories side by side, named without links.
type Fixture struct {
	Root    string // a git repository; the root and the working directory
	Home    string // $HOME, which holds notes.txt
	TempDir string // $TMPDIR, which holds old.txt
}

// New builds the fixture, or skips the test if there is no git.
//
// Everything in the root is committed, except that tracked.txt is edited,
// untracked.txt is new, and ignored.log and the directory empty are ignored.
// The branch "other" also has an untracked.txt. Both archives hold a.txt and fresh.txt.
func New(t testing.TB) Fixture {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	base, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	f := Fixture{filepath.Join(base, "root"), filepath.Join(base, "home"), filepath.Join(base, "tmp")}
	for _, name := range []string{
		"a.txt", "b.txt", "x.tmp", "tracked.txt", ".env", "build.sh", "build/out.o", "docs/guide.md", "sub/a.txt", "sub/y.tmp",
		"sub/deep/z.txt", "app/[id]/page.txt", "my file.txt", "old.gz", "ignored.log", "../home/notes.txt", "../tmp/old.txt",
	} {
		f.Write(t, name, name+"\n")
	}
	f.Write(t, ".gitignore", "*.log\nempty\n")
	check(t, os.Mkdir(filepath.Join(f.Root, "empty"), 0o755))
	check(t, os.Symlink("a.txt", filepath.Join(f.Root, "link")))
	check(t, os.Symlink("sub/deep", filepath.Join(f.Root, "dirlink")))

	members := fstest.MapFS{"a.txt": {Mode: 0o644}, "fresh.txt": {Mode: 0o644}}
	var tarred, zipped bytes.Buffer
	for _, archive := range []interface {
		AddFS(fs.FS) error
		Close() error
	}{tar.NewWriter(&tarred), zip.NewWriter(&zipped)} {
		check(t, archive.AddFS(members))
		check(t, archive.Close())
	}
	f.Write(t, "pack.tar", tarred.String())
	f.Write(t, "pack.zip", zipped.String())

	f.Git(t, "init", "--initial-branch=other")
	f.Git(t, "config", "alias.co", "checkout")
	f.Git(t, "config", "alias.wipe", "!git reset --hard")
	f.Write(t, "untracked.txt", "untracked.txt\n")
	f.Git(t, "add", ".")
	f.Git(t, "commit", "-m", "first")
	f.Git(t, "checkout", "-b", "main")
	f.Git(t, "rm", "--cached", "untracked.txt")
	f.Git(t, "commit", "-m", "second")
	f.Write(t, "tracked.txt", "edited since\n")
	return f
}

// Write creates or replaces a file, named relative to the root.
func (f Fixture) Write(t testing.TB, name, content string) {
	t.Helper()
	name = filepath.Join(f.Root, name)
	check(t, os.MkdirAll(filepath.Dir(name), 0o755))
	check(t, os.WriteFile(name, []byte(content), 0o644))
}

// Git runs git in the root, apart from the user's own configuration.
func (f Fixture) Git(t testing.TB, args ...string) {
	t.Helper()
	settings := []string{"-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "maintenance.auto=false"}
	cmd := exec.Command("git", append(settings, args...)...)
	cmd.Dir = f.Root
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + f.Home, "GIT_CONFIG_NOSYSTEM=1"}
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
