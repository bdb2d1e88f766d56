package trash

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// Relocate rewrites a job's manifest for a directory that was at from and is
// now at to. It moves no file. The manifest is replaced whole or not at all, and
// a second call changes nothing as long as to does not lie in from.
func (t *Trash) Relocate(token Token, from, to string) error {
	if !wellFormed(token) {
		return fmt.Errorf("%q is not a token", token)
	}
	s := t.begin()
	defer s.end()
	m, err := s.load(s.slotOf(token), token)
	if err != nil {
		return err
	}
	changed := false
	m.eachPath(func(path *paths.Text) {
		if rel, ok := paths.Rel(from, string(*path)); ok {
			*path = paths.Text(paths.Join(to, rel))
			changed = true
		}
	})
	if !changed {
		return nil
	}
	var encoded bytes.Buffer
	if err := s.encode(&encoded, m); err != nil {
		return err
	}
	replace := func(name string, data []byte) error {
		slot := s.slotOf(token)
		return fsys.Call("write", slot, name, func() error { return durable.WriteFile(paths.Join(slot, name), data, 0o600) })
	}
	// The list first: once the manifest is new, a second call finds nothing to do.
	if len(m.Slots) > 0 {
		list, err := json.Marshal(m.Slots)
		if err != nil {
			return err
		}
		if err := replace(slotList, list); err != nil {
			return err
		}
	}
	return replace(string(m.phase), encoded.Bytes())
}

// eachPath visits every path that the manifest holds.
func (m *manifest) eachPath(visit func(*paths.Text)) {
	for _, list := range [][]paths.Text{m.Roots, m.Slots} {
		for i := range list {
			visit(&list[i])
		}
	}
	for i := range m.Dirs {
		visit(&m.Dirs[i].Path)
	}
	for i := range m.Parents {
		visit(&m.Parents[i].Name)
	}
	for i := range m.Modes {
		visit(&m.Modes[i].Path)
	}
	for i := range m.Observed {
		visit(&m.Observed[i].Path)
		visit(&m.Observed[i].From)
	}
	lists := [][]*change{m.Changes}
	for _, l := range m.Layers {
		lists = append(lists, l.Steps)
		for i := range l.Absent {
			visit(&l.Absent[i])
		}
	}
	for _, c := range slices.Concat(lists...) {
		for _, path := range []*paths.Text{&c.From, &c.Restores, &c.Item, &c.To} {
			visit(path)
		}
	}
}
