package trash

import (
	"fmt"
	"strings"

	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
)

// An itemIndex knows the items that are not where their manifests say.
type itemIndex struct {
	// returned holds what this plan has sent back to the trash, by the location
	// from which the reversed step had restored it.
	returned map[paths.Text]*node
	// inside lists those of the locations that lie within an item, by item.
	inside map[paths.Text][]paths.Text
	// expanded holds the nodes of items whose content is in the content store.
	expanded map[*change]*node
}

func newItemIndex() itemIndex {
	return itemIndex{returned: map[paths.Text]*node{}, inside: map[paths.Text][]paths.Text{}, expanded: map[*change]*node{}}
}

// itemOf returns the item that a location in the trash is, or lies within.
func itemOf(location paths.Text) paths.Text {
	text := string(location)
	slot := 0
	if i := strings.Index(text, "/"+own.LocalTrash+"/"); text[0] == '/' && i >= 0 {
		slot = i + len(own.LocalTrash) + 2
	}
	names := strings.SplitN(text[slot:], "/", 3) // the token, the item and the rest
	if len(names) < 3 {
		return location
	}
	return location[:len(text)-len(names[2])-1]
}

// locationOf returns how a manifest names a real path in the trash, or "" if it is elsewhere.
func (s *session) locationOf(path string) paths.Text {
	if rel, inside := paths.Rel(s.home, path); inside {
		return paths.Text(rel)
	}
	if strings.Contains(path, "/"+own.LocalTrash+"/") {
		return paths.Text(path)
	}
	return ""
}

func (p *planner) comesFromTrash(n *node) bool { return n.Origin == "" || p.locationOf(n.Origin) != "" }

// isKeptBy reports whether it was job that sent n to the trash, where it is until this plan runs.
func (p *planner) isKeptBy(n *node, job *manifest) bool {
	if n.Origin == "" {
		return n.Data.keeper == job
	}
	location := p.locationOf(n.Origin)
	return location != "" && strings.HasSuffix(paths.Parent(string(itemOf(location))), string(job.Token))
}

// discard sends n to the trash by a new step. If the reversed step had restored
// it, from is the location that it came from.
func (v *inversion) discard(n *node, step *change, from paths.Text) {
	v.detach(n, step)
	if from == "" {
		return
	}
	v.items.returned[from] = n
	if item := itemOf(from); item != from {
		v.items.inside[item] = append(v.items.inside[item], from)
	}
}

// item returns the node that a step of l left in the trash, or nil if it is missing.
func (p *planner) item(l *layer, c *change) (*node, error) {
	if n := p.items.returned[c.Item]; n != nil {
		return n, nil
	}
	if c.Stored != nil {
		return p.expand(l, c)
	}
	return p.tree.Find(p.abs(c.Item))
}

// takenParts returns the steps that have restored something from inside an item of l, by item.
func (h *history) takenParts(l *layer) map[paths.Text][]*change {
	if taken, ok := h.parts[l.Origin]; ok {
		return taken
	}
	taken := map[paths.Text][]*change{}
	for _, later := range h.families[l.Origin] {
		for _, c := range later.Steps {
			if c.Restores != "" && itemOf(c.Restores) != c.Restores {
				taken[itemOf(c.Restores)] = append(taken[itemOf(c.Restores)], c)
			}
		}
	}
	h.parts[l.Origin] = taken
	return taken
}

// fetchItems takes what the steps left in the trash out of it.
func (v *inversion) fetchItems() error {
	for _, i := range v.steps {
		c := v.Steps[i]
		if c.To != "" || v.skipped[i] {
			continue
		}
		n, err := v.item(v.layer, c)
		switch {
		case err != nil:
			return err
		case n == nil && !c.Parent && !v.isEcho(i):
			return fmt.Errorf("%w: the copy of %q is missing from %s", ErrUnreadable, c.From, paths.Parent(v.abs(c.Item)))
		case n != nil:
			if err := v.fetch(i, n); err != nil {
				return err
			}
		}
		v.done = append(v.done, i)
	}
	return nil
}

func (v *inversion) fetch(i int, n *node) error {
	c := v.Steps[i]
	v.noteSaved(n, string(c.From))
	now, intact, err := v.checkItem(v.layer, c, n)
	if err != nil {
		return err
	}
	if !intact && !v.isEcho(i) {
		v.share.Altered = append(v.share.Altered, string(c.From))
	}
	step := &change{Restores: c.Item, To: c.From, Parent: c.Parent, StandIn: c.StandIn, Echo: v.isEcho(i), fileVersion: now, replacesAny: c.Saved}
	if path, ok := v.redirected[i]; ok {
		step.To = paths.Text(path)
	}
	v.share.Snapshot = v.share.Snapshot || c.Saved
	v.restore(n, step)
	// Parts that echoes have sent back to this item come along.
	for _, location := range v.items.inside[c.Item] {
		part := v.items.returned[location]
		v.restore(part, &change{To: step.To + location[len(c.Item):], Echo: true, fileVersion: part.Data.step.fileVersion})
	}
	return nil
}

// restore queues the return of n from the trash by a new step.
func (v *inversion) restore(n *node, step *change) {
	if last := n.Data.step; last != nil && last.To == "" { // this plan sent it there
		step.restoresStep = last
	}
	v.puts = append(v.puts, &put{n, step})
}

// checkItem describes an item, and reports whether it is as its step left it.
func (p *planner) checkItem(l *layer, c *change, n *node) (now fileVersion, intact bool, err error) {
	if last := n.Data.step; last != nil && last.To == "" {
		return last.fileVersion, true, nil
	}
	if glance := p.glance(n); !c.isDir() && glance.Type == c.Type && glance.Bytes == c.Bytes && glance.ModTime == c.ModTime {
		now = c.fileVersion
		now.Inode = glance.Inode
		return now, true, nil
	}
	measured, err := p.measure(n, c.Deep && !c.isDir())
	if err != nil || n.Origin == "" || c.Parent {
		return measured.fileVersion, true, err
	}
	want := c.fileVersion
	if want.isDir() && want.Deep { // reading every byte again would cost more than it tells
		want.Content = ""
	}
	for _, part := range p.takenParts(l)[c.Item] {
		want.Content = ""
		want.Files -= part.Files
		want.Bytes -= part.Bytes
	}
	if gone, _ := n.Differences(); len(gone) > 0 { // this plan has taken parts as well
		return measured.fileVersion, true, nil
	}
	return measured.fileVersion, want.equals(measured.fileVersion), nil
}
