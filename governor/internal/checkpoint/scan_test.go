package checkpoint

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/pattern"
)

type tree = filetest.Tree

// A bed is one root and one store.
type bed struct {
	t     filetest.TB
	root  string
	store *Store
	opts  ScanOptions
}

func newBed(t filetest.TB, files tree) *bed {
	place := filetest.NewPlace(t, files)
	return &bed{t: t, root: place.Root, store: New(place.Home), opts: ScanOptions{Limit: 1 << 30}}
}

func (b *bed) check(err error)        { b.t.Helper(); filetest.Check(b.t, err) }
func (b *bed) path(rel string) string { return filepath.Join(b.root, rel) }
func (b *bed) write(files tree)       { filetest.Write(b.t, b.root, files) }

func (b *bed) try(ctx context.Context, only ...string) (*Scan, error) {
	r, err := b.store.Lock(context.Background(), b.root)
	b.check(err)
	defer r.Unlock()
	opts := b.opts
	for _, rel := range only {
		opts.Only = append(opts.Only, b.path(rel))
	}
	scan, err := r.Scan(ctx, opts)
	if err != nil {
		return nil, err
	}
	return scan, r.Commit(scan, "", nil)
}

func (b *bed) scan(only ...string) *Scan {
	b.t.Helper()
	scan, err := b.try(context.Background(), only...)
	b.check(err)
	return scan
}

// changed checks a scan's changes, written as +new, -gone, ~changed and from>to.
func (b *bed) changed(scan *Scan, want ...string) {
	b.t.Helper()
	var got []string
	for _, c := range scan.Changes {
		switch {
		case c.To != "":
		case c.From != "":
			got = append(got, c.From+">"+c.Path)
		case c.Before == nil:
			got = append(got, "+"+c.Path)
		case c.After == nil:
			got = append(got, "-"+c.Path)
		default:
			got = append(got, "~"+c.Path)
		}
	}
	if text := strings.ReplaceAll(strings.Join(got, " "), b.root+"/", ""); text != strings.Join(want, " ") {
		b.t.Fatalf("the changes are %q, want %q", text, want)
	}
}

func (b *bed) leavesOut(scan *Scan, want ...string) {
	b.t.Helper()
	var got []string
	for _, gap := range scan.After.Coverage().LeftOut {
		got = append(got, strings.TrimPrefix(gap.Path, b.root+"/")+" "+string(gap.Reason))
	}
	if !slices.Equal(got, want) {
		b.t.Fatalf("left out are %q, want %q", got, want)
	}
}

func (b *bed) saved(scan *Scan, rel string) string {
	b.t.Helper()
	data, err := os.ReadFile(b.store.PathOf(scan.After.At(b.path(rel)).Hash))
	b.check(err)
	return string(data)
}

// settle waits until the files are old enough for their times to be trusted.
func settle() { time.Sleep(30 * time.Millisecond) }

// calls returns the root's files that were opened, and how often the store was synced.
func (b *bed) calls(work func()) (opened []string, syncs int) {
	var mu sync.Mutex
	defer fsys.Intercept(func(op, path string) error {
		mu.Lock()
		defer mu.Unlock()
		if rel, ok := strings.CutPrefix(path, b.root+"/"); ok && op == "open" && strings.HasSuffix(rel, ".txt") {
			opened = append(opened, rel)
		}
		if op == "sync" {
			syncs++
		}
		return nil
	})()
	work()
	return opened, syncs
}

func TestAScanListsEveryKindOfChange(t *testing.T) {
	b := newBed(t, tree{"edit": "1", "gone/a": "a", "link": "-> x", "mode": "m", "old/b": "b", "same": "s", "swap": "file"})
	b.changed(b.scan())
	b.write(tree{"edit": "2", "new/c": "c"})
	b.check(errors.Join(
		os.RemoveAll(b.path("gone")), os.Chmod(b.path("mode"), 0o700), os.Rename(b.path("old"), b.path("renamed")),
		os.Remove(b.path("link")), os.Symlink("y", b.path("link")), os.Remove(b.path("swap")), os.Mkdir(b.path("swap"), 0o755),
	))
	b.changed(b.scan(), "~edit", "-gone", "-gone/a", "~link", "~mode", "+new", "+new/c", "old>renamed", "old/b>renamed/b", "~swap")
	b.changed(b.scan())
}

func TestAScanReadsOnlyWhatChanged(t *testing.T) {
	b := newBed(t, tree{"a.txt": "a", "dir/b.txt": "b", "dir/c.txt": "c"})
	settle()
	b.scan()
	if opened, syncs := b.calls(func() { b.scan() }); len(opened) > 0 || syncs > 0 {
		t.Fatalf("with nothing changed, a scan opened %q and synced %d times", opened, syncs)
	}
	b.write(tree{"a.txt": "longer"})
	b.check(os.Rename(b.path("dir"), b.path("moved")))
	if opened, _ := b.calls(func() { b.scan() }); !slices.Equal(opened, []string{"a.txt"}) {
		t.Fatalf("after one edit and a rename, a scan opened %q", opened)
	}
}

