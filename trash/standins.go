package trash

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A stand-in is a directory that an undo makes because the real one is gone. It
// takes the real one's mode and owner, and gives way when that returns.
//
// The undo's manifest records it, but may be purged first. So a note of it is
// also left in the slot of each job that took the real directory away.
const standInNote = "stand-ins."

// A parentDir is a directory above something that a job took out of it.
type parentDir struct {
	In   int         `json:"in"` // its own parent's place in the list, or -1 if Name is a full path
	Name paths.Text  `json:"name"`
	Mode fs.FileMode `json:"mode"`
	UID  int         `json:"uid"`
	GID  int         `json:"gid"`
}

// noteParents records every directory between a root and an entry that leaves.
func (p *preparation) noteParents() error {
	places := map[string]int{"/": -1}
	for _, root := range p.m.Roots {
		places[string(root)] = -1
	}
	var note func(dir string) (int, error)
	note = func(dir string) (int, error) {
		if place, ok := places[dir]; ok {
			return place, nil
		}
		parent, name := paths.Split(dir)
		in, err := note(parent)
		if err != nil {
			return 0, err
		}
		p.dirs.Trim()
		st, found, err := p.exists(dir)
		if !found {
			return -1, err
		}
		if in < 0 {
			name = dir
		}
		places[dir] = len(p.m.Parents)
		p.m.Parents = append(p.m.Parents, parentDir{in, paths.Text(name), st.Mode, st.UID, st.GID})
		return places[dir], nil
	}
	for _, c := range slices.Concat(p.m.Changes, p.m.observedSteps()) {
		if c.From == "" {
			continue
		}
		if _, err := note(paths.Parent(string(c.From))); err != nil {
			return err
		}
	}
	return nil
}

// parentAt returns what the job recorded of the directory at path, or nil.
func (m *manifest) parentAt(path string) *parentDir {
	if m.parents == nil {
		m.parents = map[string]*parentDir{}
		full := make([]string, len(m.Parents))
		for i, dir := range m.Parents {
			full[i] = string(dir.Name)
			if dir.In >= 0 {
				full[i] = paths.Join(full[dir.In], full[i])
			}
			m.parents[full[i]] = &m.Parents[i]
		}
	}
	return m.parents[path]
}

// A dirModel says what a stand-in is to be like.
type dirModel struct {
	// like is where the real directory is, if the trash or a later move still has it.
	like string
	// recorded is what it was like when the entry left it. If neither is known, the stand-in is private.
	recorded *parentDir
	// takers are the origins that took the real one away.
	takers []Token
	// mode is the real one's, as far as that is known, but open to its owner:
	// something is about to be put in it.
	mode fs.FileMode
}

func (v *inversion) modelFor(path string) (*dirModel, error) {
	model := &dirModel{recorded: v.job.parentAt(path)}
	if first := v.jobs[v.Origin]; model.recorded == nil && first != nil {
		model.recorded = first.parentAt(path)
	}
	// This layer may have taken it away itself, if only part of it is undone.
	where := path
	if v.out.Partial {
		if v.leavers == nil {
			v.leavers = newLaterWork()
			v.leavers.add(v.layer, 1)
		}
		where = v.leavers.follow(path, 0).path
	}
	trail, err := v.follow(where, v.layer)
	if err != nil {
		return nil, err
	}
	model.takers = trail.origins
	if model.recorded != nil {
		model.mode = model.recorded.Mode
	}
	v.dirs.Trim()
	if like, err := v.dirs.Open(v.abs(paths.Text(trail.path))); err == nil {
		model.like = v.abs(paths.Text(trail.path))
		meta, err := like.Meta()
		if err != nil {
			return nil, err
		}
		model.mode = meta.Mode
	}
	model.mode = model.mode&modeBits | ownerBits
	return model, nil
}

// stageStandIn makes an empty directory that is as private as the real one, and has its owner.
func stageStandIn(n *node) stager {
	model := n.Data.made
	return func(p *preparation, _ *change, slot *fsys.Dir, name string) error {
		if err := cmp.Or(slot.SetHeritage(fsys.Heritage{}), slot.Mkdir(name, 0o700)); err != nil {
			return err
		}
		var meta fsys.Meta
		switch {
		case model.like != "": // which also has the ACL
			like, err := p.dirs.Open(model.like)
			if err != nil {
				return err
			}
			if meta, err = like.Meta(); err != nil {
				return err
			}
		case model.recorded != nil:
			meta.Stat = fsys.Stat{Mode: model.recorded.Mode, UID: model.recorded.UID, GID: model.recorded.GID}
		case n.Data.mode == nil:
			return nil
		default: // only its mode is known
			var err error
			if meta.Stat, err = slot.Stat(name); err != nil {
				return err
			}
		}
		dir, err := slot.OpenDir(name)
		if err != nil {
			return err
		}
		defer dir.Close()
		meta.Mode = fs.ModeDir | stagedMode(n)
		return cmp.Or(dir.SetMeta(meta), p.batch.AddDir(dir))
	}
}

// noteStandIns tells the origins that hold the real directories of this job's stand-ins.
func (p *preparation) noteStandIns() error {
	for origin, dirs := range p.m.standIns {
		p.dirs.Trim()
		slot, err := p.dirs.Open(p.slotOf(origin))
		if fsys.IsAbsent(err) {
			continue
		} else if err != nil {
			return err
		}
		name := standInNote + string(p.m.Token) + ".json"
		if written, err := slot.Has(name); err != nil {
			return err
		} else if written { // by a first attempt of this job
			continue
		}
		list, err := json.Marshal(dirs)
		if err != nil {
			return err
		}
		if err := cmp.Or(slot.WriteFile(name, list), slot.Sync()); err != nil {
			return err
		}
	}
	return nil
}

// standsIn reports whether the directory dir, at path, only holds the place of one that this layer took.
func (v *inversion) standsIn(dir *node, path string) (bool, error) {
	if dir.Data.standIn {
		return true, nil
	}
	if v.standIns == nil {
		v.standIns = map[string]bool{}
		v.addOwnStandIns()
		if err := v.addNotedStandIns(); err != nil {
			return false, err
		}
	}
	if v.standIns[path] {
		return true, nil
	}
	later, since, err := v.workAfter(v.layer)
	if err != nil {
		return false, err
	}
	return later.standIns[path] > since, nil
}

// addOwnStandIns adds the directories that partial undos of the same origin have put entries in.
func (v *inversion) addOwnStandIns() {
	for _, l := range v.families[v.Origin] {
		for _, c := range l.Steps {
			if l.isStandIn(c) {
				v.standIns[string(c.To)] = true
			}
			if !l.Partial {
				continue
			}
			for dir := range paths.Ancestors(string(c.To)) {
				v.standIns[dir] = true
			}
		}
	}
}

// addNotedStandIns reads the notes in the origin's slot. They are not signed,
// which is safe: giving way moves entries, and loses none.
func (v *inversion) addNotedStandIns() error {
	slot, err := v.dirs.Open(v.slotOf(v.Origin))
	if fsys.IsAbsent(err) {
		return nil
	} else if err != nil {
		return err
	}
	names, err := slot.Names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if !strings.HasPrefix(name, standInNote) {
			continue
		}
		list, err := slot.ReadFile(name)
		if err != nil {
			return err
		}
		var dirs []paths.Text
		_ = json.Unmarshal(list, &dirs) // if it is torn, its job never ran
		for _, dir := range dirs {
			v.standIns[string(dir)] = true
		}
	}
	return nil
}
