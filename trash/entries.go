package trash

import (
	"errors"
	"io/fs"

	"github.com/filegov/filegov/internal/disk/fsys"
)

// overlayfs, and so most containers, will not rename a directory that comes
// from a lower layer. Such a directory is rebuilt in the slot under this
// suffix, entry by entry, and gets its item's name only when it is whole.
const partSuffix = ".part"

func (mv *mover) takeByEntries(from, item string) error {
	src, name, err := mv.dirs.Entry(from)
	if err != nil {
		return err
	}
	slot, itemName, err := mv.dirs.Entry(item)
	if err != nil {
		return err
	}
	if err := moveTree(src, name, slot, itemName+partSuffix); err != nil {
		return err
	}
	if mv.rebuilt == nil {
		mv.rebuilt = map[string]bool{}
	}
	mv.rebuilt[item] = true
	return mv.rename(item+partSuffix, item)
}

// returnEntries undoes an interrupted takeByEntries, if there was one.
func (mv *mover) returnEntries(item, to string) error {
	slot, name, err := mv.dirs.Entry(item + partSuffix)
	if err != nil {
		return err
	}
	if found, err := slot.Has(name); !found {
		return err
	}
	dst, toName, err := mv.dirs.Entry(to)
	if err != nil {
		return err
	}
	return mergeTree(slot, name, dst, toName)
}

// moveTree makes a directory like from/name, moves the entries over and removes the emptied one.
func moveTree(from *fsys.Dir, name string, to *fsys.Dir, newName string) error {
	st, err := from.Stat(name)
	if err != nil {
		return err
	}
	if err := to.Mkdir(newName, 0o700); err != nil {
		return err
	}
	if err := to.Sync(); err != nil {
		return err
	}
	return drain(from, name, to, newName, func(src *fsys.Dir, entry string, dst *fsys.Dir) error {
		err := fsys.Rename(src, entry, dst, entry)
		if sub, statErr := src.Stat(entry); fsys.IsCrossVolume(err) && statErr == nil && sub.Mode.IsDir() {
			return moveTree(src, entry, dst, entry)
		}
		return err
	}, func(src, dst *fsys.Dir) error { return dst.TakeMeta(src, st) })
}

// mergeTree moves from/name to to/newName, entry by entry where both are directories.
func mergeTree(from *fsys.Dir, name string, to *fsys.Dir, newName string) error {
	if err := fsys.Rename(from, name, to, newName); err == nil {
		return to.Sync()
	} else if !errors.Is(err, fs.ErrExist) {
		return err
	}
	return drain(from, name, to, newName, func(src *fsys.Dir, entry string, dst *fsys.Dir) error {
		return mergeTree(src, entry, dst, entry)
	}, func(_, _ *fsys.Dir) error { return nil })
}

// drain calls move for each entry of from/name and then finish, and removes the directory once that is durable.
func drain(from *fsys.Dir, name string, to *fsys.Dir, newName string, move func(src *fsys.Dir, entry string, dst *fsys.Dir) error, finish func(src, dst *fsys.Dir) error) error {
	src, err := from.OpenDir(name)
	if err != nil {
		return err
	}
	defer src.Close()
	dst, err := to.OpenDir(newName)
	if err != nil {
		return err
	}
	defer dst.Close()
	entries, err := src.Names()
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := move(src, entry, dst); err != nil {
			return err
		}
	}
	if err := finish(src, dst); err != nil {
		return err
	}
	if err := dst.Sync(); err != nil {
		return err
	}
	if err := from.RemoveDir(name); err != nil {
		return err
	}
	return from.Sync()
}