func TestAFileThatIsReadAgainAndFoundTheSameCostsNoSync(t *testing.T) {
	b := newBed(t, tree{"a.txt": "a"})
	settle()
	x := b.scan().After
	x.At(b.path("a.txt")).set(racy, true)
	r, err := b.store.Lock(t.Context(), b.root)
	b.check(err)
	b.check(r.write(indexFile, x))
	r.Unlock()
	if opened, syncs := b.calls(func() { b.scan() }); len(opened) != 1 || syncs > 0 {
		t.Fatalf("the scan opened %q and synced %d times", opened, syncs)
	}

	b.check(os.Remove(b.store.PathOf(x.At(b.path("a.txt")).Hash)))
	if got := b.saved(b.scan(), "a.txt"); got != "a" {
		t.Fatalf("a copy that had been removed was saved again as %q", got)
	}
}

func TestAnEditThatKeepsEveryTimeIsSeenWithinTheTick(t *testing.T) {
	b := newBed(t, tree{"a": "one"})
	first := b.scan().After
	b.write(tree{"a": "two"})

	// Make the index say what a disk with a coarse clock would have said.
	var dirs fsys.Dirs
	defer dirs.Close()
	st, err := dirs.Stat(b.path("a"))
	b.check(err)
	e := first.At(b.path("a"))
	e.takeStat(st)
	e.set(racy, isRacy(time.Now().Truncate(time.Second).UnixNano(), time.Now()))
	r, err := b.store.Lock(t.Context(), b.root)
	b.check(err)
	b.check(r.write(indexFile, first))
	r.Unlock()

	scan := b.scan()
	b.changed(scan, "~a")
	if got := b.saved(scan, "a"); got != "two" {
		t.Fatalf("saved %q", got)
	}
}

func TestALimitedScanLeavesTheRestForLater(t *testing.T) {
	b := newBed(t, tree{"a": "1", "app.db": "1", "app.db-wal": "1", "dir/b": "1", "dir/c": "1"})
	b.scan()
	b.write(tree{"a": "22", "app.db-wal": "22", "dir/b": "22", "dir/c": "22", "x/y/z": "new"})
	b.write(tree{"dir/unseen": "u"})
	settle()
	b.changed(b.scan("dir/b", "x/y/z", "app.db"), "~app.db-wal", "~dir/b", "+x", "+x/y", "+x/y/z", "~app.db")
	b.changed(b.scan(), "~a", "~dir/c", "+dir/unseen")
}

func TestWhatIsLeftOutIsNamedAndNeverAChange(t *testing.T) {
	const tag = cacheTagSignature + "\n"
	b := newBed(t, tree{"cache/CACHEDIR.TAG": tag, "cache/a": "a", "fake/CACHEDIR.TAG": "no", "src/b": "b", "tmp/c": "c", "x.log": "l"})
	b.opts.Scratch = []string{"tmp", "*.log"}
	b.leavesOut(b.scan(), "cache cache", "tmp scratch", "x.log scratch")

	b.write(tree{"cache/more": "m", "src/CACHEDIR.TAG": tag, "tmp/more": "m", "x.log": "longer"})
	scan := b.scan()
	b.changed(scan, "+src/CACHEDIR.TAG")
	b.leavesOut(scan, "cache cache", "tmp scratch", "x.log scratch")

	b.opts.Scratch = nil
	b.check(os.RemoveAll(b.path("cache")))
	scan = b.scan()
	b.changed(scan)
	b.leavesOut(scan)
	if len(scan.Lost) != 1 || scan.Lost[0].Path != b.path("cache") || b.saved(scan, "tmp/more") != "m" {
		t.Fatalf("lost %v", scan.Lost)
	}
}

func TestOnlyScratchThatCanLieInTheRootHasTheIndexWrittenAgain(t *testing.T) {
	b := newBed(t, tree{"a/plans/x": "x", "b/x": "x", "c/x": "x"})
	settle()
	b.scan()
	b.opts.Scratch = []string{pattern.Quote(b.root) + "-other/*/plans"}
	if _, syncs := b.calls(func() { b.leavesOut(b.scan()) }); syncs > 0 {
		t.Fatalf("a pattern for another directory cost %d syncs", syncs)
	}
	b.opts.Scratch = []string{pattern.Quote(filepath.Dir(b.root)) + "/*/*/plans", pattern.Quote(b.root) + "/b/**", "c/x"}
	b.opts.Anchors = []string{b.root}
	b.leavesOut(b.scan(), "a/plans scratch", "b scratch", "c/x scratch")
}

