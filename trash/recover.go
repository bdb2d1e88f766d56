package trash

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// RecoverOptions adjust Recover.
type RecoverOptions struct {
	// Force rolls back past later work. What is in the way is renamed to
	// NAME.conflict-XXXXXXXX where it stands.
	Force bool
}

// Recover settles a job whose process died. It returns the job's Slot if the
// job had finished; otherwise it rolls the job back and returns nil. It can
// itself be interrupted and run again.
func (t *Trash) Recover(token Token, opts RecoverOptions) (*Slot, error) {
	if !wellFormed(token) {
		return nil, fmt.Errorf("%q is not a token", token)
	}
	s := t.begin()
	defer s.end()
	slot, err := s.recover(token, opts.Force)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnfinished, err)
	}
	return slot, nil
}

func (s *session) recover(token Token, force bool) (*Slot, error) {
	if _, published, err := s.exists(s.slotOf(token)); err != nil {
		return nil, err
	} else if !published {
		return nil, s.removeScrap(token)
	}
	m, err := s.load(s.slotOf(token), token)
	if err != nil {
		return nil, err
	}
	if m.phase == taking || m.phase == placing {
		return nil, s.rollBack(m, force)
	}
	// The dead process may have renamed the manifest without syncing it.
	if err := s.mark(m, m.phase); err != nil {
		return nil, err
	}
	s.tidy(m)
	return s.describe(m), nil
}

// rollBack reverses as much of a job as has happened, going by what is in the slot.
func (s *session) rollBack(m *manifest, force bool) error {
	s.dirs.Close()
	if _, published, err := s.exists(s.slotOf(m.Token)); err != nil {
		return err
	} else if !published {
		return s.scrap(m)
	}
	r := &rollback{mover: mover{session: s}, m: m, force: force}
	ctx := context.Background() // a rollback is what cancelling asks for
	if m.phase != taking {
		if err := s.mark(m, placing); err != nil {
			return err
		}
		if err := s.unsetModes(m, false); err != nil {
			return err
		}
		if err := r.inRounds(ctx, [][]*change{m.exchanges()}, r.finishExchange); err != nil {
			return err
		}
		if err := r.inRounds(ctx, reversed(s.putRounds(m)), r.unput); err != nil {
			return err
		}
	}
	if err := s.mark(m, taking); err != nil {
		return err
	}
	if err := r.inRounds(ctx, reversed(s.takeRounds(m, true)), r.untake); err != nil {
		return err
	}
	if err := s.setDirTimes(m.Dirs); err != nil {
		return err
	}
	if err := s.unsetModes(m, true); err != nil {
		return err
	}
	return s.scrap(m)
}

type rollback struct {
	mover
	m     *manifest
	force bool
}

// item finds a change's item. A slot that is out of reach is an error, never an empty slot.
func (r *rollback) item(c *change) (path string, st fsys.Stat, found bool, err error) {
	path = r.abs(c.Item)
	slot, name, err := r.dirs.Entry(path)
	if err != nil {
		return "", st, false, err
	}
	// Whatever the interrupted run did here is made durable with this round.
	r.changed(slot, slot)
	st, err = slot.Stat(name)
	if errors.Is(err, fs.ErrNotExist) {
		return path, st, false, nil
	}
	return path, st, err == nil, err
}

// finishExchange completes an exchange that has happened. An exchange is its
// own inverse, so only the item itself can tell.
func (r *rollback) finishExchange(c *change) error {
	_, st, found, err := r.item(c)
	if !found {
		return err
	}
	// Inodes are renumbered if the state directory was restored from a backup.
	if st.Inode == c.Inode || st.Inode != r.m.Changes[*c.Replaces].Inode && c.resembles(st) {
		return nil
	}
	return r.fileReplaced(r.m, c)
}

// A power cut between the syncs of a rename's two directories can leave a file
// with both names, as it does on btrfs. The extra one is scrapped with the slot.
const extraNameSuffix = ".spare"

func sameFile(a, b fsys.Stat) bool {
	return !a.Mode.IsDir() && a.Links > 1 && a.Inode == b.Inode && a.Volume == b.Volume
}

func (r *rollback) unput(c *change) error {
	item, itemStat, unplaced, err := r.item(c)
	if err != nil {
		return err
	}
	to := r.abs(c.To)
	staged := c.source() == ""
	st, found, err := r.exists(to)
	switch {
	case err != nil:
		return err
	case unplaced && found && sameFile(st, itemStat):
		return r.rename(to, item+extraNameSuffix)
	case unplaced:
		return nil
	case !found && (staged || r.force):
		return nil
	case !found:
		return fmt.Errorf("%q has gone since", to)
	case c.From != "" || c.Lodged:
		return r.rename(to, item) // any later work moves back with it
	}
	// The rest is scrapped or returns to the trash, so it must hold no later work.
	now, err := r.inspectAs(context.Background(), c.fileVersion, to, nil)
	switch {
	case err != nil:
		return err
	case c.equals(now):
		return r.rename(to, item)
	case c.Parent:
		return nil
	}
	return r.setAside(to)
}

func (r *rollback) untake(c *change) error {
	from := r.abs(c.source())
	item, itemStat, taken, err := r.item(c)
	if err != nil {
		return err
	}
	if !taken {
		if c.isDir() {
			return r.returnEntries(item, from)
		}
		return nil
	}
	if st, found, err := r.exists(from); err != nil || found && sameFile(st, itemStat) {
		return err
	}
	err = r.rename(item, from)
	switch {
	case errors.Is(err, fs.ErrExist):
		err = r.setAside(from)
	case fsys.IsAbsent(err) && r.force:
		err = r.makeParents(from)
	default:
		return err
	}
	if err != nil {
		return err
	}
	return r.rename(item, from)
}

func (r *rollback) setAside(path string) error {
	if !r.force {
		return fmt.Errorf("later work is in the way at %q", path)
	}
	dir, name := paths.Split(path)
	aside := paths.Join(dir, fmt.Sprintf("%s.conflict-%.8s", name[:min(len(name), 200)], r.m.Token[2:]))
	for {
		if err := r.rename(path, aside); !errors.Is(err, fs.ErrExist) {
			return err
		}
		aside += "+"
	}
}

func (r *rollback) makeParents(path string) error {
	dir := paths.Parent(path)
	st, found, err := r.exists(dir)
	switch {
	case err != nil || found && st.Mode.IsDir():
		return err
	case found:
		err = r.setAside(dir)
	default:
		err = r.makeParents(dir)
	}
	if err == nil {
		_, err = r.ensureDir(dir)
	}
	return err
}
