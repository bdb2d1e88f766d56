package trash

import (
	"io"
	"strings"
	"time"

	"github.com/filegov/filegov/internal/disk/paths"
)

// SQLite keeps a database's latest changes in files beside it, and applies them
// to whatever file has the database's name. So an undo never leaves the side
// files of one database beside another.
var sideSuffixes = []string{"-wal", "-shm", "-journal"}

const sqliteHeader = "SQLite format 3\x00"

func withSideFiles(names []string) []string {
	var all []string
	for _, name := range names {
		all = append(all, name)
		for _, suffix := range sideSuffixes {
			all = append(all, name+suffix)
		}
	}
	return all
}

// sideFiles returns the side files of the file main, were it at path.
func (p *planner) sideFiles(main *node, path string) (map[string]*node, error) {
	if !main.Mode.IsRegular() {
		return nil, nil
	}
	parent, name := paths.Split(path)
	dir, err := p.tree.Find(parent)
	if dir == nil || len(name) > 240 {
		return nil, err
	}
	var found map[string]*node
	for _, suffix := range sideSuffixes {
		n, err := p.tree.Child(dir, name+suffix)
		if err != nil {
			return nil, err
		}
		// "work-journal" is no side file of "work", unless that is a database.
		if n == nil || !n.Mode.IsRegular() || suffix == "-journal" && !strings.Contains(name, ".") && !p.isDatabase(main) {
			continue
		}
		if found == nil {
			found = map[string]*node{}
		}
		found[suffix] = n
	}
	return found, nil
}

func (p *planner) isDatabase(n *node) bool {
	path := n.Origin
	if n.Data.saved != nil {
		path = p.contentPath(n.Data.saved)
	}
	p.dirs.Trim()
	d, name, err := p.dirs.Entry(path)
	if err != nil {
		return false
	}
	f, _, err := d.Open(name)
	if err != nil {
		return false
	}
	defer f.Close()
	head := make([]byte, len(sqliteHeader))
	_, err = io.ReadFull(f, head)
	return err == nil && string(head) == sqliteHeader
}

// isLater reports whether an entry on the disk was written after the job being undone.
func (v *inversion) isLater(n *node) bool {
	written := v.disk.stats[n.Origin].Mtime
	if written%int64(time.Second) == 0 { // such a disk rounds its times down, FAT by up to two seconds
		written += int64(2 * time.Second)
	}
	return !v.comesFromTrash(n) && written >= v.job.marked
}

// addSideFiles sends the side files of what leaves its place the same way.
func (v *inversion) addSideFiles() error {
	taken := map[*node]bool{}
	for _, t := range v.takes {
		taken[t.node] = true
	}
	for _, t := range v.takes {
		sides, err := v.sideFiles(t.node, t.path)
		if err != nil {
			return err
		}
		for _, suffix := range sideSuffixes {
			n := sides[suffix]
			if n == nil || taken[n] || t.echo || !v.isLater(n) {
				continue
			}
			side := &take{node: n, path: t.path + suffix, step: &change{fileVersion: v.glance(n)}, index: -1}
			if t.back != "" {
				side.back = t.back + suffix
			} else {
				side.step.fileVersion = fileVersion{} // it matches nothing, so it counts as later work
			}
			taken[n] = true
			v.takes = append(v.takes, side)
		}
	}
	return nil
}

// clearSideFiles removes another database's side files from beside what has come back.
func (v *inversion) clearSideFiles(placed []*put) error {
	evicted := map[paths.Text]bool{}
	for _, o := range v.overridden[v.firstOverride:] {
		evicted[paths.Text(o.Path)] = o.node != nil
	}
	for _, p := range placed {
		if p.step.Aside || p.step.Echo {
			continue
		}
		sides, err := v.sideFiles(p.node, string(p.step.To))
		if err != nil {
			return err
		}
		for _, suffix := range sideSuffixes {
			n := sides[suffix]
			// One that is older than the job belongs to what comes back.
			if n == nil || v.pathBefore(n) == "" || v.hasPlaced(n) || !evicted[p.step.To] && !v.isLater(n) {
				continue
			}
			if err := v.evict(n, "belongs to a later database of that name", p.step); err != nil {
				return err
			}
		}
	}
	return nil
}
