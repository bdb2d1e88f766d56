package trash

import (
	"fmt"
	"slices"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// reverseAll plans the opposite of each change.
func (u *undoPlan) reverseAll(refs []ref) error {
	placed := layout{taken: map[string]bool{}}
	trees := map[string]bool{}
	var parents []ref
	for _, r := range refs {
		u.reverses(r.job, r.index)
		if r.index == wholeJob || r.change().To == "" {
			continue
		}
		c := r.change()
		placed.taken[string(c.To)] = true
		if c.isDir() && !c.incidental() {
			trees[string(c.To)] = true
		}
	}
	below := placed.takenBelow()

	movedBack := map[*change]bool{} // originals that an edited copy stands in for
	for _, r := range refs {
		u.dirs.Trim()
		var err error
		switch {
		case r.index == wholeJob || r.change().To == "":
		case r.change().Parent:
			parents = append(parents, r)
		case r.change().Aside && depthAmong(trees, string(r.change().To)) == 0:
			// It only stepped aside, and no tree is about to carry it off.
		case r.change().From != "":
			err = u.moveBack(r.change(), r.change().From)
		default:
			err = u.withdraw(r, below[string(r.change().To)], movedBack)
		}
		if err != nil {
			return err
		}
	}
	if err := u.removeParents(parents); err != nil {
		return err
	}
	for _, r := range refs {
		if r.index != wholeJob && r.change().To == "" && !movedBack[r.change()] {
			if err := u.restore(r.change()); err != nil {
				return err
			}
		}
	}
	return nil
}

// moveBack returns whatever is now at c.To, edited or not, to where it came from.
func (u *undoPlan) moveBack(c *change, origin paths.Text) error {
	path := string(c.To)
	st, found, err := u.exists(path)
	switch {
	case err != nil || u.layout.taken[path]:
	case !found && c.Aside:
	case !found:
		u.conflict(path, "is no longer there, so it cannot move back")
		u.gone = append(u.gone, path)
	case st.Mode.IsDir() != c.isDir():
		u.conflict(path, "is no longer the "+c.Type+" that was moved there")
		u.gone = append(u.gone, path)
	default:
		if st.Inode != c.Inode && !c.Aside {
			u.suspects = append(u.suspects, path)
		}
		now := likenessOf(fsys.StateOf(st))
		if c.isDir() {
			now.Files, now.Bytes = c.Files, c.Bytes // for show; a walk would cost what a rename saves
		}
		u.add(&change{From: c.To, To: origin, Aside: c.Aside, likeness: now})
	}
	return err
}

// withdraw sends what a job created or restored to the trash.
func (u *undoPlan) withdraw(r ref, skip map[string]bool, movedBack map[*change]bool) error {
	c := r.change()
	path := string(c.To)
	if _, found, err := u.exists(path); !found || u.layout.taken[path] {
		return err
	}
	now, err := u.inspectAs(u.ctx, c.likeness, path, skip)
	switch {
	case err != nil:
		return err
	case c.equals(now):
	case c.CopyOf != nil:
		original := r.job.Changes[*c.CopyOf]
		movedBack[original] = true
		return u.moveBack(c, original.From)
	default:
		u.conflict(path, "has been changed since")
	}
	u.add(&change{From: c.To, likeness: now})
	return nil
}

// removeParents removes the directories that a job made and the undo leaves empty.
func (u *undoPlan) removeParents(parents []ref) error {
	parents = append(parents, u.spare...)
	slices.SortFunc(parents, func(a, b ref) int { return len(b.change().To) - len(a.change().To) })
	for _, r := range parents {
		u.dirs.Trim()
		path := string(r.change().To)
		d, err := u.dirs.Open(path)
		if fsys.IsAbsent(err) || u.layout.taken[path] {
			continue
		} else if err != nil {
			return err
		}
		names, err := d.Names()
		if err != nil {
			return err
		}
		if slices.ContainsFunc(names, func(name string) bool { return !u.layout.taken[paths.Join(path, name)] }) {
			continue
		}
		if err := u.removeParent(path, names); err != nil {
			return err
		}
		if slices.Contains(u.spare, r) {
			u.reverses(r.job, r.index)
		}
	}
	return nil
}

// removeParent plans the removal of a directory all of whose entries are taken.
func (u *undoPlan) removeParent(path string, entries []string) error {
	skip := make(map[string]bool, len(entries))
	for _, name := range entries {
		skip[name] = true
	}
	empty, err := u.inspect(u.ctx, path, skip)
	u.add(&change{From: paths.Text(path), Parent: true, likeness: empty})
	return err
}

// restore brings back what a job left in the trash.
func (u *undoPlan) restore(c *change) error {
	u.dirs.Trim()
	item := u.abs(c.Item)
	st, found, err := u.exists(item)
	if err != nil || !found && c.Parent {
		return err
	} else if !found {
		return fmt.Errorf("%w: the copy of %q is missing from %s", ErrUnreadable, c.From, paths.Parent(item))
	}
	// What was recorded saves a walk, unless the item may have changed in the trash.
	now := c.likeness
	if !now.resembles(st) || now.isDir() && u.family.hasParts() {
		if now, err = u.inspect(u.ctx, item, nil); err != nil {
			return err
		}
	}
	now.Inode = st.Inode
	u.replaces[string(c.From)] = c.Saved
	if _, taken := u.layout.put[string(c.From)]; !taken || !c.Parent {
		u.add(&change{Restores: c.Item, To: c.From, Parent: c.Parent, likeness: now})
	}
	return nil
}
