package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestMoveRootRewritesOnlyWhatLiesInIt(t *testing.T) {
	t.Setenv("HOME", "/home/me")
	path := filepath.Join(t.TempDir(), "config.toml")
	before := `roots = ["~/shop", '/home/me/shop/inner', "/home/me/shopping"] # mine
checkpoint = ["/home/me/shop"]
protect = ["~/shop/taxes/**", "shop/**", "/home/me/shop*"]

[[rules]]
decision = "deny"
paths = ["/home/me/shop/**/*.sql"]
`
	want := `roots = ["/new [1]", "/new [1]/inner", "/home/me/shopping"] # mine
checkpoint = ["/new [1]"]
protect = [` + quote(`/new \[1\]/taxes/**`) + `, "shop/**", "/home/me/shop*"]

[[rules]]
decision = "deny"
paths = [` + quote(`/new \[1\]/**/*.sql`) + `]
`
	if err := os.WriteFile(path, []byte(before), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, wantChange := range []bool{true, false} {
		changed, err := MoveRoot(path, "/home/me/shop", "/new [1]")
		if got, _ := os.ReadFile(path); changed != wantChange || err != nil || string(got) != want {
			t.Fatalf("changed: %v, %v; it is now:\n%s", changed, err, got)
		}
	}
}
