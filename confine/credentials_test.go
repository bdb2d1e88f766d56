package confine_test

import (
	"errors"
	"path/filepath"
	"testing"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestCredentialsAreProtectedInTheHomeDirectoryOnly(t *testing.T) {
	home := filetest.TempDir(t, "")
	t.Setenv("HOME", home)
	gate, err := confine.New(confine.Policy{Roots: []string{home}, Unprotect: []string{"~/.pgpass"}})
	filetest.Check(t, err)
	defer gate.Close()
	for path, protected := range map[string]bool{
		".git-credentials": true, ".config/gh/hosts.yml": true, ".docker/config.json": true, ".NPMRC": true,
		".config/google-chrome/Default/Login Data": true, "snap/firefox/common/.mozilla/firefox/x/key4.db": true,
		"Library/Application Support/Google/Chrome/Default/Login Data": true,

		".config/gh/config.yml": false, ".config": false, "shop/.npmrc": false, "shop/.docker/config.json": false, ".pgpass": false,
	} {
		_, err := gate.Resolve(filepath.Join(home, path), confine.ResolveOptions{})
		if errors.Is(err, confine.ErrProtected) != protected || !protected && err != nil {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
