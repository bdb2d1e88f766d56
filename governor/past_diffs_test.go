package governor_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
)

func TestARequestKeepsItsDiffThroughUndosRedosAndLaterRequests(t *testing.T) {
	w := newWorld(t, tree{"a": "1\n", "b": "3\n", "d/x": "x\n", "d/y": "y\n"})
	req := w.approve(w.request(overwrite("a", "2\n"), overwrite("b", "4\n"), removeTree("d")))
	isWhole := func() {
		t.Helper()
		w.differs(governor.DiffOptions{ID: req.ID}, "changed a -1 +2", "changed b -3 +4", "deleted d/x -x", "deleted d/y -y")
	}
	token := req.UndoToken
	for range 4 {
		token = w.undo(token).UndoToken
		isWhole()
	}
	review, err := w.reviewer.Review(ctx, req.ID, governor.ReviewOptions{})
	if w.check(err); len(review.Diffs) != 2 || !strings.Contains(review.Diffs[0].Text, "+2") {
		t.Fatalf("the review's diffs are %+v", review.Diffs)
	}

	later := w.do(overwrite("a", "5\n"))
	isWhole()
	w.undo(later)
	isWhole()

	w.undo(req.UndoToken, "d/x")
	isWhole()
	w.write(tree{"b": "edited\n"})
	_, err = w.reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{Only: []string{w.path("b")}, Force: true})
	w.check(err)
	w.undo(req.UndoToken, "a")
	w.differs(governor.DiffOptions{ID: req.ID}, "changed a -1 +2",
		"changed b the new version has since been changed, moved or removed, and no copy of it is kept", "deleted d/x -x", "deleted d/y -y")
}

func TestEachRequestOfARewoundRunKeepsItsDiff(t *testing.T) {
	w := newWorld(t, tree{"a": "1\n"})
	first := w.approve(w.request(overwrite("a", "2\n")))
	w.do(move("a", "b"))
	last := w.approve(w.request(overwrite("b", "3\n")))
	var rewind governor.Token
	for undo, err := range w.reviewer.Rewind(ctx, governor.RewindOptions{Run: acme.Run}) {
		w.check(err)
		rewind = undo.UndoToken
	}
	for range 2 { // rewound, and then redone
		w.differs(governor.DiffOptions{ID: first.ID}, "changed a -1 +2")
		w.differs(governor.DiffOptions{ID: last.ID}, "changed b -2 +3")
		w.undo(rewind)
	}
}

// letTheClockTick waits until the disk gives a new file a time after now. Some count in whole seconds.
func (w *world) letTheClockTick() {
	now := time.Now()
	isLater := func(path string) bool {
		w.check(os.WriteFile(path, nil, 0o600))
		info, err := os.Stat(path)
		w.check(err)
		return info.ModTime().After(now)
	}
	for !w.has(isLater) {
		time.Sleep(10 * time.Millisecond)
	}
}

func TestADiffLeavesOutWhatWasPutInAFolderLater(t *testing.T) {
	for name, c := range map[string]struct {
		ops   []governor.Op
		later tree
		want  []string
		warns []string
	}{
		"mkdir":           {[]governor.Op{mkdir("e")}, tree{"e/mine": "m\n"}, nil, nil},
		"mkdir and move":  {[]governor.Op{mkdir("e"), move("d/a", "e/")}, tree{"e/mine": "m\n"}, []string{"moved d/a e/a"}, nil},
		"copy":            {[]governor.Op{copyTo("d", "e")}, tree{"e/mine": "m\n"}, []string{"created e/a +1", "created e/b +2"}, []string{"altered"}},
		"copy and edit":   {[]governor.Op{copyTo("d", "e")}, tree{"e/b": "3\n"}, []string{"created e/a +1"}, []string{"altered"}},
		"copy and write":  {[]governor.Op{copyTo("d", "e"), overwrite("e/b", "new\n")}, nil, []string{"created e/a +1", "created e/b +new"}, nil},
		"move":            {[]governor.Op{move("d", "e")}, tree{"e/mine": "m\n"}, []string{"moved d/a e/a", "moved d/b e/b"}, []string{"altered"}},
		"move and edit":   {[]governor.Op{move("d", "e")}, tree{"e/b": "longer\n"}, []string{"moved d/a e/a", "moved d/b e/b"}, nil},
		"move and delete": {[]governor.Op{move("d", "e"), remove("e/a")}, tree{"e/mine": "m\n", "e/too": "t\n"}, []string{"deleted d/a -1", "moved d/b e/b"}, []string{"altered"}},
		"move and write":  {[]governor.Op{move("d", "e"), overwrite("e/a", "3\n")}, tree{"e/mine": "m\n"}, []string{"deleted d/a -1", "created e/a +3", "moved d/b e/b"}, []string{"altered"}},
		"out and back in": {[]governor.Op{move("d/a", "a"), move("d/b", "b"), move("d", "e"), move("a", "e/"), move("b", "e/")}, nil, []string{"moved d/a e/a", "moved d/b e/b"}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"d/a": "1\n", "d/b": "2\n"})
			opts := governor.DiffOptions{ID: w.approve(w.request(c.ops...)).ID}
			w.letTheClockTick()
			w.write(c.later)
			w.differs(opts, c.want...)
			changes, err := w.reviewer.Diff(ctx, opts)
			w.check(err)
			w.warns(changes.Warnings, c.warns...)
		})
	}
}

func TestTheDiffOfARunTellsItsOwnFilesInACopyFromAPersons(t *testing.T) {
	for name, c := range map[string]struct {
		later tree
		next  governor.Op
		want  []string
	}{
		"its own is edited":       {nil, overwrite("e/a", "2\n"), []string{"created e/a +2"}},
		"an older one moves in":   {nil, move("old", "e/"), []string{"created e/a +1", "moved old/o e/old/o"}},
		"the person's is moved":   {tree{"e/mine": "m\n"}, move("e", "f"), []string{"created f/a +1", "moved e/mine f/mine"}},
		"the person's is edited":  {tree{"e/mine": "m\n"}, overwrite("e/mine", "2\n"), []string{"created e/a +1", "changed e/mine -m +2"}},
		"the person's is deleted": {tree{"e/mine": "m\n"}, removeTree("e"), []string{"deleted e/mine -m"}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"d/a": "1\n", "old/o": "o\n"})
			run := w.approve(w.request(copyTo("d", "e"))).Scope.Run
			w.letTheClockTick()
			w.write(c.later)
			w.do(c.next)
			w.differs(governor.DiffOptions{Run: run}, c.want...)
		})
	}
}
