package trash

import (
	"fmt"
	"slices"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// clearTheWay checks that each entry an undo puts back has a free place in a
// directory, and plans what it takes to make it so.
func (u *undoPlan) clearTheWay() error {
	puts := slices.DeleteFunc(slices.Clone(u.m.Changes), func(c *change) bool { return c.To == "" })
	// Outermost first, since what lies below a directory depends on how it arrives.
	slices.SortStableFunc(puts, func(a, b *change) int { return len(a.To) - len(b.To) })
	w := &way{undoPlan: u, ready: map[string]bool{}, claimed: map[paths.Text]*change{}, dropped: map[*change]bool{}}
	for _, c := range puts {
		if !c.Parent {
			if w.claimed[c.To] != nil {
				u.conflicts = append(u.conflicts, Conflict{string(c.To), "is wanted by two changes; undo the later one first, by its own token"})
			}
			w.claimed[c.To] = c
			u.layout.put[string(c.To)] = u.abs(c.source())
		}
	}
	for _, c := range puts {
		u.dirs.Trim()
		if err := w.clear(c); err != nil {
			return err
		}
	}
	u.m.Changes = slices.DeleteFunc(u.m.Changes, func(c *change) bool { return w.dropped[c] })
	return nil
}

const wouldBeReplaced = "exists, and would be replaced"

type way struct {
	*undoPlan
	ready   map[string]bool // directories known to be there when they are needed
	claimed map[paths.Text]*change
	dropped map[*change]bool
}

func (w *way) clear(c *change) error {
	to := string(c.To)
	if c.Parent && w.claimed[c.To] != nil {
		w.dropped[c] = true
		return nil
	}
	if err := w.provide(paths.Parent(to)); err != nil {
		return err
	}
	occupant, st, err := w.occupantOf(to)
	switch {
	case err != nil || occupant == "":
		return err
	case c.Parent && st.Mode.IsDir(): // any directory will do
		w.dropped[c] = true
		delete(w.layout.put, to)
		return nil
	case c.isDir() && st.Mode.IsDir():
		return w.giveWay(occupant, w.abs(c.source()))
	}
	return w.evict(occupant, wouldBeReplaced)
}

// occupantOf returns where the entry that would be in the way at path is now, or "".
func (w *way) occupantOf(path string) (string, fsys.Stat, error) {
	occupant := w.layout.occupant(path)
	if occupant == "" {
		return "", fsys.Stat{}, nil
	}
	st, found, err := w.exists(occupant)
	if !found {
		return "", st, err
	}
	// Where case is ignored, it may be an entry that leaves under another spelling.
	dir, name := paths.Split(occupant)
	if name, err = w.dirs.Spelling(dir, name); err != nil || w.layout.taken[paths.Join(dir, name)] {
		return "", st, err
	}
	return paths.Join(dir, name), st, nil
}

// provide makes sure that there will be a directory at dir.
func (w *way) provide(dir string) error {
	if _, put := w.layout.put[dir]; put || w.ready[dir] {
		return nil
	}
	w.ready[dir] = true
	if slices.Contains(w.m.Roots, paths.Text(dir)) {
		if _, err := w.dirs.Open(dir); err != nil {
			return fmt.Errorf("root %q is out of reach: %w", dir, err)
		}
		return nil
	}
	if err := w.provide(paths.Parent(dir)); err != nil {
		return err
	}
	occupant, st, err := w.occupantOf(dir)
	if err != nil || occupant != "" && st.Mode.IsDir() {
		return err
	}
	if occupant != "" {
		if err := w.evict(occupant, "exists, and is not the directory that was there"); err != nil {
			return err
		}
	}
	standIn, err := w.newStandIn(dir)
	if err == nil {
		w.add(standIn)
	}
	return err
}

// evict sends an entry that is in the way to the trash.
func (w *way) evict(path, reason string) error {
	if paths.Within(w.home, path) || slices.ContainsFunc(w.m.Changes, func(c *change) bool { return c.Restores != "" && paths.Within(w.abs(c.Restores), path) }) {
		w.conflicts = append(w.conflicts, Conflict{path, "clashes with another change; undo the later one first, by its own token"})
		return nil
	}
	if !w.replaces[path] && !w.force {
		w.conflict(path, reason)
		return nil
	}
	now, err := w.inspect(w.ctx, path, w.takenOutOf(path))
	w.add(&change{From: paths.Text(path), likeness: now})
	return err
}

func (w *way) takenOutOf(dir string) map[string]bool {
	if st, _, _ := w.exists(dir); !st.Mode.IsDir() {
		return nil
	}
	skip := map[string]bool{}
	for path := range w.layout.taken {
		if rel, ok := paths.Rel(dir, path); ok {
			skip[rel] = true
		}
	}
	return skip
}

// giveWay clears the directory at dir for a tree that returns there. If it is a
// stand-in, its entries move into the tree.
func (w *way) giveWay(dir, tree string) error {
	if standsIn, err := w.isStandIn(dir); err != nil {
		return err
	} else if !standsIn {
		return w.evict(dir, wouldBeReplaced)
	}
	d, err := w.dirs.Open(dir)
	if err != nil {
		return err
	}
	names, err := d.Names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if err := w.adoptEntry(paths.Join(dir, name), paths.Join(tree, name)); err != nil {
			return err
		}
	}
	return w.removeParent(dir, names)
}

func (w *way) adoptEntry(path, twin string) error {
	if w.layout.taken[path] {
		return nil
	}
	st, err := w.dirs.Stat(path)
	if err != nil {
		return err
	}
	twinStat, clashes, err := w.exists(twin)
	clashes = clashes && !w.layout.taken[twin]
	if c := w.claimed[paths.Text(path)]; c != nil { // another change puts something there
		twin = w.abs(c.source())
		twinStat, clashes, err = w.exists(twin)
	}
	switch {
	case err != nil:
		return err
	case !clashes:
		aside := &change{From: paths.Text(path), To: paths.Text(path), Aside: true, likeness: likenessOf(fsys.StateOf(st))}
		w.claimed[aside.To] = aside
		w.add(aside)
		return nil
	case st.Mode.IsDir() && twinStat.Mode.IsDir():
		return w.giveWay(path, twin)
	}
	return w.evict(path, wouldBeReplaced)
}
