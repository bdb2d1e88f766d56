package trash_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/trash"
)

// Package governor tests these same paths as users reach them, on more disks and with real kills.

type tree = filetest.Tree

var ctx = context.Background()

// A bench is a root with a trash, and one family of jobs.
type bench struct {
	t          testing.TB
	root, home string
	gate       *confine.Gate
	trash      *trash.Trash
	history    []trash.Token
	jobs       int
}

// memory is where syncs are free, if the system has such a place.
func memory() string {
	if _, err := os.Stat("/dev/shm"); err != nil {
		return ""
	}
	return "/dev/shm"
}

func newBench(t testing.TB, files tree, otherRoots ...string) *bench {
	t.Helper()
	dir := filetest.TempDir(t, memory())
	b := &bench{t: t, root: dir + "/root", home: dir + "/trash"}
	filetest.Write(t, b.root, files)
	var err error
	b.gate, err = confine.New(confine.Policy{Roots: append(otherRoots, b.root)})
	filetest.Check(t, err)
	b.trash = trash.New(b.home, []byte("key"))
	return b
}

func (b *bench) path(rel string) confine.Path {
	if rel == "" {
		return confine.Path{}
	} else if rel[0] != '/' {
		rel = b.root + "/" + rel
	}
	defer b.gate.Close()
	p, err := b.gate.Admit(rel, confine.Entry{})
	filetest.Check(b.t, err)
	return p
}

// move is the change from one path to another; either may be empty.
func (b *bench) move(from, to string, takenOut ...string) trash.Change {
	c := trash.Change{From: b.path(from), To: b.path(to)}
	if from != "" {
		skip := map[string]bool{}
		for _, rel := range takenOut {
			skip[rel] = true
		}
		var err error
		c.State, _, err = b.gate.Inspect(ctx, c.From, confine.InspectOptions{Skip: skip})
		b.gate.Close()
		filetest.Check(b.t, err)
	}
	return c
}

func (b *bench) write(path, content, like string) trash.Change {
	return trash.Change{To: b.path(path), Content: io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))), Like: b.path(like)}
}

func (b *bench) job() trash.Job {
	b.jobs++
	token := trash.Token(fmt.Sprintf("U-%032x", b.jobs))
	return trash.Job{Token: token, Commit: func() error {
		b.history = append(b.history, token)
		return nil
	}}
}

func (b *bench) apply(changes ...trash.Change) trash.Token {
	b.t.Helper()
	job := b.job()
	filetest.Check(b.t, b.trash.Apply(ctx, job, changes))
	return job.Token
}

func (b *bench) plan(token trash.Token, force bool, only ...string) (*trash.Undo, error) {
	for i := range only {
		only[i] = b.root + "/" + only[i]
	}
	return b.trash.PlanUndo(ctx, token, trash.UndoOptions{History: b.history, Force: force, Only: only})
}

func (b *bench) undo(token trash.Token, force bool, only ...string) trash.Token {
	b.t.Helper()
	plan, err := b.plan(token, force, only...)
	filetest.Check(b.t, err)
	job := b.job()
	filetest.Check(b.t, b.trash.Undo(ctx, job, plan))
	if plan.Repeated {
		return plan.Token
	}
	return job.Token
}

func (b *bench) holds(want tree) {
	b.t.Helper()
	filetest.Equal(b.t, "the root", filetest.Read(b.t, b.root), want)
}

func (b *bench) list() []trash.Slot {
	slots, err := b.trash.List(ctx)
	filetest.Check(b.t, err)
	return slots
}

var (
	before = tree{"a": "a", "b": "b", "doc": "old", "in/keep": "k", "in/sub/junk": "j", "in/sub/more": "m", "dir/x": "x", "link": "-> a"}
	after  = tree{"a": "b", "b": "a", "doc": "new", "out/keep": "k", "moved/x": "x", "moved/made": "m"}
)

