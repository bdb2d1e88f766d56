package fsys

import (
	"path/filepath"
	"strings"
)

// Respell returns a real path as the disk spells it, which differs from what was
// typed only where case or Unicode form is ignored.
func Respell(path string) string {
	var dirs Dirs
	defer dirs.Close()
	spelt := "/"
	for name := range strings.SplitSeq(strings.TrimPrefix(path, "/"), "/") {
		name, _ = dirs.Spelling(spelt, name) // in a directory that cannot be listed, it stays as typed
		spelt = filepath.Join(spelt, name)
	}
	return spelt
}
