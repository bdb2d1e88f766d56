package trash

import (
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

// chooseEmptiedTrees chooses each deleted tree that holds nothing but the parts
// that are asked for. If "data" held only "d", then to bring back "data/d" is to
// undo the delete: the real directory returns, and nothing stays in effect.
func (w *narrowing) chooseEmptiedTrees() error {
	byTree := map[int][]treePart{}
	for _, part := range w.parts {
		// A snapshot replaces whatever is there, so it never takes more than was named.
		if part.from == "" && !w.chosen[part.tree] && !w.Steps[part.tree].Saved {
			byTree[part.tree] = append(byTree[part.tree], part)
		}
	}
	for i, parts := range byTree {
		emptied, err := w.isEmptiedBy(w.Steps[i], parts)
		if err != nil {
			return err
		}
		if emptied {
			w.choose(i)
		}
	}
	return nil
}

func (w *narrowing) isEmptiedBy(tree *change, parts []treePart) (bool, error) {
	if _, replaced := w.byTo[string(tree.From)]; replaced {
		return false, nil
	}
	var asked, back paths.Set
	files := 0
	for _, part := range w.takenParts(w.layer)[tree.Item] {
		back.Add(string(part.To))
		files += part.Files
	}
	for _, path := range w.only {
		// A path that the tree never held is to be refused, and must not seem to come back with it.
		if paths.Within(string(tree.From), path) && !w.found[path] && !back.Overlaps(path) {
			return false, nil
		}
	}
	for _, part := range parts {
		now, err := w.measure(part.node, false)
		if err != nil || w.lost[part.node.Data.saved] {
			return false, err
		}
		asked.Add(part.to)
		files += now.Files
	}
	if files < tree.Files { // which saves listing a large tree for one file
		return false, nil
	}
	top, err := w.item(w.layer, tree)
	if err != nil {
		return false, err
	}
	return w.holdsOnly(top, string(tree.From), &asked, &back)
}

// holdsOnly reports whether n, which was at path, would bring back no more than
// what is asked for, and would find its way clear.
func (w *narrowing) holdsOnly(n *node, path string, asked, back *paths.Set) (bool, error) {
	if asked.Covers(path) {
		return true, nil
	}
	occupant, err := w.tree.Find(path)
	if err != nil {
		return false, err
	}
	needed := occupant == nil && asked.HasBelow(path)
	hasStandIn := occupant != nil && occupant.Mode.IsDir() && back.HasBelow(path)
	if !needed && !hasStandIn {
		return false, nil
	}
	entries, err := w.children(n)
	if err != nil {
		return false, err
	}
	for _, entry := range entries {
		if only, err := w.holdsOnly(entry, paths.Join(path, entry.Name), asked, back); !only {
			return false, err
		}
	}
	return true, nil
}

// partsTakenFrom returns the steps that have taken something back out of a tree
// that l deleted or moved, by the path that the tree had. One that was redone
// counts too, since the redo stands as a step of its own.
func (h *history) partsTakenFrom(l *layer) map[string][]*change {
	var parts []*change
	for _, later := range h.families[l.Origin] {
		if !slices.ContainsFunc(later.Reverses, func(r reversal) bool { return r.layerID == l.id() }) {
			continue
		}
		for _, c := range later.Steps {
			// Older manifests have no mark for a part.
			if !c.Echo && (c.Part || c.Restores != "" && itemOf(c.Restores) != c.Restores) {
				parts = append(parts, c)
			}
		}
	}
	if len(parts) == 0 {
		return nil
	}
	trees := map[string]bool{}
	for _, c := range l.Steps {
		if c.isDir() && !c.incidental() && c.Chmod == nil {
			trees[string(c.From)] = true
		}
	}
	taken := map[string][]*change{}
	for _, part := range parts {
		for dir := range paths.Ancestors(string(part.To)) {
			if trees[dir] {
				taken[dir] = append(taken[dir], part)
				break
			}
		}
	}
	return taken
}