func (b *bench) mixed() []trash.Change {
	return []trash.Change{
		b.write("moved/made", "m", ""), b.move("a", "b"), b.move("b", "a"), b.move("doc", ""), b.write("doc", "new", "doc"),
		b.move("in", "", "keep"), b.move("in/keep", "out/keep"), b.move("", "out"), b.move("dir", "moved"), b.move("link", ""),
	}
}

func TestAJobAppliesUndoesAndRedoes(t *testing.T) {
	b := newBench(t, before)
	start := filetest.Snapshot(t, b.root)
	token := b.apply(b.mixed()...)
	b.holds(after)
	undo := b.undo(token, false)
	filetest.Equal(t, "undone", filetest.Snapshot(t, b.root), start)
	if again := b.undo(token, false); again != undo {
		t.Fatalf("undone twice, as %s and %s", undo, again)
	}
	b.undo(undo, false)
	b.holds(after)

	var inEffect []bool
	for _, slot := range b.list() {
		if inEffect = append(inEffect, slot.InEffect); slot.Origin != token || slot.Err != nil {
			t.Fatalf("listed %+v", slot)
		}
	}
	if !slices.Equal(inEffect, []bool{true, false, true}) {
		t.Fatalf("in effect: %v", inEffect)
	}
	if err := b.trash.Apply(ctx, trash.Job{Token: token}, nil); err == nil || len(b.list()) != 3 {
		t.Fatalf("a token was used twice: %v", err)
	}
	if err := b.trash.Apply(ctx, trash.Job{Token: "../root"}, nil); err == nil {
		t.Fatal("a path was taken for a token")
	}
}

// dying runs act as if its process died at its nth disk call, and reports whether it did.
func dying(n int64, act func()) bool {
	var calls atomic.Int64
	defer fsys.Intercept(func(string, string) error {
		if calls.Add(1) >= n {
			return syscall.EIO
		}
		return nil
	})()
	act()
	return calls.Load() >= n
}

func TestRecoveryNeedsNothingButTheSlot(t *testing.T) {
	for n, died := int64(1), true; died; n++ {
		b := newBench(t, before)
		start, job, changes := filetest.Snapshot(t, b.root), b.job(), b.mixed()
		died = dying(n, func() { _ = b.trash.Apply(ctx, job, changes) })
		finished, err := b.trash.Recover(job.Token, trash.RecoverOptions{})
		filetest.Check(t, err)
		if finished != nil {
			b.holds(after)
		} else {
			filetest.Equal(t, fmt.Sprint("at call ", n), filetest.Snapshot(t, b.root), start)
		}
		if slots, _ := os.ReadDir(b.home); (len(slots) == 1) != (finished != nil) {
			t.Fatalf("at call %d the trash holds %v", n, slots)
		}
	}
}

func TestAFailedCommitRollsBackUnlessItIsInDoubt(t *testing.T) {
	b := newBench(t, before)
	job := b.job()
	job.Commit = func() error { return syscall.ENOSPC }
	if err := b.trash.Apply(ctx, job, b.mixed()); !errors.Is(err, syscall.ENOSPC) {
		t.Fatal(err)
	}
	b.holds(before)
	job.Commit = func() error { return trash.ErrUnfinished }
	if err := b.trash.Apply(ctx, job, b.mixed()); !errors.Is(err, trash.ErrUnfinished) {
		t.Fatal(err)
	}
	b.holds(after)
}

func TestRollbackStopsAtLaterWorkUnlessForced(t *testing.T) {
	b := newBench(t, tree{"sub/a": "a", "b": "b"})
	job := b.job()
	job.Commit = func() error {
		filetest.Check(t, os.Remove(b.root+"/sub"))
		filetest.Write(t, b.root, tree{"sub": "a file now", "b": "theirs", "new": "edited"})
		return errors.New("no")
	}
	if err := b.trash.Apply(ctx, job, []trash.Change{b.move("sub/a", ""), b.move("b", ""), b.write("new", "n", "")}); !errors.Is(err, trash.ErrUnfinished) {
		t.Fatal(err)
	}
	if err := b.trash.Purge(ctx, trash.Job{}, []trash.Token{job.Token}); !errors.Is(err, trash.ErrUnfinished) || !errors.Is(b.list()[0].Err, trash.ErrUnfinished) {
		t.Fatalf("purging an unfinished job: %v", err)
	}
	_, err := b.trash.Recover(job.Token, trash.RecoverOptions{Force: true})
	filetest.Check(t, err)
	const aside = ".conflict-00000000"
	b.holds(tree{"sub/a": "a", "b": "b", "sub" + aside: "a file now", "b" + aside: "theirs", "new" + aside: "edited"})
}

