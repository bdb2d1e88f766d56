package observe

import (
	"slices"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// effects sums the changes up for a person: a tree that went, came or moved as a
// whole is one effect. Moves come first, then deletes, then the rest, which is
// an order in which they could have happened.
func (s *changeSet) effects() []model.Effect {
	var moves, deletes, writes effectList
	movedFrom := map[string]string{}
	for _, c := range s.changes {
		dir, inGit := gitDirOf(c.Path)
		parent, name := paths.Split(c.Path)
		sameType := c.Before != nil && c.After != nil && c.Before.Mode.Type() == c.After.Mode.Type()
		switch {
		case inGit && s.gits[dir].isSummedUp() && !isGitSetting(dir, c.Path):
			writes.addTo(dir, model.Effect{Op: model.OpOverwrite, Path: dir, Type: "dir", Replaces: true}, c)
		case c.To != "": // listed at its other end
		case c.From != "":
			movedFrom[c.Path] = c.From
			withParent := movedFrom[parent] != "" && paths.Join(movedFrom[parent], name) == c.From
			moves.add(c.Path, withParent, withReplaced(model.Effect{Op: model.OpMove, Path: c.From, To: c.Path}, c.Before), c.After)
		case sameType && isOnlyMetadata(c):
			writes.list = append(writes.list, model.Effect{Op: model.OpChmod, Path: c.Path, Type: fsys.TypeName(c.After.Mode), Files: 1, Bytes: c.After.Size})
		case sameType:
			writes.add(c.Path, false, withReplaced(model.Effect{Op: model.OpOverwrite, Path: c.Path}, c.Before), c.After)
		default:
			if c.Before != nil {
				deletes.add(c.Path, true, model.Effect{Op: model.OpDelete, Path: c.Path}, c.Before)
			}
			if c.After != nil {
				writes.add(c.Path, true, model.Effect{Op: model.OpOverwrite, Path: c.Path}, c.After)
			}
		}
	}
	all := slices.Concat(moves.list, deletes.list, writes.list)
	for i, e := range all {
		if e.Op == model.OpOverwrite && e.Type == "dir" && e.Files == 0 && !e.Replaces {
			e.Op = model.OpMkdir
		}
		all[i] = effects.WithRawPaths(e)
	}
	return all
}

func isOnlyMetadata(c checkpoint.Change) bool {
	b, a := c.Before, c.After
	return b.IsDir() || checkpoint.SameContent(b, a) && (b.Mode != a.Mode || b.UID != a.UID || b.GID != a.GID)
}

func withReplaced(e model.Effect, old *checkpoint.Entry) model.Effect {
	if old != nil {
		e.Replaces = true
		e.ReplacedBytes = old.Size
	}
	return e
}

// An effectList gathers effects of one sort.
type effectList struct {
	list  []model.Effect
	trees map[string]int // the effect that each directory is part of
}

// add counts the entry at path. If mayJoin and its directory is part of an
// effect, it joins that one. Otherwise it starts e.
func (l *effectList) add(path string, mayJoin bool, e model.Effect, entry *checkpoint.Entry) {
	i, joins := l.trees[paths.Parent(path)]
	if !joins || !mayJoin {
		i = len(l.list)
		e.Type = fsys.TypeName(entry.Mode)
		l.list = append(l.list, e)
	}
	if entry.IsDir() {
		l.noteTree(path, i)
		return
	}
	l.list[i].Files++
	l.list[i].Bytes += entry.Size
}

// addTo counts a change as part of e, the one effect of a whole directory.
func (l *effectList) addTo(dir string, e model.Effect, c checkpoint.Change) {
	key := dir + "/" // no path is spelt so, and so nothing else joins it
	i, known := l.trees[key]
	if !known {
		i = len(l.list)
		l.list = append(l.list, e)
		l.noteTree(key, i)
	}
	if c.Before.IsFile() {
		l.list[i].ReplacedBytes += c.Before.Size
	}
	if c.After.IsFile() {
		l.list[i].Files++
		l.list[i].Bytes += c.After.Size
	}
}

func (l *effectList) noteTree(path string, effect int) {
	if l.trees == nil {
		l.trees = map[string]int{}
	}
	l.trees[path] = effect
}
