package observe

import (
	"os"
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
)

// checkNotMoved fails if the real path dir lies in a checkpointed root that has
// been renamed. Its hook has moved with it, and would let calls run unsaved.
func (o *Observer) checkNotMoved(dir string) error {
	roots := o.Roots()
	if withinAny(roots, dir) {
		return nil
	}
	var dirs fsys.Dirs
	defer dirs.Close()
	for _, root := range roots {
		if _, err := os.Lstat(root); !fsys.IsAbsent(err) {
			continue
		}
		index, _ := o.store.Read(root)
		if index == nil || index.Top.Born == 0 { // an inode's number alone may have been given out again
			continue
		}
		for _, place := range append([]string{dir}, slices.Collect(paths.Ancestors(dir))...) {
			if st, err := dirs.Stat(place); err == nil && st.Inode == index.Top.Inode && st.Born == index.Top.Born {
				hint := "ask the user to run `files roots move " + escape.Shell(root) + " " + escape.Shell(place) + "`"
				return failure.New(model.CodeMissing, hint, "the root %q has moved to %q, where it has no checkpoints", root, place)
			}
		}
	}
	return nil
}
