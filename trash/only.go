package trash

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

// narrow returns the refs that undoing paths takes. A path inside a deleted or
// moved tree matches no ref; the part of the tree is planned here.
func (u *undoPlan) narrow(all []ref, wanted []string) ([]ref, error) {
	all = slices.DeleteFunc(slices.Clone(all), func(r ref) bool { return r.index == wholeJob })
	chosen := map[ref]bool{}
	named := map[string]bool{}
	for _, path := range wanted {
		named[path] = true
	}
	for _, path := range slices.Sorted(maps.Keys(named)) {
		if depthAmong(named, path) > 0 {
			continue
		}
		matched := false
		for _, r := range all {
			if c := r.change(); within(path, c.From) || within(path, c.To) {
				chosen[r], matched = true, matched || !c.incidental()
			}
		}
		found, err := u.planPart(all, path)
		if err == nil && !found && !matched {
			if was := nameBeforeMove(all, path); was != "" {
				found, err = u.planPart(all, was)
			}
		}
		if err != nil {
			return nil, err
		}
		if !found && !matched && u.family.lastUndo(u.m.Undoes, path) == nil {
			return nil, fmt.Errorf("%q was %w", path, ErrUntouched)
		}
	}
	for more := true; more; {
		more = u.addDependents(all, chosen)
	}
	planned := map[string]ref{}
	slices.SortFunc(u.parts, func(a, b treePart) int { return cmp.Compare(a.To, b.To) })
	for _, part := range u.parts {
		// One entry can be named twice: as it was before a move, and as it is now.
		if !chosen[part.tree] && !part.liesIn(planned) { // else it comes back with the whole
			planned[string(part.To)] = part.tree
			u.reverses(part.tree.job)
			u.replaces[string(part.To)] = part.tree.change().Saved
			u.add(part.change)
		}
	}
	for _, r := range all { // parents go too, if that empties them
		if c := r.change(); c.Parent && slices.ContainsFunc(wanted, func(path string) bool { return c.To != "" && paths.Within(string(c.To), path) }) {
			u.spare = append(u.spare, r)
		}
	}
	return slices.DeleteFunc(all, func(r ref) bool { return !chosen[r] }), nil
}

func within(dir string, path paths.Text) bool { return path != "" && paths.Within(dir, string(path)) }

// addDependents chooses the changes without which the chosen ones and the
// planned parts cannot be undone, and reports whether there were any.
func (u *undoPlan) addDependents(all []ref, chosen map[ref]bool) (added bool) {
	// Entries go back from the paths in leaving to those in wanted.
	leaving, wanted, above := map[string]bool{}, map[string]bool{}, map[string]bool{}
	goesBack := func(from, to paths.Text) {
		leaving[string(from)], wanted[string(to)] = true, true
		for dir := range paths.Ancestors(string(to)) {
			above[dir] = true
		}
	}
	for _, part := range u.parts {
		goesBack(part.From, part.To)
	}
	for r := range chosen {
		c := r.change()
		goesBack(c.To, c.From)
		if c.CopyOf != nil && !chosen[ref{r.job, *c.CopyOf}] {
			chosen[ref{r.job, *c.CopyOf}], added = true, true
		}
	}
	delete(leaving, "")
	delete(wanted, "")
	for _, r := range all {
		c := r.change()
		switch to := string(c.To); {
		case chosen[r]:
		case wanted[to] || above[to] && !c.incidental(), // it is in the way
			to == "" && leaving[string(c.From)], // what leaves had replaced it
			depthAmong(leaving, to) > 0,         // it lies in a tree that leaves
			c.CopyOf != nil && chosen[ref{r.job, *c.CopyOf}]:
			chosen[r], added = true, true
		}
	}
	return added
}

// nameBeforeMove returns the path that an entry inside a moved tree had before, or "".
func nameBeforeMove(all []ref, path string) (was string) {
	innermost := 0
	for _, r := range all {
		c, to := r.change(), string(r.movedTo())
		if rel, inside := paths.Rel(to, path); inside && c.From != "" && c.isDir() && !c.incidental() && len(to) > innermost {
			was, innermost = paths.Join(string(c.From), rel), len(to)
		}
	}
	return was
}

// movedTo returns where a change's entry went, also if that was as a copy to another mount.
func (r ref) movedTo() paths.Text {
	if c := r.change(); c.To != "" || !c.isDir() {
		return c.To
	}
	for _, c := range r.job.Changes {
		if c.CopyOf != nil && *c.CopyOf == r.index {
			return c.To
		}
	}
	return ""
}

// A treePart brings back one path from inside a tree that a job deleted or moved.
type treePart struct {
	*change
	tree ref
}

// liesIn reports whether one of parts, given as paths to their trees, brings p along.
func (p treePart) liesIn(parts map[string]ref) bool {
	inside := parts[string(p.To)] == p.tree
	for dir := range paths.Ancestors(string(p.To)) {
		inside = inside || parts[dir] == p.tree
	}
	return inside
}

// planPart plans the return of path from inside the innermost tree that held it.
func (u *undoPlan) planPart(all []ref, path string) (found bool, err error) {
	var tree ref
	for _, r := range all {
		c := r.change()
		if c.incidental() {
			continue
		} else if string(c.From) == path {
			return false, nil
		}
		if c.isDir() && c.From != "" && paths.Within(string(c.From), path) && (tree.job == nil || len(c.From) > len(tree.change().From)) {
			tree = r
		}
	}
	if tree.job == nil {
		return false, nil
	}
	c := tree.change()
	rel, _ := paths.Rel(string(c.From), path)
	part := &change{To: paths.Text(path)}
	if to := tree.movedTo(); to != "" {
		part.From = to + "/" + paths.Text(rel)
	} else {
		part.Restores = c.Item + "/" + paths.Text(rel)
	}
	source := u.abs(part.source())
	if _, found, err = u.exists(source); !found || slices.ContainsFunc(all, func(r ref) bool { return string(r.change().To) == source }) {
		return false, err
	}
	if part.likeness, err = u.inspect(u.ctx, source, nil); err != nil {
		return false, err
	}
	u.parts = append(u.parts, treePart{part, tree})
	return true, nil
}
