package trash

import (
	"errors"
	"io/fs"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A rename sets the mtime of both directories. Rollback and undo put it back.

// A dirTime is the mtime that a directory had before the job changed its entries.
type dirTime struct {
	Path    paths.Text `json:"path"`
	Inode   uint64     `json:"inode"`
	ModTime int64      `json:"mtime_ns"`
}

// noteDirTimes records the mtime of each directory that the job will change.
func (p *preparation) noteDirTimes() error {
	var dirs []string
	listed := map[string]bool{"": true}
	add := func(dir string) {
		if !listed[dir] {
			listed[dir] = true
			dirs = append(dirs, dir)
		}
	}
	for _, c := range p.m.Changes {
		if c.From != "" && !c.Saved {
			add(paths.Parent(string(c.From)))
		}
		if c.To != "" {
			add(p.layout.before(paths.Parent(string(c.To))))
		}
	}
	for _, d := range p.m.resetTimes {
		add(p.layout.before(string(d.Path)))
	}
	for _, dir := range dirs {
		p.dirs.Trim()
		st, found, err := p.exists(dir)
		if err != nil {
			return err
		} else if !found {
			return changedError(dir)
		}
		p.m.Dirs = append(p.m.Dirs, dirTime{paths.Text(dir), st.Inode, st.Mtime})
	}
	return nil
}

// resetDirTimes gives directories the mtimes that they had before a job, once
// all of that is undone, unless someone has changed them since.
func (v *inversion) resetDirTimes() error {
	if v.out.Partial || !v.inEffect && v.echoes == nil {
		v.incomplete[v.job] = true
	}
	v.played[v.job]++
	if v.incomplete[v.job] || v.played[v.job] < len(v.job.layers()) {
		return nil
	}
	for _, d := range v.job.Dirs {
		n, err := v.tree.Find(string(d.Path))
		if err != nil {
			return err
		}
		if n == nil || n.Origin == "" || v.disk.stats[n.Origin].Inode != d.Inode {
			continue
		}
		now := v.disk.stats[n.Origin].Mtime
		if n.Data.modTime != nil {
			now = *n.Data.modTime
		}
		n.Data.modTime = nil
		if now <= v.job.marked {
			n.Data.modTime = &d.ModTime
			v.timed[n] = true
		}
	}
	return nil
}

func (p *planner) listDirTimes() {
	for n := range p.timed {
		if path := p.tree.Path(n); path != "" && n.Data.modTime != nil && p.locationOf(path) == "" {
			p.m.resetTimes = append(p.m.resetTimes, dirTime{Path: paths.Text(path), ModTime: *n.Data.modTime})
		}
	}
}

func (s *session) setDirTimes(dirs []dirTime) error {
	for _, d := range dirs {
		s.dirs.Trim()
		parent, name, err := s.dirs.Entry(string(d.Path))
		if err == nil {
			err = parent.SetModTime(name, d.ModTime)
		}
		if err == nil {
			err = s.syncDir(string(d.Path))
		}
		// Only a directory's owner may set its times.
		if err != nil && !fsys.IsAbsent(err) && !errors.Is(err, fs.ErrPermission) {
			return err
		}
	}
	return nil
}
