package trash

import (
	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/digest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// A Source is an entry to copy, which stays where it is.
type Source struct {
	Path confine.Path
	// Skip holds paths below it, relative to it, to leave out.
	Skip map[string]bool
	// State is the entry as it was approved, without what is left out.
	State confine.State
}

// stageCopyOf copies source, and fails unless it copied just what was approved.
// Otherwise a protected file that was put there a moment ago would come along.
func stageCopyOf(source *Source) stager {
	path := source.Path.String()
	return func(p *preparation, c *change, slot *fsys.Dir, name string) error {
		if err := stageCopy(path, source.Skip)(p, c, slot, name); fsys.IsAbsent(err) {
			return changedError(path)
		} else if err != nil {
			return err
		}
		// A small file is sealed by its content, which the copy has too. Any other
		// seal covers the source's ctimes, which no change can put back.
		dir := slot
		entry := name
		var skip map[string]bool
		if source.State.Seal != source.State.Content {
			var err error
			if dir, entry, err = p.dirs.Entry(path); err != nil {
				return err
			}
			skip = source.Skip
		}
		now, err := digest.Of(p.ctx, dir, entry, digest.Options{Skip: skip})
		if fsys.IsAbsent(err) || err == nil && now.Seal != source.State.Seal {
			return changedError(path)
		}
		return err
	}
}
