package governor_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// rewind returns the tokens that were undone.
func (w *world) rewind(opts governor.RewindOptions) (undone []governor.Token, err error) {
	for undo, err := range w.reviewer.Rewind(ctx, opts) {
		if err != nil {
			return undone, err
		}
		undone = append(undone, undo.Undone)
	}
	return undone, nil
}

func (w *world) rewinds(opts governor.RewindOptions, want ...governor.Token) {
	w.t.Helper()
	if got, err := w.rewind(opts); err != nil || !slices.Equal(got, want) {
		w.t.Fatalf("%+v undid %s (%v), want %s", opts, got, err, want)
	}
}

func TestRewindTakesWhatRanLast(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "c": "c", "d": "d"})
	other := filetest.TempDir(t, "")
	filetest.Write(t, other, tree{"x": "x", "y": "y"})
	w.reopen(func(o *governor.Options) { o.Roots = append(o.Roots, other) })
	d := w.do(remove(w.path("d")))
	early := w.request(remove(w.path("a")))
	b := w.do(remove(w.path("b")))
	a := w.approve(early).UndoToken
	w.undo(w.do(remove(w.path("c"))))
	w.agent = w.g.Agent(governor.Scope{Org: acme.Org, Agent: "second", Run: "r2"})
	x, y := w.do(remove(other+"/x")), w.do(remove(other+"/y"))

	w.rewinds(governor.RewindOptions{InRootOf: w.root}, a)
	w.rewinds(governor.RewindOptions{InRootOf: w.outside}, y)
	w.rewinds(governor.RewindOptions{Agent: acme.Agent}, b)
	w.rewinds(governor.RewindOptions{Run: acme.Run}, d)
	w.rewinds(governor.RewindOptions{}, x)
	_, err := w.rewind(governor.RewindOptions{})
	w.failsWith(err, governor.ErrNotFound, "nothing to undo")
}

func TestAConflictInARunChangesNothing(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "c": "c"})
	a, b, c := w.do(remove("a")), w.do(remove("b")), w.do(remove("c"))
	w.write(tree{"b": "later"})
	_, err := w.rewind(governor.RewindOptions{Run: acme.Run})
	hint := w.failsWith(err, governor.ErrConflict).Hint
	if !strings.Contains(hint, "nothing was changed") || !strings.Contains(hint, "--force --run "+acme.Run) {
		t.Fatalf("the hint is %q", hint)
	}
	w.holds(tree{"b": "later"})
	w.rewinds(governor.RewindOptions{Run: acme.Run, Force: true}, c, b, a)
	w.holds(tree{"a": "a", "b": "b", "c": "c"})
}

func TestRewindIsWholeEvenIfItsLoopStops(t *testing.T) {
	for _, only := range [][]string{nil, {"a", "b"}} {
		w := newWorld(t, tree{"a": "a", "b": "b"})
		w.do(remove("a"))
		w.do(remove("b"))
		opts := governor.RewindOptions{Run: acme.Run}
		for _, name := range only {
			opts.Only = append(opts.Only, w.path(name))
		}
		for range w.reviewer.Rewind(ctx, opts) {
			break
		}
		w.holds(tree{"a": "a", "b": "b"})
	}
}

func TestRewindFollowsAPathThroughARun(t *testing.T) {
	w := newWorld(t, tree{"dir/a": "first", "dir/b": "b"})
	moved := w.do(move("dir", "new"))
	edited := w.do(overwrite("new/a", "second"))
	deleted := w.do(removeTree("new"))

	_, err := w.rewind(governor.RewindOptions{Only: []string{w.path("other")}})
	w.failsWith(err, governor.ErrNotFound, "other")
	w.rewinds(governor.RewindOptions{Run: acme.Run, Only: []string{w.path("dir/a")}}, deleted, edited, moved)
	if got := filetest.Read(t, w.root); got["dir/a"] != "first" || got["dir/b"] != "" {
		t.Errorf("the root holds %v", got)
	}
}

