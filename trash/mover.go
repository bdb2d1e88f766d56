package trash

import (
	"context"

	"github.com/filegov/filegov/internal/disk/fsys"
)

// A mover renames entries and syncs the directories that it changed, once a round.
type mover struct {
	*session
	gained, lost map[*fsys.Dir]bool
	rebuilt      map[string]bool // items that were taken entry by entry
}

// inRounds calls step for each change, and makes each round durable before the next begins.
func (mv *mover) inRounds(ctx context.Context, rounds [][]*change, step func(*change) error) error {
	for _, round := range rounds {
		for _, c := range round {
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := step(c); err != nil {
				return err
			}
			if mv.dirs.Crowded() {
				if err := mv.sync(); err != nil {
					return err
				}
			}
		}
		if err := mv.sync(); err != nil {
			return err
		}
	}
	return nil
}

func (mv *mover) rename(from, to string) error { return mv.between(from, to, fsys.Rename) }

func (mv *mover) exchange(a, b string) error { return mv.between(b, a, fsys.Exchange) }

func (mv *mover) between(from, to string, call func(*fsys.Dir, string, *fsys.Dir, string) error) error {
	fromDir, fromName, err := mv.dirs.Entry(from)
	if err != nil {
		return err
	}
	toDir, toName, err := mv.dirs.Entry(to)
	if err != nil {
		return err
	}
	if err := call(fromDir, fromName, toDir, toName); err != nil {
		return err
	}
	mv.changed(toDir, fromDir)
	return nil
}

func (mv *mover) changed(gained, lost *fsys.Dir) {
	if mv.gained == nil {
		mv.gained = map[*fsys.Dir]bool{}
		mv.lost = map[*fsys.Dir]bool{}
	}
	mv.gained[gained] = true
	mv.lost[lost] = true
}

func (mv *mover) sync() error {
	if len(mv.gained) == 0 {
		mv.dirs.Trim()
		return nil
	}
	// Open directories are known by their paths, and some of those have moved.
	defer mv.dirs.Close()
	gained := mv.gained
	lost := mv.lost
	mv.gained = nil
	mv.lost = nil
	// The new names first: if the power fails in between, an entry may have
	// two names, but it cannot have none.
	for d := range gained {
		if err := d.Sync(); err != nil {
			return err
		}
	}
	for d := range lost {
		if !gained[d] {
			if err := d.Sync(); err != nil {
				return err
			}
		}
	}
	return nil
}
