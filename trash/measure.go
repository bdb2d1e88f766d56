package trash

import (
	"github.com/filegov/filegov/internal/disk/digest"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// glance describes a node without reading it or anything below it.
func (p *planner) glance(n *node) fileVersion {
	switch {
	case n.Data.saved != nil:
		return n.Data.saved.version()
	case n.Origin == "":
		return fileVersion{Type: fsys.TypeName(n.Mode)}
	}
	return versionOf(digest.StateOf(p.disk.stats[n.Origin]))
}

// measureOnDisk describes the entry at n's origin, without the paths in gone.
func (p *planner) measureOnDisk(n *node, gone map[string]bool, deep bool) (digest.State, error) {
	if !deep && n.Data.measured != nil && len(gone)+n.Data.measuredWithout == 0 {
		return *n.Data.measured, nil
	}
	p.dirs.Trim()
	d, name, err := p.dirs.Entry(n.Origin)
	if err != nil {
		return digest.State{}, err
	}
	state, err := digest.Of(p.ctx, d, name, digest.Options{Skip: gone, Deep: deep})
	if err == nil && !deep {
		n.Data.measured = &state
		n.Data.measuredWithout = len(gone)
	}
	return state, err
}

// A measurement describes a node and all that is below it in the virtual tree.
type measurement struct {
	// A directory that holds entries from elsewhere has no digest.
	fileVersion
	seal   string
	newest string // the file below it on the disk that changed last
}

func (p *planner) measure(n *node, deep bool) (measurement, error) {
	gone, arrivals := n.Differences()
	m := measurement{fileVersion: p.glance(n)}
	if n.Origin != "" {
		state, err := p.measureOnDisk(n, gone, deep)
		if err != nil {
			return m, err
		}
		m = measurement{fileVersion: versionOf(state), seal: state.Seal}
		m.Deep = deep
		if state.Newest != "" {
			m.newest = paths.Join(n.Origin, state.Newest)
		}
	}
	for _, a := range arrivals {
		inner := p.glance(a.Node)
		if inner.isDir() {
			below, err := p.measure(a.Node, false)
			if err != nil {
				return m, err
			}
			inner = below.fileVersion
		}
		m.Files += inner.Files
		m.Bytes += inner.Bytes
		m.Content = ""
	}
	return m, nil
}

// matches reports whether a measured node is still the version that job left.
func (p *planner) matches(now measurement, want fileVersion, job *manifest) bool {
	if !want.equals(now.fileVersion) {
		return false
	}
	if !want.isDir() || want.Content != "" && now.Content != "" || now.newest == "" {
		return true
	}
	// Without digests, only the totals were compared. This catches an edit that kept the size.
	st, found, _ := p.exists(now.newest)
	return found && st.Mtime <= job.marked
}

// isSame reports whether n is the very entry that a step moved, and unedited if it is a file.
func (p *planner) isSame(n *node, moved fileVersion) (bool, error) {
	now := p.glance(n)
	switch {
	case now.Type != moved.Type:
		return false, nil
	case moved.isDir() && n.Origin == "":
		return true, nil
	case moved.isDir() && now.Inode == moved.Inode:
		// A new directory may get the number of one that was removed, but not its birth time.
		return moved.Identity == "" || moved.Identity == now.Identity, nil
	case now.ModTime != moved.ModTime || !moved.isDir() && now.Bytes != moved.Bytes:
		return false, nil
	case now.Inode == moved.Inode || moved.isDir() || moved.Content == "":
		return true, nil
	}
	// Copies, and disks that number inodes by path, give the same file another inode.
	measured, err := p.measure(n, moved.Deep)
	return moved.equals(measured.fileVersion), err
}