func TestRewindFindsAPathWhoseDirectoryBecameALink(t *testing.T) {
	w := newWorld(t, tree{"dir/a": "a", "link": "-> elsewhere", "elsewhere/a": "another"})
	token := w.do(removeTree("dir"), move("link", "dir"))
	w.rewinds(governor.RewindOptions{Only: []string{w.path("dir/a")}}, token)
	w.holds(tree{"dir/a": "a", "link": "-> elsewhere", "elsewhere/a": "another"})
}

func TestRewindTakesAPathAsEachRequestMeantIt(t *testing.T) {
	w := newWorld(t, tree{"dir/a": "old", "guide": "-> new/a"})
	moved := w.do(move("dir", "new"))
	w.write(tree{"dir": "-> new"})
	for _, typed := range []string{"dir/a", "guide"} {
		edited := w.do(overwrite(typed, "edited"))
		entries, err := w.reviewer.Log(ctx, governor.LogOptions{Path: w.path(typed)})
		if w.check(err); !slices.ContainsFunc(entries, func(e governor.LogEntry) bool { return e.UndoToken == edited }) {
			t.Errorf("the history of %s is %+v", typed, entries)
		}
		w.rewinds(governor.RewindOptions{Only: []string{w.path(typed)}}, edited)
		w.holds(tree{"new/a": "old", "dir": "-> new", "guide": "-> new/a"})
	}
	w.check(os.Remove(w.path("dir")))
	w.rewinds(governor.RewindOptions{Only: []string{w.path("new/a")}}, moved)
	w.holds(tree{"dir/a": "old", "new/": "", "guide": "-> new/a"})
}

func TestRewindChecksEveryPathFirst(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "dir/c": "c"})
	w.do(remove("a"))
	w.do(overwrite("b", "edited"))
	w.do(removeTree("dir"))
	w.write(tree{"a": "later"})
	start := w.snapshot()
	for _, run := range []string{"", acme.Run} {
		_, err := w.rewind(governor.RewindOptions{Run: run, Only: []string{w.path("dir/c"), w.path("dir/typo")}})
		w.failsWith(err, governor.ErrMissing, "typo")
	}
	_, err := w.rewind(governor.RewindOptions{Only: []string{w.path("b"), w.path("a")}})
	w.failsWith(err, governor.ErrConflict)
	w.isAsIt(start)
}

func TestRewindingPathsOfARunWaitsForAConflictToBePutRight(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	a, b := w.do(remove("a")), w.do(remove("b"))
	w.write(tree{"a": "later"})
	opts := governor.RewindOptions{Run: acme.Run, Only: []string{w.path("a"), w.path("b")}}
	_, err := w.rewind(opts)
	w.failsWith(err, governor.ErrConflict)
	w.check(os.Remove(w.path("a")))
	w.rewinds(opts, b, a)
	w.holds(tree{"a": "a", "b": "b"})
	_, err = w.rewind(opts)
	w.failsWith(err, governor.ErrNotFound)
}

func TestRewindListsTheConflictsOfEveryPath(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "c": "c"})
	w.do(remove("a"), remove("c"))
	w.do(remove("b"))
	w.write(tree{"a": "later", "b": "later"})
	a, b, c := w.path("a"), w.path("b"), w.path("c")
	_, err := w.rewind(governor.RewindOptions{Only: []string{c, a, b, a}})
	failure := w.failsWith(err, governor.ErrConflict)
	if len(failure.Problems) != 2 || failure.Problems[0].Path != a || failure.Problems[1].Path != b || strings.Count(failure.Hint, "--only") != 4 {
		t.Fatalf("it fails with %+v", failure)
	}
	w.holds(tree{"a": "later", "b": "later"})
}

func (w *world) rewindAll(opts governor.RewindOptions) (undos []governor.Undo, err error) {
	for undo, err := range w.reviewer.Rewind(ctx, opts) {
		if err != nil {
			return nil, err
		}
		undos = append(undos, undo)
	}
	return undos, nil
}
