package trash

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// The old versions of an observed job are in a content store, not in its slot.
// The planner gives them nodes like any other item, and the journal makes copies.

// contentPath returns the real path of a version's content, or "".
func (s *session) contentPath(v *savedVersion) string {
	if s.contents == nil || v.SHA256 == "" {
		return ""
	}
	dir, name := paths.Split(s.contents(v.digest()))
	return paths.Join(s.resolver.Of(dir), name)
}

// expand returns the nodes of a stored item, without the parts that have been restored before.
func (p *planner) expand(l *layer, c *change) (*node, error) {
	if top := p.items.expanded[c]; top != nil {
		return top, nil
	}
	restored := map[paths.Text]bool{}
	for _, part := range p.takenParts(l)[c.Item] {
		restored[part.Restores[len(c.Item)+1:]] = true
	}
	nodes := map[string]*node{}
	for _, e := range c.Stored { // each after its directory
		n := &node{Entry: confine.Entry{Mode: e.Version.Mode, Size: e.Version.Size}, Data: nodeData{saved: e.Version, keeper: l.job}}
		if e.Rel == "" {
			nodes[""] = n
			continue
		}
		dir, name := paths.Split(string(e.Rel))
		if nodes[dir] == nil || restored[e.Rel] {
			continue
		}
		nodes[string(e.Rel)] = n
		if err := p.tree.AttachTo(nodes[dir], name, n); err != nil {
			return nil, err
		}
	}
	p.items.expanded[c] = nodes[""]
	return nodes[""], nil
}

// walkSaved visits n and the saved versions below it, were n at path.
func walkSaved(n *node, path string, visit func(n *node, path string)) {
	if n.Data.saved == nil {
		return
	}
	visit(n, path)
	for _, child := range n.Known() {
		walkSaved(child, paths.Join(path, child.Name), visit)
	}
}

// noteSaved reports the doubtful files of a tree that comes back, and drops those that are lost.
func (v *inversion) noteSaved(top *node, path string) {
	walkSaved(top, path, func(n *node, path string) {
		switch {
		case v.lost[n.Data.saved] && n != top:
			v.tree.Detach(n)
			v.share.Lost = append(v.share.Lost, path)
		case n.Data.saved.Unsteady:
			v.share.Unsteady = append(v.share.Unsteady, path)
		}
	})
}

// skipLost leaves in effect the deletes and overwrites of files that have no copy.
func (v *inversion) skipLost() {
	lostAt := map[paths.Text]bool{}
	for _, i := range v.steps {
		if c := v.Steps[i]; c.Stored != nil && v.lost[c.Stored[0].Version] {
			lostAt[c.From] = true
			v.skipped[i] = true
			v.out.Partial = true
			v.share.Lost = append(v.share.Lost, string(c.From))
		}
	}
	for _, i := range v.steps {
		if c := v.Steps[i]; c.From == "" && lostAt[c.To] {
			v.skipped[i] = true
		}
	}
}

// noteLostContent adds the versions that are to be made, but cannot be, to the
// lost ones. It reports whether there were any.
func (p *planner) noteLostContent() (found bool) {
	for _, n := range p.tree.Touched() {
		saved := n.Data.saved
		if saved == nil || p.lost[saved] || n.Mode.IsDir() || fsys.IsLink(n.Mode) || n.Parent() == nil || !p.isWanted(n) {
			continue
		}
		p.dirs.Trim()
		if path := p.contentPath(saved); n.Mode.IsRegular() && path != "" {
			// Any other error comes up again when it is copied.
			if _, kept, err := p.exists(path); kept || err != nil {
				continue
			}
		}
		p.lost[saved] = true
		found = true
	}
	return found
}

// stageSaved makes n and the saved versions below it from the content store.
func stageSaved(n *node) stager {
	return func(p *preparation, c *change, slot *fsys.Dir, name string) error {
		if err := slot.SetHeritage(fsys.Heritage{}); err != nil {
			return err
		}
		return p.makeSaved(n, slot, name, c.near)
	}
}

func (p *preparation) makeSaved(n *node, dir *fsys.Dir, name, path string) error {
	if err := p.ctx.Err(); err != nil {
		return err
	}
	saved := n.Data.saved
	st := fsys.Stat{Mode: saved.Mode.Type() | stagedMode(n), UID: saved.UID, GID: saved.GID, Size: saved.Size, Atime: saved.ModTime, Mtime: saved.ModTime}
	meta := fsys.NewMeta(st, saved.public().Xattrs)
	if fsys.IsLink(n.Mode) {
		return dir.MakeLink(name, string(saved.Link), st)
	}
	if !n.Mode.IsDir() {
		return p.copySaved(saved, dir, name, path, meta)
	}
	if err := dir.Mkdir(name, 0o700); err != nil {
		return err
	}
	made, err := dir.OpenDir(name)
	if err != nil {
		return err
	}
	defer made.Close()
	for _, child := range n.Known() {
		if child.Data.saved == nil {
			continue
		}
		if err := p.makeSaved(child, made, child.Name, paths.Join(path, child.Name)); err != nil {
			return err
		}
	}
	return cmp.Or(dir.SetModTime(name, saved.ModTime), made.SetMeta(meta), p.batch.AddDir(made))
}

func (p *preparation) copySaved(saved *savedVersion, dir *fsys.Dir, name, path string, meta fsys.Meta) error {
	// The store has at most 256 directories, but dir must stay open, so these are apart.
	p.storeDirs.Trim()
	source := p.contentPath(saved)
	from, fromName, err := p.storeDirs.Entry(source)
	if err == nil {
		err = fsys.Restore(p.ctx, from, fromName, dir, name, saved.digest(), meta, fsys.CopyOptions{Meter: p.meter, Batch: &p.batch})
	}
	if errors.Is(err, fsys.ErrWrongContent) || fsys.IsAbsent(err) {
		return fmt.Errorf("%w: the saved copy of %q, at %s, is damaged or missing", ErrUnreadable, path, source)
	} else if err != nil {
		return fmt.Errorf("cannot restore %q: %w", path, err)
	}
	return nil
}