func TestWhatIsNotAsApprovedIsPutBack(t *testing.T) {
	b := newBench(t, before)
	changes := b.mixed()
	filetest.Write(t, b.root, tree{"doc": "edited since"})
	was := filetest.Snapshot(t, b.root)
	if err := b.trash.Apply(ctx, b.job(), changes); !errors.Is(err, trash.ErrChanged) || !strings.Contains(err.Error(), "doc") {
		t.Fatal(err)
	}
	filetest.Equal(t, "rolled back", filetest.Snapshot(t, b.root), was)
}

func TestUndoReportsOrTrashesLaterWork(t *testing.T) {
	b := newBench(t, before)
	token := b.apply(b.mixed()...)
	filetest.Write(t, b.root, tree{"doc": "edited", "in/new": "n"})
	later := filetest.Read(t, b.root)
	_, err := b.plan(token, false)
	if conflict, ok := errors.AsType[*trash.ConflictError](err); !ok || len(conflict.Conflicts) != 2 || !strings.Contains(err.Error(), "doc") {
		t.Fatal(err)
	}
	undo := b.undo(token, true)
	b.holds(before)
	b.undo(undo, false)
	b.holds(later)
}

func TestPartsComeBackOneAtATime(t *testing.T) {
	b := newBench(t, before)
	token := b.apply(b.mixed()...)
	junk := b.undo(token, false, "in/sub/junk")
	b.undo(token, false, "dir/x", "a")
	b.undo(token, false, "out/keep")
	b.holds(tree{"a": "a", "b": "b", "doc": "new", "in/keep": "k", "in/sub/junk": "j", "dir/x": "x", "moved/made": "m"})
	if again := b.undo(token, false, "in/sub/junk"); again != junk {
		t.Fatalf("undone twice, as %s and %s", junk, again)
	}
	if _, err := b.plan(token, false, "never"); !errors.Is(err, trash.ErrUntouched) {
		t.Fatal(err)
	}
	partly := filetest.Read(t, b.root)
	b.undo(b.undo(token, false), false)
	b.holds(partly)
	b.undo(token, false)
	b.holds(before)
}

func TestSavedCopiesComeBackOverWhateverIsThere(t *testing.T) {
	b := newBench(t, before)
	start, job := filetest.Read(t, b.root), b.job()
	filetest.Check(t, b.trash.Save(ctx, job, []confine.Path{b.path("doc"), b.path("in"), b.path("in/keep"), b.path("link")}))
	filetest.Write(t, b.root, tree{"doc": "written in place"})
	filetest.Check(t, os.RemoveAll(b.root+"/in"))
	later := filetest.Read(t, b.root)
	if plan, err := b.plan(job.Token, false); err != nil || !plan.Snapshot {
		t.Fatal(plan, err)
	}
	undo := b.undo(job.Token, false)
	b.holds(start)
	b.undo(undo, false)
	b.holds(later)
}

