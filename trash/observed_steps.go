package trash

import (
	"bytes"
	"slices"
	"strconv"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// isSameEntry reports whether the entry was only moved or given another mode.
func (o observation) isSameEntry() bool {
	before := o.Before
	after := o.After
	switch {
	case before == nil || after == nil || before.Mode.Type() != after.Mode.Type():
		return false
	case before.Mode.IsDir():
		return true
	case o.From == "" && before.Mode == after.Mode: // whatever was reported, a copy puts it back
		return false
	case o.From == "" && before.SHA256 != "" && !before.hasAttributesOf(after): // chmod would not put these back
		return false
	}
	return before.Size == after.Size && before.ModTime == after.ModTime && before.SHA256 == after.SHA256 && before.Link == after.Link
}

func (v *savedVersion) hasAttributesOf(other *savedVersion) bool {
	return v.UID == other.UID && v.GID == other.GID &&
		slices.EqualFunc(v.Xattrs, other.Xattrs, func(a, b xattr) bool { return a.Name == b.Name && bytes.Equal(a.Value, b.Value) })
}

func (o observation) oldPath() paths.Text {
	if o.From != "" {
		return o.From
	}
	return o.Path
}

// observedSteps turns observations into steps. Later manifests refer to steps by
// their number, so the order in which they come out is part of the stored format.
func (m *manifest) observedSteps() (steps []*change) {
	moved := map[string]string{}
	occupied := map[string]bool{}
	var gone []observation
	for _, o := range m.Observed {
		if o.isSameEntry() && o.Before.Mode.IsDir() {
			moved[string(o.oldPath())] = string(o.Path)
		}
		if o.After != nil {
			occupied[paths.Parent(string(o.Path))] = true
		}
	}
	for _, o := range m.Observed {
		if !o.isSameEntry() {
			if o.Before != nil {
				gone = append(gone, o)
			}
			if o.After != nil {
				steps = append(steps, &change{To: o.Path, fileVersion: o.After.version(), Parent: o.After.Mode.IsDir() && occupied[string(o.Path)]})
			}
			continue
		}
		parent, name := paths.Split(string(o.From))
		if dir, ok := moved[parent]; o.From != "" && (!ok || paths.Join(dir, name) != string(o.Path)) { // else it went with its directory
			steps = append(steps, &change{From: o.From, To: o.Path, fileVersion: o.After.version()})
		}
		if o.Before.Mode != o.After.Mode && !fsys.IsLink(o.After.Mode) {
			chmod := &modeChange{Old: o.Before.Mode & modeBits, New: o.After.Mode & modeBits}
			steps = append(steps, &change{From: o.Path, To: o.Path, Chmod: chmod, fileVersion: o.After.version()})
		}
	}
	m.countMoved(steps)
	return append(steps, m.deletions(gone)...)
}

// countMoved gives each step that moves a directory the totals of the files that went with it.
func (m *manifest) countMoved(steps []*change) {
	dirs := map[string]*change{}
	for _, c := range steps {
		if c.isMove() && c.isDir() {
			dirs[string(c.To)] = c
		}
	}
	for _, o := range m.Observed {
		if o.From == "" || o.After == nil {
			continue
		}
		version := o.After.version()
		for dir := range paths.Ancestors(string(o.Path)) {
			if c := dirs[dir]; c != nil && paths.Within(string(c.From), string(o.From)) {
				c.Files += version.Files
				c.Bytes += version.Bytes
			}
		}
	}
}

// deletions returns a step for each entry that is gone, or for the outermost directory that went with it.
func (m *manifest) deletions(gone []observation) (steps []*change) {
	slices.SortStableFunc(gone, func(a, b observation) int { return len(a.oldPath()) - len(b.oldPath()) })
	holders := map[string]*change{}
	for _, o := range gone {
		path := o.oldPath()
		version := o.Before.version()
		step := holders[paths.Parent(string(path))]
		if step == nil {
			step = &change{From: path, Item: paths.Text(string(m.Token) + "/" + passingItem + strconv.Itoa(len(steps))), fileVersion: version}
			steps = append(steps, step)
		} else {
			step.Files += version.Files
			step.Bytes += version.Bytes
		}
		rel, _ := paths.Rel(string(step.From), string(path))
		step.Stored = append(step.Stored, storedEntry{paths.Text(rel), o.Before})
		if o.Before.Mode.IsDir() {
			holders[string(path)] = step
		}
	}
	return steps
}
