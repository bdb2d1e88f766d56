package trash

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
)

const (
	gitignore = ".gitignore"
	// slotList names a job's other slots before they are made, so that a crash
	// during staging leaves none behind unknown.
	slotList = "slots.json"
)

// volumeAbove returns the volume that an entry at path is or would be on. No
// tree that moves holds a mount, so the disk as it is now has the answer.
func (p *preparation) volumeAbove(path string) (fsys.Volume, error) {
	parent := paths.Parent(path)
	if volume, ok := p.volumes[parent]; ok {
		return volume, nil
	}
	d, err := p.dirs.Nearest(path)
	if err != nil {
		return fsys.Volume{}, err
	}
	st, err := d.Stat("")
	p.volumes[parent] = st.Volume
	return st.Volume, err
}

// slotFor returns the slot that a rename can reach from path.
func (p *preparation) slotFor(path string) (paths.Text, error) {
	volume, err := p.volumeAbove(path)
	if slot, ok := p.slots[volume]; ok || err != nil {
		return slot, err
	}
	top := ""
	for dir := range paths.Ancestors(path) {
		if !slices.ContainsFunc(p.m.Roots, func(root paths.Text) bool { return paths.Within(string(root), dir) }) {
			break
		}
		st, found, err := p.exists(dir)
		if err != nil {
			return "", err
		}
		if found && st.Mode.IsDir() && st.Volume == volume {
			top = dir
		}
	}
	if top == "" {
		return "", fmt.Errorf("there is no place for a trash above %q", path)
	}
	slot := paths.Text(paths.Join(paths.Join(top, own.LocalTrash), string(p.m.Token)))
	p.slots[volume] = slot
	p.m.Slots = append(p.m.Slots, slot)
	return slot, nil
}

func (p *preparation) makeSlots() error {
	if len(p.m.Slots) == 0 {
		return nil
	}
	list, err := json.Marshal(p.m.Slots)
	if err != nil {
		return err
	}
	scrap, err := p.dirs.Open(p.scrapSlot)
	if err != nil {
		return err
	}
	if err := scrap.WriteFile(slotList, list); err != nil {
		return err
	}
	for _, slot := range p.m.Slots {
		local, err := p.ensureDir(paths.Parent(string(slot)))
		if err != nil {
			return err
		}
		if ignored, err := local.Has(gitignore); err != nil {
			return err
		} else if !ignored {
			if err := local.WriteFile(gitignore, []byte("*\n")); err != nil {
				return fmt.Errorf("cannot make a trash: %w", err)
			}
		}
		if _, err := p.ensureDir(string(slot)); err != nil {
			return err
		}
	}
	return nil
}

// tidy removes a finished job's slots on other mounts if they are empty, so
// that a plan of moves leaves nothing in the root. Purge does what it cannot.
func (s *session) tidy(m *manifest) {
	for _, slot := range m.Slots {
		if local, name, err := s.dirs.Entry(string(slot)); err == nil && local.RemoveDir(name) == nil {
			s.tidyLocalTrash(local)
		}
	}
}

func (s *session) tidyLocalTrash(local *fsys.Dir) {
	names, err := local.Names()
	if err != nil || slices.ContainsFunc(names, func(name string) bool { return name != gitignore }) {
		return
	}
	if top, name, err := s.dirs.Entry(local.Path()); err == nil && local.RemoveAll(context.Background(), gitignore, nil) == nil {
		_ = top.RemoveDir(name)
	}
}

// checkIsSlot keeps a list of slots from naming anything else to be unlinked.
func checkIsSlot(slot paths.Text, token Token) error {
	if !strings.HasSuffix(string(slot), "/"+own.LocalTrash+"/"+string(token)) {
		return fmt.Errorf("%w: %q is not a slot of %s", ErrUnreadable, slot, token)
	}
	return nil
}

// removeSlots unlinks a job's slots on other mounts.
func (s *session) removeSlots(ctx context.Context, token Token, slots []paths.Text, meter fsys.Meter) error {
	for _, slot := range slots {
		if err := checkIsSlot(slot, token); err != nil {
			return err
		}
		local, name, err := s.dirs.Entry(string(slot))
		if fsys.IsAbsent(err) {
			continue
		} else if err != nil {
			return err
		}
		if err := local.RemoveAll(ctx, name, meter); err != nil {
			return err
		}
		s.tidyLocalTrash(local)
		s.dirs.Close()
	}
	return nil
}
