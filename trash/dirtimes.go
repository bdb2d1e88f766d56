package trash

import (
	"errors"
	"io/fs"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A rename sets the mtime of both directories. Rollback and undo put it back.

func (p *preparation) noteDirTimes() error {
	noted := map[string]bool{"": true}
	for _, c := range p.m.Changes {
		var dirs [2]string
		if c.From != "" && !c.Saved {
			dirs[0] = paths.Parent(string(c.From))
		}
		if c.To != "" {
			dirs[1] = p.layout.before(paths.Parent(string(c.To)))
		}
		for _, dir := range dirs {
			if noted[dir] {
				continue
			}
			noted[dir] = true
			p.dirs.Trim()
			st, found, err := p.exists(dir)
			if err != nil {
				return err
			} else if !found {
				return changedError(dir)
			}
			p.m.Dirs = append(p.m.Dirs, dirTime{paths.Text(dir), st.Inode, st.Mtime})
		}
	}
	return nil
}

// untouchedSince returns the earlier job's directories that nobody has changed
// between that job and its undo.
func untouchedSince(earlier, undo *manifest) (dirs []dirTime) {
	untouched := map[uint64]bool{}
	for _, d := range undo.Dirs {
		untouched[d.Inode] = d.ModTime <= earlier.marked
	}
	for _, d := range earlier.Dirs {
		if untouched[d.Inode] {
			dirs = append(dirs, d)
		}
	}
	return dirs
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
