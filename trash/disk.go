package trash

import (
	"io/fs"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A disk lets the tree read real directories, and remembers what it saw.
type disk struct {
	dirs  *fsys.Dirs
	stats map[string]fsys.Stat
}

func (d *disk) Lookup(dir, name string) (confine.Entry, error) {
	d.dirs.Trim()
	st, err := d.dirs.Stat(paths.Join(dir, name))
	if fsys.IsAbsent(err) {
		return confine.Entry{}, fs.ErrNotExist
	} else if err != nil {
		return confine.Entry{}, err
	}
	if name, err = d.dirs.Spelling(dir, name); err != nil {
		return confine.Entry{}, err
	}
	d.stats[paths.Join(dir, name)] = st
	return confine.Entry{Name: name, Mode: st.Mode, Size: st.Size}, nil
}

func (d *disk) Folds(dir string) (bool, error) {
	d.dirs.Trim()
	return d.dirs.Folds(dir)
}

func (*disk) LookAlike(string, string) string { return "" }

// children returns all that a directory of the virtual tree holds.
func (p *planner) children(dir *node) ([]*node, error) {
	if dir.Origin != "" && !dir.Data.listed {
		p.dirs.Trim()
		d, err := p.dirs.Open(dir.Origin)
		if err != nil {
			return nil, err
		}
		names, err := d.Names()
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			if _, err := p.tree.Child(dir, name); err != nil {
				return nil, err
			}
		}
		dir.Data.listed = true
	}
	return dir.Known(), nil
}