func TestPastTheLimitTheLargestAreOnlyWatched(t *testing.T) {
	b := newBed(t, tree{"large": strings.Repeat("l", 900), "medium": strings.Repeat("m", 500), "small": "s"})
	b.opts.Limit = 1000
	scan := b.scan()
	if scan.After.At(b.path("small")).is(cloned) {
		t.Skip("clones are free on this disk")
	}
	b.leavesOut(scan, "large too_large")

	b.write(tree{"medium": strings.Repeat("m", 1500), "new": "n"})
	b.leavesOut(b.scan(), "large too_large", "new too_large")
	b.check(os.Rename(b.path("medium"), b.path("moved")))
	b.leavesOut(b.scan(), "large too_large", "new too_large")

	b.check(os.Remove(b.path("moved")))
	scan = b.scan()
	b.changed(scan, "-moved")
	b.leavesOut(scan)
}

func TestAScanThatRunsOutOfTimeKeepsItsProgress(t *testing.T) {
	files := tree{}
	for i := range 100 {
		files[fmt.Sprint(i, ".txt")] = fmt.Sprint(i)
	}
	b := newBed(t, files)
	settle()
	ctx, cancel := context.WithCancel(t.Context())
	var mu sync.Mutex
	saved := 0
	b.opts.Progress = func(files int, _ int64) {
		mu.Lock()
		defer mu.Unlock()
		saved += files
		if saved == 60 {
			cancel()
		}
	}
	if _, err := b.try(ctx); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	var scan *Scan
	if opened, _ := b.calls(func() { scan = b.scan() }); len(opened) > 40 {
		t.Fatalf("after 60 of 100 files, the retry read %d", len(opened))
	}
	for name, content := range files {
		if got := b.saved(scan, name); got != content {
			t.Fatalf("%s was saved as %q", name, got)
		}
	}
}

func TestAFileThatKeepsChangingIsMarked(t *testing.T) {
	b := newBed(t, tree{"log": "0", "quiet": "q"})
	content := "0"
	restore := fsys.Intercept(func(op, path string) error {
		if op == "stat" && path == b.path("log") {
			content += "0"
			return os.WriteFile(path, []byte(content), 0o644)
		}
		return nil
	})
	x := b.scan().After
	restore()
	if !x.At(b.path("log")).Unsteady() || x.At(b.path("quiet")).Unsteady() {
		t.Fatal("only the file that changed should be marked")
	}
	if scan := b.scan(); scan.After.At(b.path("log")).Unsteady() || b.saved(scan, "log") != content {
		t.Fatal("it was not saved once it held still")
	}
}

func TestAFileWithHolesIsSavedWhole(t *testing.T) {
	content := "head" + strings.Repeat("\x00", 3*blockSize)
	b := newBed(t, tree{"sparse": content})
	if b.saved(b.scan(), "sparse") != content {
		t.Fatal("the copy differs")
	}
}

func TestTheIndexKnowsWhoMadeAnEntry(t *testing.T) {
	b := newBed(t, tree{"dist/old": "o", "mine": "m"})
	b.scan()
	b.opts.Maker = "run"
	b.write(tree{"made/a": "a", "shared/b": "b", "mine": "edited"})
	b.scan()
	b.check(errors.Join(os.Rename(b.path("made"), b.path("renamed")), os.Rename(b.path("mine"), b.path("dist/mine"))))
	b.scan()
	b.opts.Maker = ""
	b.write(tree{"shared/b": "a person's"})
	x := b.scan().After
	for rel, want := range map[string]bool{"renamed": true, "shared": false, "dist/mine": false, "dist": false, "missing": false} {
		if x.MadeBy("run", b.path(rel)) != want {
			t.Errorf("made by the run: %s should be %v", rel, want)
		}
	}
	if !x.HoldsMoved(b.path("dist")) || x.HoldsMoved(b.path("shared")) {
		t.Error("only dist holds something that was moved")
	}
}

func TestSweepFreesOnlyWhatNothingNames(t *testing.T) {
	b := newBed(t, tree{"a": "first", "twin": "first"})
	first := b.scan().After.At(b.path("a")).Hash
	b.write(tree{"a": "second", "twin": "second"})
	b.scan()
	b.write(tree{"a": "third", "twin": "third"})
	third := b.scan().After.At(b.path("a")).Hash
	if objects, _ := b.store.Objects(); len(objects) != 3 {
		t.Fatalf("three versions take %d objects", len(objects))
	}
	b.check(b.store.Sweep(t.Context(), func() (map[Hash]bool, error) { return map[Hash]bool{first: true}, nil }))
	if objects, _ := b.store.Objects(); len(objects) != 2 || objects[first] == 0 || objects[third] == 0 {
		t.Fatalf("the sweep left %v", objects)
	}
}

func TestAMoveThatWasInterruptedIsFinished(t *testing.T) {
	b := newBed(t, tree{"a": "a"})
	b.scan()
	old, moved := b.root, b.root+"-moved"
	b.check(os.Rename(b.store.DirOf(old), b.store.DirOf(moved))) // the first of its two steps

	b.check(b.store.Move(t.Context(), old, moved))
	roots, err := b.store.Roots()
	b.check(err)
	index, err := b.store.Read(moved)
	b.check(err)
	if !slices.Equal(roots, []string{moved}) || index.At(moved+"/a") == nil {
		t.Fatalf("the roots are %q, and the index is %+v", roots, index)
	}
}
