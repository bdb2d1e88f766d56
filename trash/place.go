package trash

import (
	"cmp"
	"io/fs"
	"slices"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A put is an entry that goes to its step's To.
type put struct {
	node *node
	step *change
}

const wouldBeReplaced = "exists, and would be replaced"

// putAll attaches the entries, outermost first, since what lies below a
// directory depends on how that arrives.
func (v *inversion) putAll() error {
	// Of two that want one path, a directory that only holds others yields.
	slices.SortStableFunc(v.puts, func(a, b *put) int {
		return cmp.Or(len(a.step.To)-len(b.step.To), rank(a.step)-rank(b.step))
	})
	var placed []*put
	for _, p := range v.puts {
		if err := v.ctx.Err(); err != nil {
			return err
		}
		ok, err := v.place(p)
		if err != nil {
			return err
		}
		if ok {
			placed = append(placed, p)
		}
	}
	return v.clearSideFiles(placed)
}

func rank(c *change) int {
	if c.Parent {
		return 1
	}
	return 0
}

func (v *inversion) place(p *put) (placed bool, err error) {
	to := string(p.step.To)
	parent, name := paths.Split(to)
	dir, err := v.provide(parent, p.step.Echo)
	if err != nil {
		return false, err
	}
	occupant, err := v.tree.Child(dir, name)
	if err != nil {
		return false, err
	}
	if occupant != nil && p.step.Parent && occupant.Mode.IsDir() { // any directory will do
		return false, nil
	}
	if p.step.From == "" {
		v.detach(p.node, p.step)
	}
	p.node.Data.standIn = p.node.Data.standIn || p.step.StandIn
	if occupant != nil {
		if err := v.makeWay(occupant, p.node, to, p.step); err != nil {
			return false, err
		}
	}
	return true, v.tree.AttachTo(dir, name, p.node)
}

// provide returns the directory at path, and makes stand-ins for those that are missing.
func (v *inversion) provide(path string, echo bool) (*node, error) {
	dir, err := v.tree.Find("/")
	end := 0
	for name := range strings.SplitSeq(path[1:], "/") {
		if name == "" || err != nil {
			break
		}
		end += 1 + len(name)
		var next *node
		next, err = v.tree.Child(dir, name)
		if err == nil && (next == nil || !next.Mode.IsDir()) {
			next, err = v.addStandIn(dir, next, path[:end], echo)
		}
		dir = next
	}
	return dir, err
}

func (v *inversion) addStandIn(parent, occupant *node, path string, echo bool) (*node, error) {
	step := &change{To: paths.Text(path), Parent: true, StandIn: true, Echo: echo}
	if occupant != nil {
		if err := v.evict(occupant, "exists, and is not the directory that was there", step); err != nil {
			return nil, err
		}
	}
	model, err := v.modelFor(path)
	if err != nil {
		return nil, err
	}
	dir := &node{Entry: confine.Entry{Mode: fs.ModeDir | model.mode}, Data: nodeData{made: model, standIn: true}}
	step.fileVersion = v.glance(dir)
	v.detach(dir, step)
	_, name := paths.Split(path)
	return dir, v.tree.AttachTo(parent, name, dir)
}

// makeWay removes occupant from path, where arriving is to go. If it is a
// stand-in for that directory, its entries move into the real one.
func (v *inversion) makeWay(occupant, arriving *node, path string, cause *change) error {
	standsIn := false
	if occupant.Mode.IsDir() && arriving.Mode.IsDir() && !v.hasPlaced(occupant) {
		var err error
		if standsIn, err = v.standsIn(occupant, path); err != nil {
			return err
		}
	}
	if !standsIn {
		return v.evict(occupant, wouldBeReplaced, cause)
	}
	entries, err := v.children(occupant)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		below := paths.Join(path, entry.Name)
		namesake, err := v.tree.Child(arriving, entry.Name)
		if err != nil {
			return err
		}
		if namesake != nil {
			err = v.makeWay(entry, namesake, below, cause)
		} else {
			step := v.leaving(entry, change{To: paths.Text(below), Aside: true, Echo: cause.Echo, fileVersion: v.glance(entry)})
			v.detach(entry, step)
			err = v.tree.AttachTo(arriving, entry.Name, entry)
		}
		if err != nil {
			return err
		}
	}
	v.discard(occupant, v.leaving(occupant, change{Parent: true, StandIn: true, Echo: cause.Echo, fileVersion: v.glance(occupant)}), "")
	return nil
}

// evict sends an entry that is in the way of cause to the trash.
func (v *inversion) evict(n *node, reason string, cause *change) error {
	path := v.pathBefore(n)
	if path == "" || v.hasPlaced(n) {
		v.clashes = append(v.clashes, Conflict{Path: v.tree.Path(n), Reason: "is wanted by two changes; undo the later one first, by its own token"})
		v.tree.Detach(n)
		return nil
	}
	now, err := v.measure(n, false)
	if err != nil {
		return err
	}
	if !cause.replacesAny {
		if err := v.override(n, path, reason, now.seal, cause.Echo); err != nil {
			return err
		}
	}
	v.discard(n, v.leaving(n, change{Echo: cause.Echo, fileVersion: now.fileVersion}), "")
	return nil
}

// hasPlaced reports whether this inversion has put n where it is, other than by stepping it aside.
func (v *inversion) hasPlaced(n *node) bool { return n.Data.layer == v.out && !n.Data.step.Aside }

// leaving returns the step by which n leaves its place. An entry has one step
// in a layer, so if it has stepped aside already, that step is changed.
func (v *inversion) leaving(n *node, step change) *change {
	step.From = paths.Text(v.pathBefore(n))
	if n.Data.layer != v.out || !n.Data.step.Aside {
		return &step
	}
	*n.Data.step = step
	return n.Data.step
}

// pathBefore returns where n was before this inversion, or "" if it was in the trash.
func (v *inversion) pathBefore(n *node) string {
	rel := ""
	for ; n.Data.layer != v.out; n = n.Parent() {
		if n.Parent() == nil {
			return "/" + rel
		}
		rel = paths.Join(n.Name, rel)
	}
	if n.Data.step.From == "" {
		return ""
	}
	return paths.Join(string(n.Data.step.From), rel)
}
