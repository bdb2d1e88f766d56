//go:build hosts

package patch_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/hook/host/hosttest"
)

func TestSameAsCodex(t *testing.T) {
	hosttest.Isolate(t, func(t *testing.T) {
		codex := hosttest.Installed(t, hosttest.CodexBinary)
		compare := func(text, before string) (applied bool) {
			want, theirs := runCodex(t, codex, text, before)
			got, ours := run(text, before)
			if (ours == nil) != (theirs == nil) || !maps.Equal(got, want) {
				t.Errorf("%q on %q:\n ours: %q, %v\ncodex: %q, %v", text, before, got, ours, want, theirs)
			}
			return theirs == nil
		}
		for _, tt := range cases {
			compare(tt.patch, tt.before)
		}
		const runs = 1000
		random := rand.New(rand.NewPCG(3, 4))
		applied := 0
		for range runs {
			if compare(randomCase(random)) {
				applied++
			}
		}
		t.Logf("%d of %d random patches applied", applied, runs)
		if applied < runs/5 {
			t.Error("too few to compare results")
		}
	})
}

// randomCase draws on few distinct lines, so that hunks often fit, and fit twice.
func randomCase(random *rand.Rand) (text, before string) {
	pick := func(options ...string) string { return options[random.IntN(len(options))] }
	word := func() string { return pick("a", "a", "b", "", "", " a", "b ") }
	var file, body strings.Builder
	for range random.IntN(12) {
		file.WriteString(word() + pick("\n", "\n", "\n", "\n", "\r\n", "\r"))
	}
	file.WriteString(pick("", "", "a"))
	body.WriteString(update + pick("", "", "", "*** Move to: g\n"))
	for range 1 + random.IntN(2) {
		body.WriteString(pick("@@\n", "@@\n", "@@\n", "@@ a\n", ""))
		for range 1 + random.IntN(3) {
			body.WriteString(pick(" "+word(), "-"+word(), "+"+word(), "+x", "") + "\n")
		}
		body.WriteString(pick("", "", "", "", "", "*** End of File\n"))
	}
	return wrap(body.String()), file.String()
}

// runCodex is like run, but uses Codex, which applies a patch when started as
// apply_patch.
func runCodex(t *testing.T, codex, text, f string) (tree, error) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "f"), []byte(f), 0o644); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Cmd{Path: codex, Args: []string{"apply_patch", text}, Dir: dir, Env: []string{}}
	if out, err := cmd.CombinedOutput(); err != nil {
		return nil, errors.Join(err, errors.New(string(out)))
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	files := tree{}
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			t.Fatal(err)
		}
		files[entry.Name()] = string(content)
	}
	return files, nil
}
