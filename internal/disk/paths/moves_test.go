package paths_test

import (
	"testing"

	"github.com/filegov/filegov/internal/disk/paths"
)

func TestAPathIsFollowedThroughMoves(t *testing.T) {
	var moves paths.Moves[string]
	moves.Add(1, "/d", "/e", "folder")
	moves.Add(1, "/d/out", "/kept", "inner")
	moves.Add(2, "/e/f", "/g", "file")
	moves.Add(3, "/a", "/b", "swap")
	moves.Add(3, "/b", "/a", "swap")
	for _, c := range []struct {
		path  string
		after int
		want  string
	}{
		{"/d/f", 0, "folder /e/f, file /g, "},
		{"/d/f", 1, ""},
		{"/d/out/x", 0, "inner /kept/x, "},
		{"/a", 0, "swap /b, "},
		{"/dd", 0, ""},
	} {
		got := ""
		for hop := range moves.Follow(c.path, c.after) {
			got += hop.Note + " " + hop.Path + ", "
		}
		if got != c.want {
			t.Errorf("%s after turn %d: got %q, want %q", c.path, c.after, got, c.want)
		}
	}
}
