package governor_test

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// seeded runs a property with a fixed seed, unless -rapid.seed names another.
func seeded(t *testing.T, property func(*rapid.T)) {
	t.Helper()
	if flag.Lookup("rapid.seed").Value.String() == "0" {
		filetest.Check(t, flag.Set("rapid.seed", "1"))
	}
	filetest.Check(t, flag.Set("rapid.nofailfile", "true"))
	rapid.Check(t, property)
}

// A model is a twin of the root that plain system calls change, one operation at a time.
type model struct {
	t     *rapid.T
	dir   string
	names []string
	links bool
	// numbers holds the last one that keep_both gave to each name in this plan.
	numbers map[string]int
}

func newModel(t *rapid.T) (*world, *model) {
	w := newWorld(t, nil)
	m := &model{t: t, dir: filetest.TempDir(t, ""), names: []string{"a", "b", "c d", "-f"}, links: w.has(links)}
	if w.has(anyName) {
		m.names = append(m.names, "caf\xe9\n\x1b[2J", "[*]")
	}
	for i := range rapid.IntRange(1, 10).Draw(t, "entries") {
		path := filepath.Join(m.dir, m.anyPath())
		if _, err := os.Lstat(path); err == nil || os.MkdirAll(filepath.Dir(path), 0o755) != nil {
			continue
		}
		switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
		case kind == 0:
			w.check(os.Mkdir(path, 0o755))
		case kind == 1 && m.links:
			w.check(os.Symlink(m.name(), path))
		default:
			w.check(os.WriteFile(path, fmt.Appendf(nil, "file %d", i), 0o644))
		}
	}
	w.write(filetest.Read(t, m.dir))
	return w, m
}

func (m *model) name() string { return rapid.SampledFrom(m.names).Draw(m.t, "name") }

func (m *model) anyPath() string {
	path := m.name()
	for range rapid.IntRange(0, 2).Draw(m.t, "depth") {
		path += "/" + m.name()
	}
	return path
}

// pathsOf lists every entry of a tree, with the directories above.
func pathsOf(files tree) []string {
	paths := map[string]bool{}
	for path := range files {
		for path = strings.TrimSuffix(path, "/"); path != "."; path = filepath.Dir(path) {
			paths[path] = true
		}
	}
	return slices.Sorted(maps.Keys(paths))
}

// likelyPath is mostly something that exists, or a name in it.
func (m *model) likelyPath() string {
	paths := pathsOf(filetest.Read(m.t, m.dir))
	choice := rapid.IntRange(0, 5).Draw(m.t, "where")
	if choice == 0 || len(paths) == 0 {
		return m.anyPath()
	}
	path := rapid.SampledFrom(paths).Draw(m.t, "path")
	if choice == 1 {
		path += "/" + m.name()
	}
	return path
}

var errUnmodelled = errors.New("it leads through a dangling link, whose target the governor would create")

// real resolves the directories of a path, as far as they exist.
func (m *model) actual(rel string) (string, error) {
	path := m.dir
	names := strings.Split(rel, "/")
	for _, name := range names[:len(names)-1] {
		path = filepath.Join(path, name)
		if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
			continue
		}
		info, err := os.Stat(path)
		if errors.Is(err, fs.ErrNotExist) {
			return "", errUnmodelled
		} else if err != nil || !info.IsDir() {
			return "", errors.New("not a directory")
		}
		path, _ = filepath.EvalSymlinks(path)
	}
	return filepath.Join(path, names[len(names)-1]), nil
}

// apply does op if the rules of a plan allow it, and returns what its preview must say.
func (m *model) apply(op governor.Op, content string) (governor.Effect, error) {
	path, err := m.actual(op.Path)
	if err != nil {
		return governor.Effect{}, err
	}
	effect := governor.Effect{Op: op.Kind, Path: path}
	if op.Kind == governor.OpOverwrite {
		for range 50 {
			if target, err := os.Readlink(effect.Path); err == nil {
				effect.Path = filepath.Join(filepath.Dir(effect.Path), target)
			}
		}
		for _, e := range op.Edits {
			old, err := os.ReadFile(path)
			if err != nil || !strings.Contains(string(old), e.Old) {
				return effect, errors.New("nothing to edit")
			}
			content = strings.ReplaceAll(string(old), e.Old, e.New)
		}
		effect.Files, effect.Bytes = 1, int64(len(content))
		return effect, errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	if op.Kind == governor.OpMkdir {
		if _, err := os.Lstat(path); err == nil {
			return effect, fs.ErrExist
		}
		return effect, os.MkdirAll(path, 0o755)
	}
	err = filepath.Walk(path, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			effect.Files, effect.Bytes = effect.Files+1, effect.Bytes+info.Size()
		}
		return err
	})
	switch {
	case err != nil:
		return effect, err
	case op.Recursive:
		return effect, os.RemoveAll(path)
	case op.Kind == governor.OpDelete:
		return effect, os.Remove(path)
	}
	if effect.To, err = m.actual(op.To); err != nil {
		return effect, err
	}
	if op.KeepBoth && (effect.To != path || op.Kind == governor.OpCopy) && !strings.HasPrefix(effect.To, path+"/") {
		effect.To = m.numbered(effect.To)
	}
	there, err := os.Lstat(effect.To)
	if strings.HasPrefix(effect.To+"/", path+"/") || err == nil && (!op.Replace || there.IsDir()) {
		return effect, fs.ErrExist
	} else if err == nil {
		filetest.Check(m.t, os.Remove(effect.To))
	}
	transfer := os.Rename
	if op.Kind == governor.OpCopy {
		transfer = copyAll
	}
	return effect, errors.Join(os.MkdirAll(filepath.Dir(effect.To), 0o755), transfer(path, effect.To))
}

