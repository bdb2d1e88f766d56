package store

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// A database that has run a migration never runs it again, so an edit would reach only new ones.
func TestMigrationsAreNeverEdited(t *testing.T) {
	pinned, err := os.ReadFile("testdata/migrations.sha256")
	filetest.Check(t, err)
	names, err := fs.Glob(migrations, "migrations/*")
	filetest.Check(t, err)
	var sums strings.Builder
	for _, name := range names {
		text, err := migrations.ReadFile(name)
		filetest.Check(t, err)
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(text), name)
	}
	if sums.String() != string(pinned) {
		t.Errorf("add a migration, and a line for it; change none. They are now:\n%s", &sums)
	}
}

func TestWhatIsSealedOpensOnlyInItsPlaceAndWithItsKey(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	key, err := keyFor(file, nil)
	filetest.Check(t, err)
	check := key.Seal(keyCheck, nil)
	text, err := os.ReadFile(file)
	filetest.Check(t, err)
	filetest.Check(t, os.WriteFile(file, []byte("\ufeff"+strings.TrimSpace(string(text))+"\r\n"), 0o600))
	again, err := keyFor(file, check)
	filetest.Check(t, err)
	sealed := seal(key, "here", "caf\xe9")
	if got, err := unseal[string](again, "here", sealed); err != nil || got != "caf\xe9" {
		t.Errorf("%q, %v", got, err)
	}
	if _, err := unseal[string](again, "there", sealed); err == nil {
		t.Error("it opened in another place")
	}
	other, err := keyFor(file+"2", nil)
	filetest.Check(t, err)
	if _, err := unseal[string](other, "here", sealed); err == nil {
		t.Error("it opened with another key")
	}
}
