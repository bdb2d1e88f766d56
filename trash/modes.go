package trash

import (
	"io/fs"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

const modeBits = fs.ModePerm | fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky

// A modeChange is the one thing that a job does other than by renaming.
type modeChange struct {
	Path paths.Text  `json:"path,omitempty"`
	Old  fs.FileMode `json:"old"`
	New  fs.FileMode `json:"new"`
	// Early marks a directory that must become writable before anything moves.
	// Its Path is from before the job, and any other's from after it.
	Early bool `json:"early,omitempty"`
}

// findModes finds the entries whose modes the steps changed, before any of them moves.
func (v *inversion) findModes() error {
	for _, i := range v.steps {
		c := v.Steps[i]
		if c.Chmod == nil {
			continue
		}
		t := &take{path: string(c.To), step: c, index: i, echo: v.isEcho(i)}
		var err error
		if t.node, err = v.tree.Find(t.path); err != nil {
			return err
		}
		if t.node == nil || fsys.TypeName(t.node.Mode) != c.Type {
			v.leave(t, "is no longer there, so its mode cannot go back", "")
			continue
		}
		// Say a run creates a file with mode 640 and then gives it 700. Its undo records
		// a step back to 640, but trashes the file as it is, with 700. So the redo must
		// take the file to have the recorded mode, and not the one in the trash.
		if t.node.Data.mode == nil && v.isKeptBy(t.node, v.job) {
			v.setMode(t.node, c.Chmod.New)
		}
		if !hasEitherMode(t.node, c.Chmod) && !t.echo {
			v.overridden = append(v.overridden, override{Conflict{Path: t.path, Reason: "has been given another mode since", Seal: modeOf(t.node).String()}, v.share, nil})
		}
		v.modes = append(v.modes, t)
	}
	return nil
}

// hasEitherMode reports whether n's mode is the one from before c, or from after it.
func hasEitherMode(n *node, c *modeChange) bool {
	now := modeOf(n)
	if n.Data.made != nil && now == c.New|ownerBits { // the undo itself has opened it
		return true
	}
	return now == c.New || now == c.Old
}

func modeOf(n *node) fs.FileMode {
	if n.Data.mode != nil {
		return *n.Data.mode
	}
	return n.Mode & modeBits
}

// resetModes gives those entries their old modes, wherever they are now.
func (v *inversion) resetModes() error {
	for _, t := range v.modes {
		v.done = append(v.done, t.index)
		path := paths.Text(v.tree.Path(t.node))
		old := t.step.Chmod.Old
		if path == "" || modeOf(t.node) == old {
			continue
		}
		v.out.Steps = append(v.out.Steps, &change{From: path, To: path, Chmod: &modeChange{Old: modeOf(t.node), New: old}, Echo: t.echo, fileVersion: v.glance(t.node)})
		v.setMode(t.node, old)
	}
	return nil
}

func (p *planner) setMode(n *node, mode fs.FileMode) {
	if n.Data.mode == nil {
		p.chmodded = append(p.chmodded, n)
	}
	n.Data.mode = &mode
}

// ownerBits are what it takes to rename a directory, or an entry in it.
const ownerBits fs.FileMode = 0o700

// unlockAround notes the read-only directories that would keep n from moving.
// A script can leave or delete those, as Go's module cache does, and its undo
// must not fail on them. Other requests never got past one, so there it is
// somebody's later wish, and is respected.
func (p *planner) unlockAround(n *node) {
	if first := p.jobs[n.Data.layer.Origin]; first == nil || len(first.Observed) == 0 {
		return
	}
	for _, dir := range []*node{n, n.Home(), n.Parent()} {
		if dir == nil || !dir.Mode.IsDir() || dir.Data.made != nil || dir.Data.unlocked || dir.Mode&modeOf(dir)&ownerBits == ownerBits {
			continue
		}
		dir.Data.unlocked = true
		if dir.Data.mode == nil {
			p.chmodded = append(p.chmodded, dir)
		}
	}
}

// stagedMode returns the mode that a saved version or a stand-in is made with.
func stagedMode(n *node) fs.FileMode {
	if n.Data.unlocked || n.Data.made != nil {
		return modeOf(n) | ownerBits
	}
	return modeOf(n)
}

// listModes lists the changes of mode before anything moves, and those after.
func (p *planner) listModes() {
	for _, n := range p.chmodded {
		now := n.Mode & modeBits
		wanted := modeOf(n)
		switch {
		case n.Origin == "":
			now = stagedMode(n)
		case n.Mode.IsDir() && now&ownerBits != ownerBits && (n.Data.unlocked || wanted&ownerBits == ownerBits):
			p.m.Modes = append(p.m.Modes, modeChange{Path: paths.Text(n.Origin), Old: now, New: wanted | ownerBits, Early: true})
			now = wanted | ownerBits
		}
		if path := p.tree.Path(n); path != "" && now != wanted {
			p.m.Modes = append(p.m.Modes, modeChange{Path: paths.Text(path), Old: now, New: wanted})
		}
	}
}

// setModes makes the job's early changes of mode, or its others.
func (s *session) setModes(m *manifest, early bool) error {
	for _, c := range m.Modes {
		if c.Early != early {
			continue
		}
		if changed, err := s.chmod(string(c.Path), c.Old, c.New); err != nil {
			return err
		} else if !changed {
			return changedError(c.Path)
		}
	}
	return nil
}

// unsetModes reverses as much of setModes as has happened.
func (s *session) unsetModes(m *manifest, early bool) error {
	for _, c := range m.Modes {
		if c.Early != early {
			continue
		}
		if _, err := s.chmod(string(c.Path), c.New, c.Old); err != nil {
			return err
		}
	}
	return nil
}

// chmod durably changes the mode at path, if it is from.
func (s *session) chmod(path string, from, to fs.FileMode) (changed bool, err error) {
	s.dirs.Trim()
	st, found, err := s.exists(path)
	if !found || fsys.IsLink(st.Mode) || st.Mode&modeBits != from {
		return false, err
	}
	d, name, err := s.dirs.Entry(path)
	if err != nil {
		return false, err
	}
	return true, d.Chmod(name, to)
}