// plan draws a plan that the model accepts, and checks on the way that the
// governor refuses each operation that the model does.
func (m *model) plan(w *world) (ops func() []governor.Op, effects []governor.Effect) {
	m.numbers = map[string]int{}
	var makers []func() governor.Op
	ops = func() (ops []governor.Op) {
		for _, maker := range makers {
			ops = append(ops, maker())
		}
		return ops
	}
	for i := range rapid.IntRange(1, 12).Draw(m.t, "operations") {
		path, to, content := m.likelyPath(), m.likelyPath(), fmt.Sprintf("written by operation %d", i)
		fresh := m.anyPath()
		maker := rapid.SampledFrom([]func() governor.Op{
			func() governor.Op { return move(path, to) },
			func() governor.Op { return move(path, fresh) },
			func() governor.Op { return move(path, fresh) },
			func() governor.Op { return replace(path, to) },
			func() governor.Op { return remove(path) },
			func() governor.Op { return removeTree(path) },
			func() governor.Op { return overwrite(path, content) },
			func() governor.Op { return everywhere(edit(path, "i", "ii")) },
			func() governor.Op { return copyTo(path, fresh) },
			func() governor.Op { return replacing(copyTo(path, to)) },
			func() governor.Op { return keepingBoth(copyTo(path, to)) },
			func() governor.Op { return keepingBoth(move(path, to)) },
			func() governor.Op { return mkdir(fresh) },
		}).Draw(m.t, "operation")
		effect, err := m.apply(maker(), content)
		m.t.Logf("%s %q %q: %v", maker().Kind, maker().Path, maker().To, err)
		if err == nil {
			makers, effects = append(makers, maker), append(effects, effect)
		} else if !errors.Is(err, errUnmodelled) {
			if _, refusal := w.try(append(ops(), maker())...); refusal == nil {
				m.t.Fatalf("%+v was accepted, but the model says: %v", maker(), err)
			}
		}
	}
	if len(makers) == 0 {
		m.t.Skip("no operation was valid")
	}
	return ops, effects
}

func TestRandomPlansRunAsPreviewedAndUndoToTheStart(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		w, m := newModel(t)
		start := w.snapshot()
		ops, effects := m.plan(w)
		req := w.request(ops()...)
		w.isAsIt(start)
		for i, got := range req.Ops {
			want := effects[i]
			same := func(a, b string) bool { return strings.TrimPrefix(a, w.root) == strings.TrimPrefix(b, m.dir) }
			if !same(got.Path, want.Path) || !same(got.To, want.To) || got.Files != want.Files || got.Bytes != want.Bytes {
				t.Fatalf("operation %d is previewed as %+v, want %+v", i+1, got, want)
			}
		}

		token := w.approve(req).UndoToken
		w.holds(filetest.Read(t, m.dir))
		result := w.snapshot()
		undo := w.undo(token)
		w.isAsIt(start)
		w.undo(undo.UndoToken)
		w.isAsIt(result)
		w.isNow(req.ID, governor.StatusExecuted)
		w.undo(token)
		w.isAsIt(start)
		w.isNow(req.ID, governor.StatusUndone)
	})
}

func TestRandomPartialUndosStillLeadToTheStart(t *testing.T) {
	seeded(t, func(t *rapid.T) {
		w, m := newModel(t)
		start := filetest.Read(t, w.root)
		ops, _ := m.plan(w)
		req := w.approve(w.request(ops()...))
		for range rapid.IntRange(1, 3).Draw(t, "partial undos") {
			path := rapid.SampledFrom(pathsOf(start)).Draw(t, "only")
			before := filetest.Read(t, w.root)
			undo, err := w.reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{Only: []string{w.path(path)}})
			t.Logf("undo only %q: %v", path, err)
			if errors.Is(err, governor.ErrMissing) { // the plan left it alone
				w.holds(before)
			} else {
				w.check(err)
			}
			if want, ok := start[path]; ok && filetest.Read(t, w.root)[path] != want {
				t.Fatalf("%q did not come back", path)
			}
			if err == nil && !undo.Repeated && rapid.IntRange(0, 3).Draw(t, "redo") == 0 {
				w.undo(undo.UndoToken)
				w.holds(before)
			}
		}
		w.undo(req.UndoToken)
		w.holds(start)
		w.isNow(req.ID, governor.StatusUndone)
	})
}
