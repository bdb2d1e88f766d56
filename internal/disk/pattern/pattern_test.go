package pattern_test

import (
	"testing"

	"github.com/filegov/filegov/internal/disk/pattern"
)

func TestCovers(t *testing.T) {
	const root = "/tmp/my [root]"
	for glob, paths := range map[string]map[string]bool{
		"tmp":               {"/a": false, "/a/tmp": true, "/TMP/below": true},
		"*.{go,md}":         {"/a/B.Go": true, "/a.txt": false},
		"src/**":            {"/src": true, "/src/a/b": true, "/lib/src/a": false, "/srcs": false},
		"docs/":             {"/a/docs/b": true},
		"a*/**":             {"/a": true, "/ab/c": true},
		"caf\u00e9/*":       {"/cafe\u0301/menu": true, "/cafe/menu": false},
		`/tmp/my \[root]/x`: {"/x/y": true, "/y": false},
	} {
		var set pattern.Set
		if err := set.Add([]string{glob}, []string{root}); err != nil {
			t.Fatal(err)
		}
		for path, want := range paths {
			if set.Covers(root, root+path) != want {
				t.Errorf("%q covers %q: want %v", glob, path, want)
			}
		}
	}
}