func TestAnotherFilesystemGetsACopyAndItsOwnSlot(t *testing.T) {
	if memory() == "" {
		t.Skip("there is no second filesystem")
	}
	far := filetest.TempDir(t, "")
	filetest.Write(t, far, tree{"c": "c", "gone": "g"})
	b := newBench(t, tree{"dir/a": "a", "dir/link": "-> a", "dir/stays": "s"}, far)
	start := filetest.Snapshot(t, b.root)
	token := b.apply(b.move("dir", far+"/dir", "stays"), b.move("dir/stays", "stays"), b.move(far+"/c", "c"), b.move(far+"/gone", ""))
	filetest.Equal(t, "the other root", filetest.Read(t, far), tree{"dir/a": "a", "dir/link": "-> a"})
	filetest.Write(t, b.root, tree{"c": "edited"})
	b.undo(token, false)
	filetest.Equal(t, "undone", filetest.Snapshot(t, b.root), start)
	filetest.Equal(t, "the other root", filetest.Read(t, far), tree{"c": "edited", "gone": "g"})

	filetest.Check(t, b.trash.Purge(ctx, trash.Job{}, b.history))
	if left, _ := os.ReadDir(far); len(left) != 2 {
		t.Fatalf("the other root holds %v", left)
	}
}

func TestAPartOfATreeMovesBackFromAnotherFilesystem(t *testing.T) {
	if memory() == "" {
		t.Skip("there is no second filesystem")
	}
	for _, name := range []string{"dir/sub/b", "far/sub/b"} {
		far := filetest.TempDir(t, "")
		b := newBench(t, tree{"dir/a": "a", "dir/sub/b": "b", "dir/sub/c": "c"}, far)
		token := b.apply(b.move("dir", far+"/far"))
		filetest.Write(t, far, tree{"far/a": "edited", "far/sub/b": "edited"})
		only := b.root + "/" + name
		if strings.HasPrefix(name, "far") {
			only = far + "/" + name
		}
		plan, err := b.trash.PlanUndo(ctx, token, trash.UndoOptions{History: b.history, Only: []string{only}})
		filetest.Check(t, err)
		filetest.Check(t, b.trash.Undo(ctx, b.job(), plan))
		b.holds(tree{"dir/sub/b": "edited"})
		if _, err := os.Lstat(far + "/far/sub/b"); err == nil {
			t.Error("it is in both places")
		}
		rest := b.undo(token, false)
		b.holds(tree{"dir/a": "edited", "dir/sub/b": "edited", "dir/sub/c": "c"})
		b.undo(rest, false)
		b.holds(tree{"dir/sub/b": "edited"})
	}
}

func TestPurgeMarksBeforeItUnlinks(t *testing.T) {
	for n, died := int64(1), true; died; n++ {
		b := newBench(t, before)
		token := b.apply(b.mixed()...)
		kept := filetest.Read(t, b.home)
		died = dying(n, func() { _ = b.trash.Purge(ctx, trash.Job{}, b.history) })
		if _, err := b.plan(token, false); err == nil {
			filetest.Equal(t, "a slot that can be undone", filetest.Read(t, b.home), kept)
		} else if slots := b.list(); len(slots) > 0 && (!errors.Is(err, trash.ErrPurged) || !errors.Is(slots[0].Err, trash.ErrPurged)) {
			t.Fatalf("at call %d: %v", n, err)
		}
		if len(b.list()) > 0 {
			filetest.Check(t, b.trash.Purge(ctx, trash.Job{}, b.history))
		}
		filetest.Check(t, b.trash.Sweep())
		filetest.Equal(t, "the trash", filetest.Read(t, b.home), nil)
	}
}

