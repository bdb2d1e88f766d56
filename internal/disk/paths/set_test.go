package paths_test

import (
	"slices"
	"testing"

	"github.com/filegov/filegov/internal/disk/paths"
)

func TestSetRelatesAPathToItsMembers(t *testing.T) {
	var set paths.Set
	set.Add("")
	if !set.IsEmpty() {
		t.Error(`"" became a member`)
	}
	set.Add("/a/b", "/a/b/c/d")
	for path, want := range map[string]struct {
		covering []string
		hasBelow bool
	}{
		"":           {},
		"/":          {hasBelow: true},
		"/a":         {hasBelow: true},
		"/a/bc":      {},
		"/a/b":       {[]string{"/a/b"}, true},
		"/a/b/c/d/e": {[]string{"/a/b/c/d", "/a/b"}, false},
	} {
		if got := set.Covering(path); !slices.Equal(got, want.covering) {
			t.Errorf("%q is covered by %q, want %q", path, got, want.covering)
		}
		if got := set.HasBelow(path); got != want.hasBelow {
			t.Errorf("HasBelow(%q) is %t", path, got)
		}
		if got := set.Overlaps(path); got != (want.hasBelow || want.covering != nil) {
			t.Errorf("Overlaps(%q) is %t", path, got)
		}
	}
}
