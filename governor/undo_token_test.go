package governor_test

import (
	"fmt"
	"os"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/filegov/filegov/governor"
)

func TestADirectoryThatAnUndoMakesTakesItsOldModeAndIsRedone(t *testing.T) {
	for name, c := range map[string]struct {
		mode   os.FileMode
		calls  []string
		person string
		force  bool
	}{
		"replaced":  {0o750, []string{"chmod 700 d/in", "echo 2 >d/in/f"}, "rm -r d/in; echo mine >d/in", true},
		"moved":     {0o750, []string{"chmod 700 d/in", "mkdir pkg; echo p >pkg/p", "mv d pkg/d", "echo 2 >pkg/d/in/f"}, "echo mine >>pkg/d/in/f; mv pkg/d d", true},
		"deleted":   {0o750, []string{"chmod 700 d/in", "echo 2 >d/in/f"}, "rm -r d/in", false},
		"read-only": {0o550, []string{"chmod 700 d/in", "echo 2 >d/in/f"}, "rm -r d/in", false},
		"locked":    {0o750, []string{"chmod 500 d/in", "echo 2 >d/in/f"}, "chmod 700 d/in; rm -r d/in", false},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWatchedWorld(t, tree{"d/in/f": "1"})
			w.needs(modes)
			t.Cleanup(func() { w.shell("chmod -R u+w .") })
			w.check(os.Chmod(w.path("d/in"), c.mode))
			s := w.session("r")
			for _, call := range c.calls {
				s.sh(call)
			}
			w.shell(c.person)
			mine := w.state()

			undos, err := w.rewindWith(governor.RewindOptions{Run: "r", Force: c.force})
			w.check(err)
			w.hasMode("d/in", c.mode)
			undone := w.state()
			redo := w.undo(undos[0].UndoToken)
			w.isIn(mine)
			w.undo(redo.UndoToken)
			w.isIn(undone)
			w.isSound()
		})
	}
}

func TestModesThatWentBackOnTheWayToTheTrashAreRedoneOneByOne(t *testing.T) {
	for _, chmods := range [][]string{{"chmod 700 a"}, {"chmod 770 a", "chmod 700 a"}} {
		w := newWatchedWorld(t, tree{"other": ""})
		w.needs(modes)
		s := w.session("r")
		s.sh("echo a >a; chmod 640 a")
		var tokens []governor.Token
		for _, chmod := range chmods {
			tokens = append(tokens, s.sh(chmod)[0].UndoToken)
		}
		redo, _ := s.undoRun()
		w.undo(redo)
		w.hasMode("a", 0o700)
		for _, token := range slices.Backward(tokens) {
			w.undo(token)
		}
		w.hasMode("a", 0o640)
	}
}

// changeAtRandom makes one change. If the tree does not allow it, it just fails.
func changeAtRandom(t *rapid.T, w *world) {
	names := rapid.SampledFrom([]string{"a", "b", "c", "a/a", "b/a", "b/b", "b/b/a", "c/a"})
	path := w.path(names.Draw(t, "path"))
	switch rapid.IntRange(0, 4).Draw(t, "change") {
	case 0:
		_ = os.RemoveAll(path)
	case 1:
		_ = os.Rename(path, w.path(names.Draw(t, "to")))
	case 2:
		_ = os.Mkdir(path, 0o750)
	case 3:
		_ = os.Chmod(path, rapid.SampledFrom([]os.FileMode{0o700, 0o770}).Draw(t, "mode"))
	default:
		_ = os.WriteFile(path, fmt.Append(nil, rapid.IntRange(0, 99).Draw(t, "content")), 0o644)
	}
}

func TestTheTokenOfAForcedUndoNeedsNoForce(t *testing.T) {
	inMemory(t)
	newWorld(t, nil).needs(modes)
	seeded(t, func(t *rapid.T) {
		w := newWatchedWorld(t, tree{"a": "a", "b/a": "ba", "b/b/a": "bba"})
		s := w.session("r")
		for range rapid.IntRange(1, 6).Draw(t, "calls") {
			call := s.begin()
			for range rapid.IntRange(1, 3).Draw(t, "changes") {
				changeAtRandom(t, w)
			}
			s.end(call)
		}
		for range rapid.IntRange(1, 4).Draw(t, "the person's changes") {
			changeAtRandom(t, w)
		}
		mine := w.state()
		// A run may have changed nothing, or nothing that can go back.
		undos, err := w.rewindWith(governor.RewindOptions{Run: "r", Force: true})
		if err == nil && w.undo(undos[0].UndoToken).PartlyRedone {
			t.Fatal("a whole redo was called a part")
		}
		w.isIn(mine)
	})
}