// FuzzManifest splices bytes into a real manifest. Unless that changes nothing,
// the slot must be unreadable, and nothing may act on it.
func FuzzManifest(f *testing.F) {
	f.Add(uint16(0), uint16(0), "")
	f.Add(uint16(0), uint16(65535), "")
	f.Add(uint16(13), uint16(1), "2")
	f.Add(uint16(400), uint16(1), "x")
	f.Add(uint16(65535), uint16(0), "\n")
	f.Add(uint16(0), uint16(65535), `{"format": 1, "changes": [null, {"item": "/etc", "replaces": 9}], "mac": ""}`)
	b := newBench(f, before)
	token := b.apply(b.mixed()...)
	file := b.list()[0].Dir + "/manifest.json"
	genuine, err := os.ReadFile(file)
	filetest.Check(f, err)
	f.Fuzz(func(t *testing.T, at, drop uint16, insert string) {
		b.t = t
		start := min(int(at), len(genuine))
		edited := string(genuine[:start]) + insert + string(genuine[min(start+int(drop), len(genuine)):])
		filetest.Check(t, os.WriteFile(file, []byte(edited), 0o600))
		_, planErr := b.plan(token, true)
		if edited == string(genuine) {
			filetest.Check(t, planErr)
			return
		}
		_, recoverErr := b.trash.Recover(token, trash.RecoverOptions{Force: true})
		for _, err := range []error{planErr, recoverErr, b.trash.Purge(ctx, trash.Job{}, b.history), b.list()[0].Err} {
			if !errors.Is(err, trash.ErrUnreadable) {
				t.Fatalf("got %v", err)
			}
		}
		b.holds(after)
	})
}

func TestANewerManifestSaysSo(t *testing.T) {
	b := newBench(t, before)
	b.apply(b.move("a", ""))
	filetest.Write(t, b.list()[0].Dir, tree{"manifest.json": `{"format": 2, "changes": "of another shape"}`})
	if err := b.list()[0].Err; !errors.Is(err, trash.ErrUnreadable) || !strings.Contains(err.Error(), "format 2") {
		t.Fatal(err)
	}
}

// overlayfs will not rename a directory of a lower layer.
func TestADirectoryThatWillNotRenameGoesEntryByEntry(t *testing.T) {
	files := tree{"dir/a": "a", "dir/sub/b": "b", "dir/sub/link": "-> b", "other": "o"}
	for n, died := int64(1), true; died; n++ {
		b := newBench(t, files)
		job, changes := b.job(), []trash.Change{b.move("dir", "")}
		var calls atomic.Int64
		restore := fsys.Intercept(func(op, path string) error {
			if calls.Add(1) >= n {
				return syscall.EIO
			} else if op == "rename" && (path == b.root+"/dir" || path == b.root+"/dir/sub") {
				return syscall.EXDEV
			}
			return nil
		})
		err := b.trash.Apply(ctx, job, changes)
		restore()
		if died = calls.Load() >= n; !died {
			filetest.Check(t, err)
		}
		finished, err := b.trash.Recover(job.Token, trash.RecoverOptions{})
		if filetest.Check(t, err); finished != nil {
			b.holds(tree{"other": "o"})
			b.undo(job.Token, false)
		}
		b.holds(files)
	}
}

// A rename can be refused with nothing in a stat to warn of it, as out of a quota's project.
func TestASecondAttemptStartsFromTheSameChanges(t *testing.T) {
	b := newBench(t, before)
	changes := b.mixed()
	refused := false
	restore := fsys.Intercept(func(op, path string) error {
		if op == "rename" && path == b.root+"/link" && !refused {
			refused = true
			return syscall.EXDEV
		}
		return nil
	})
	defer restore()
	token := b.apply(changes...)
	if _, err := os.Stat(b.root + "/.filegov-trash/" + string(token)); err != nil {
		t.Fatalf("the second attempt made no slot in the root: %v", err)
	}
	b.undo(token, false)
	got := filetest.Read(t, b.root)
	maps.DeleteFunc(got, func(path, _ string) bool { return strings.HasPrefix(path, ".filegov-trash") })
	filetest.Equal(t, "the root", got, before)
}

func TestAnErrorAmongTheChangesStopsTheJobBeforeItStarts(t *testing.T) {
	b := newBench(t, before)
	refusal := errors.New("refused")
	err := b.trash.ApplySeq(ctx, b.job(), func(yield func(trash.Change, error) bool) {
		if yield(b.move("a", ""), nil) {
			yield(trash.Change{}, refusal)
		}
	})
	if !errors.Is(err, refusal) || len(b.list()) > 0 {
		t.Errorf("got %v, and the slots %+v", err, b.list())
	}
	b.holds(before)
}
