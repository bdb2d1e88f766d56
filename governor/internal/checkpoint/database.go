package checkpoint

import (
	"cmp"
	"slices"
	"strings"
)

// DatabaseOf returns the name of the SQLite database that a side file belongs
// to, or else name itself.
func DatabaseOf(name string) string {
	for _, suffix := range sideFiles {
		if database, ok := strings.CutSuffix(name, suffix); ok && database != "" {
			return database
		}
	}
	return name
}

var sideFiles = [...]string{"-wal", "-shm", "-journal"}

// groupDatabases returns the files in sets that must be saved as of one moment:
// a database with its side files, or one file alone.
func groupDatabases(files []*unsavedFile) (sets [][]*unsavedFile) {
	order := func(a, b *unsavedFile) int {
		return cmp.Or(strings.Compare(a.dir, b.dir), strings.Compare(DatabaseOf(a.entry.Name), DatabaseOf(b.entry.Name)))
	}
	slices.SortFunc(files, order)
	for len(files) > 0 {
		n := 1
		for n < len(files) && order(files[0], files[n]) == 0 {
			n++
		}
		sets = append(sets, files[:n])
		files = files[n:]
	}
	return sets
}
