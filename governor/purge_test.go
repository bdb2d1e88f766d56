package governor_test

import (
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// purgeByName also purges the requests that take no space.
func (w *world) purgeByName() {
	w.t.Helper()
	var opts governor.PurgeOptions
	for _, kept := range w.trash() {
		opts.Tokens = append(opts.Tokens, kept.UndoToken)
	}
	_, err := w.reviewer.Purge(ctx, opts)
	w.check(err)
}

// pausedAt starts act, and holds it at its first disk call that matches. It
// returns a function that lets it go on and waits for its end.
func pausedAt(t *testing.T, matches func(op, path string) bool, act func()) (finish func()) {
	t.Helper()
	paused, resume, done := make(chan struct{}), make(chan struct{}), make(chan struct{})
	pause := sync.OnceFunc(func() { close(paused) })
	restore := fsys.Intercept(func(op, path string) error {
		if matches(op, path) {
			pause()
			<-resume
		}
		return nil
	})
	go func() {
		defer close(done)
		act()
	}()
	finish = sync.OnceFunc(func() {
		close(resume)
		<-done
		restore()
	})
	t.Cleanup(finish)
	select {
	case <-paused:
	case <-done:
		t.Fatal("it ended without making that call")
	}
	return finish
}

func allowEdits(o *governor.Options) {
	o.Rules = []governor.Rule{{Decision: governor.Allow, Ops: []governor.OpKind{governor.OpOverwrite}}}
	o.LockTimeout = 200 * time.Millisecond
}

func (w *world) editsAtOnce(path string) {
	w.t.Helper()
	req, err := w.try(overwrite(path, time.Now().String()))
	w.check(err)
	w.isNow(req.ID, governor.StatusExecuted)
}

func TestPurgeOfAllKeepsWhatTakesNoSpace(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "c": "c"})
	moved := w.do(move("a", "x"))
	named := w.do(move("b", "y"))
	w.do(remove("c"))
	w.purge(governor.PurgeOptions{All: true}, 1)
	w.undo(moved)
	w.purge(governor.PurgeOptions{Tokens: []governor.Token{named}}, 1)
	w.holds(tree{"a": "a", "y": "b"})
	w.reopen(func(o *governor.Options) { o.Keep = time.Nanosecond })
	w.purge(governor.PurgeOptions{}, 1)
	w.leftNothing()
}

func TestUndoOfOnePathDoesNotRestartTheRetentionOfTheRest(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	token := w.do(remove("a"), remove("b"))
	trashedAt := w.trash()[0].TrashedAt
	time.Sleep(300 * time.Millisecond)
	w.reopen(func(o *governor.Options) { o.Keep = 300 * time.Millisecond })
	w.undo(token, "a")
	if now := w.trash()[0].TrashedAt; !now.Equal(trashedAt) {
		t.Fatalf("trashed at %v, and now at %v", trashedAt, now)
	}
	w.purge(governor.PurgeOptions{}, 1)
	w.holds(tree{"a": "a"})
}

func TestEditsGoAheadWhileAPurgeUnlinks(t *testing.T) {
	w := newWorld(t, tree{"big/doomed": "x", "doc": "old"}, allowEdits)
	token := w.do(removeTree("big"))
	var err error
	finish := pausedAt(t, func(op, path string) bool { return changesTheDisk(op, path) && strings.HasSuffix(path, "/doomed") }, func() {
		_, err = w.reviewer.Purge(ctx, governor.PurgeOptions{Tokens: []governor.Token{token}})
	})
	w.editsAtOnce("doc")
	_, undoErr := w.reviewer.Undo(ctx, token, governor.UndoOptions{})
	w.failsWith(undoErr, governor.ErrExpired)
	finish()
	w.check(err)
	w.isSound()
}

func TestASlotRemovedByHandIsReportedAndCleared(t *testing.T) {
	for name, clear := range map[string]func(*world, governor.Token){
		"repair": func(w *world, _ governor.Token) { w.g.Doctor(ctx, governor.DoctorOptions{Repair: true}) },
		"purge":  func(w *world, _ governor.Token) { w.purge(governor.PurgeOptions{}, 1) },
		"purge by name": func(w *world, token governor.Token) {
			w.purge(governor.PurgeOptions{Tokens: []governor.Token{token}}, 1)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"a": "a", "b": "b"})
			w.do(remove("a"))
			token := w.do(remove("b"))
			kept := w.trash()[1]
			w.check(os.Remove(kept.Items[0].KeptAt))
			w.check(os.RemoveAll(kept.Slot))
			if findings := w.unsound(governor.DoctorOptions{}); !strings.Contains(findings, string(token)+": its slot has been removed") {
				t.Fatalf("doctor says %q", findings)
			}
			clear(w, token)
			for _, err := range w.reviewer.Rewind(ctx, governor.RewindOptions{}) {
				w.check(err)
			}
			w.holds(tree{"a": "a"})
			if findings := w.unsound(governor.DoctorOptions{}); strings.Contains(findings, "its slot") {
				t.Fatalf("doctor still says %q", findings)
			}
		})
	}
}

func TestATrashOnAnUnpluggedDiskIsNotWrittenOff(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	token := w.do(remove("a"))
	trash := w.opts.Home + "/trash"
	w.check(os.Rename(trash, trash+"-unplugged"))
	w.check(os.Symlink(trash+"-elsewhere", trash))
	w.g.Doctor(ctx, governor.DoctorOptions{Repair: true})
	w.check(os.Rename(trash+"-unplugged", trash+"-elsewhere"))
	w.undo(token)
}

func TestRepairGivesBackFreeSpaceInTheStore(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	token := w.do(remove("a"))
	waiting := w.request(overwrite("b", "parked"))
	var large []governor.Request
	for _, name := range []string{"1", "2", "3"} {
		large = append(large, w.request(overwrite(name, strings.Repeat(name, 1<<20))))
	}
	for _, req := range large {
		_, err := w.reviewer.Deny(ctx, req.ID, "")
		w.check(err)
	}
	if findings := w.unsound(governor.DoctorOptions{Repair: true}); findings != "" {
		t.Fatal(findings)
	}
	if info, err := os.Stat(w.opts.Home + "/state.db"); err != nil || info.Size() > 128<<10 {
		t.Fatalf("the store is now %+v, %v", info, err)
	}
	w.undo(token)
	w.approve(waiting)
	w.holds(tree{"a": "a", "b": "parked"})
	w.isSound()
}

func TestARootDoesNotMoveInTheMiddleOfAPurge(t *testing.T) {
	w := newWorld(t, tree{"a": "a"}, func(o *governor.Options) { o.LockTimeout = 50 * time.Millisecond })
	w.do(remove("a"))
	finish := pausedAt(t, func(_, path string) bool { return strings.HasSuffix(path, "/0-a") }, func() {
		_, _ = w.reviewer.Purge(ctx, governor.PurgeOptions{All: true})
	})
	defer finish()
	_, err := w.g.MoveRoot(ctx, w.root+"-old", w.root)
	w.failsWith(err, governor.ErrBusy, "the trash")
}
