//go:build disks && linux

package governor_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

const nobody = 65534

// rerun runs tests of this binary as a user, with their roots and homes in the given directories.
func rerun(t *testing.T, uid uint32, roots, homes string, args ...string) {
	t.Helper()
	dir := filetest.TempDir(t, "")
	run(t, "cp", os.Args[0], dir+"/test")
	for _, path := range []string{dir, roots, homes} {
		run(t, "chmod", "a+rwx", path)
	}
	cmd := exec.Command(dir+"/test", append(args, "-test.v", "-rapid.checks=30")...)
	cmd.Dir, cmd.SysProcAttr = dir, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, rootParentEnv + "=" + roots, homeParentEnv + "=" + homes}
	out, err := cmd.CombinedOutput()
	if passed := bytes.Count(out, []byte("\n--- PASS")); err != nil || passed == 0 {
		lines := strings.FieldsFunc(string(out), func(r rune) bool { return r == '\n' })
		t.Fatalf("%v\n%s", err, strings.Join(slices.DeleteFunc(lines, func(line string) bool {
			return strings.HasPrefix(line, "=== ") || strings.Contains(line, "--- PASS")
		}), "\n"))
	} else {
		t.Logf("%d passed, %d skipped", passed, bytes.Count(out, []byte("--- SKIP")))
	}
}

func TestDisksAllBehaveAlike(t *testing.T) {
	// The tests of the hook and of stored formats bring their own disk, and the rest are long or need root.
	const skip = "-test.skip=^Test(Disks|Faults|Killed|Limits|Hook|Format)|Upgrade|InProportion|^Example"
	local := func(t *testing.T) string { return filetest.TempDir(t, "") }
	t.Run("tmpfs", func(t *testing.T) { dir := tmpfs(t, ""); rerun(t, 0, dir, dir, skip) })
	t.Run("home on another filesystem", func(t *testing.T) { rerun(t, 0, local(t), tmpfs(t, ""), skip) })
	t.Run("exFAT", func(t *testing.T) { rerun(t, 0, newDisk(t, "exfat").dir, tmpfs(t, ""), skip) })
	t.Run("not root", func(t *testing.T) { dir := tmpfs(t, ""); rerun(t, nobody, dir, dir, skip) })
}

func TestDisksWithoutExchangeRecoverToo(t *testing.T) {
	onDisks(t, newDisk(t, "exfat").dir, tmpfs(t, ""))
	untilDone(t, func(t filetest.TB, n int64) bool {
		tr := newTrial(t, mixed, "")
		tr.req = tr.request(tr.plan()...)
		died := dyingAt(n, changesTheDisk, func() { _, _ = tr.reviewer.Approve(ctx, tr.req.ID, governor.ApproveOptions{}) })
		tr.finish(tr.settle())
		return died
	})
}

func TestDisksThatRenumberInodesStillUndo(t *testing.T) {
	d := newDisk(t, "exfat")
	onDisks(t, d.dir, tmpfs(t, ""))
	tr := newTrial(t, mixed, "")
	token := tr.do(tr.plan()...)
	d.remount()
	tr.undo(token)
	tr.holds(mixed.before)
}

// fill leaves a filesystem with so many free pages, and returns the file that takes the rest.
func fill(t filetest.TB, dir string, freePages int64) string {
	var st unix.Statfs_t
	filetest.Check(t, unix.Statfs(dir, &st))
	path := filepath.Join(dir, "filler")
	filetest.Check(t, os.WriteFile(path, make([]byte, (int64(st.Bavail)-freePages)*st.Bsize), 0o600))
	return path
}

func TestDisksThatFillUpLoseNothing(t *testing.T) {
	large := strings.Repeat("x", 20_000)
	s := mixed
	s.after = maps.Clone(mixed.after)
	s.after["large"] = large
	s.ops = func() []governor.Op { return append(mixed.ops(), overwrite("large", large)) }
	for _, shared := range []bool{true, false} {
		untilDone(t, func(a filetest.TB, n int64) bool {
			small := tmpfs(a, "size=1m")
			if onDisks(t, small, small); !shared {
				onDisks(t, small, "/dev/shm")
			}
			tr := newTrial(a, s, "")
			tr.list() // makes the store
			filler := fill(a, small, n-1)
			var err error
			if tr.req, err = tr.try(tr.plan()...); err != nil {
				tr.failsWith(err, governor.ErrFailed, "no space")
				tr.isAsIt(tr.start)
				return true
			}
			req, err := tr.reviewer.Approve(ctx, tr.req.ID, governor.ApproveOptions{})
			if err != nil { // and before any space is freed:
				tr.failsWith(err, governor.ErrFailed, "no space")
				if tr.isAsIt(tr.start); req.UndoToken != "" {
					a.Fatalf("a token was given: %+v", req)
				}
			}
			tr.check(os.Remove(filler))
			tr.finish(tr.settle())
			return err != nil
		})
	}
}

func TestDisksThatAreFullCanBePurged(t *testing.T) {
	small := tmpfs(t, "size=1m")
	onDisks(t, small, small)
	w := newWorld(t, tree{"large": strings.Repeat("x", 300_000), "a": "a"})
	w.do(remove("large"))
	fill(t, small, 0)
	w.purge(governor.PurgeOptions{All: true}, 1)
	w.do(overwrite("a", "there is room again"))
}

func TestDisksKeepAllMetadataAcrossFilesystems(t *testing.T) {
	w := newWorld(t, tree{"tree/file": "content", "tree/link": "-> file", "tree/sub/": "", "tree/left": "behind"})
	far := newDisk(t, "xfs").dir
	w.reopen(func(o *governor.Options) { o.Roots = append(o.Roots, far) })
	sparse := w.sparse("tree/sparse", 64<<20)
	_, err := sparse.WriteAt([]byte("island"), 32<<20)
	w.check(err)
	w.check(os.Link(w.path("tree/file"), w.path("tree/sub/twin")))
	w.check(unix.Mkfifo(w.path("tree/fifo"), 0o666))
	for _, rel := range []string{"tree/file", "tree/link", "tree/sub"} {
		w.check(os.Lchown(w.path(rel), 1234, 5678))
		filetest.SetXattr(w.path(rel), "user.note", rel)
	}
	w.check(os.Chmod(w.path("tree/file"), 0o750|fs.ModeSetuid))
	w.check(os.Chmod(w.path("tree/sub"), 0o550|fs.ModeSetgid))
	w.check(os.Chtimes(w.path("tree/sub"), time.Time{}, time.Unix(1e9, 5)))
	start := w.snapshot()

	token := w.do(move(w.path("tree/left"), w.path("left")), move(w.path("tree"), far+"/"))
	want := maps.Clone(start)
	delete(want, "tree/left")
	filetest.Equal(t, "the copy", filetest.Snapshot(t, far), want)
	var file, twin, holes unix.Stat_t
	w.check(errors.Join(unix.Stat(far+"/tree/file", &file), unix.Stat(far+"/tree/sub/twin", &twin), unix.Stat(far+"/tree/sparse", &holes)))
	if file.Ino != twin.Ino || holes.Blocks > 1000 {
		t.Fatalf("inodes %d and %d; %d blocks", file.Ino, twin.Ino, holes.Blocks)
	}
	w.undo(token)
	w.isAsIt(start)
	filetest.Equal(t, "the other disk", filetest.Read(t, far), nil)

	token = w.do(move(w.path("tree/left"), far+"/"))
	filetest.Write(t, far, tree{"left": "edited there"})
	w.undo(token)
	if got, _ := os.ReadFile(w.path("tree/left")); string(got) != "edited there" {
		t.Fatalf("moved back as %q", got)
	}
}

func TestDisksWithoutFeaturesGiveThemBackOnUndo(t *testing.T) {
	w := newWorld(t, tree{"script": "#!/bin/sh", "linked/link": "-> x"})
	stick := newDisk(t, "exfat").dir
	w.reopen(func(o *governor.Options) { o.Roots = append(o.Roots, stick) })
	w.check(os.Chmod(w.path("script"), 0o710))
	filetest.SetXattr(w.path("script"), "user.note", "kept")
	start := w.snapshot()
	w.cannotApprove(w.request(move(w.path("linked"), stick+"/")), governor.ErrFailed, "link")
	w.undo(w.do(move(w.path("script"), stick+"/")))
	w.isAsIt(start)
}

func TestDisksMountedInsideARoot(t *testing.T) {
	for _, kind := range []string{"tmpfs", "bind"} {
		t.Run(kind, func(t *testing.T) {
			w := newWorld(t, tree{"a": "a"})
			if kind == "bind" {
				mount(t, filetest.TempDir(t, ""), w.path("holder/mnt"), "", unix.MS_BIND, "")
			} else {
				mount(t, "tmpfs", w.path("holder/mnt"), "tmpfs", 0, "")
			}
			w.write(tree{"holder/mnt/b": "b", "holder/mnt/sub/c": "c"})
			for _, op := range []governor.Op{removeTree("holder"), removeTree("holder/mnt"), move("holder", "moved")} {
				w.refuses(op, governor.ErrProtected, "mount point")
			}
			token := w.do(move("a", "holder/mnt/"), move("holder/mnt/b", "b"), removeTree("holder/mnt/sub"))
			w.holds(tree{"holder/mnt/a": "a", "b": "b"})
			if ignore, _ := os.ReadFile(w.path("holder/mnt/.filegov-trash/.gitignore")); string(ignore) != "*\n" {
				t.Fatalf("the mount's trash ignores %q", ignore)
			}
			w.undo(token)
			w.holds(tree{"a": "a", "holder/mnt/b": "b", "holder/mnt/sub/c": "c"})
		})
	}
}

func TestDisksMountedInsideTheTrashAreNotPurged(t *testing.T) {
	w := newWorld(t, tree{"dir/a": "a"})
	w.do(removeTree("dir"))
	precious := filetest.TempDir(t, "")
	filetest.Write(t, precious, tree{"keep": "me"})
	mount(t, precious, w.trash()[0].Items[0].KeptAt+"/mnt", "", unix.MS_BIND, "")
	_, err := w.reviewer.Purge(ctx, governor.PurgeOptions{All: true})
	w.failsWith(err, governor.ErrFailed, "mount point")
	filetest.Equal(t, "the mount", filetest.Read(t, precious), tree{"keep": "me"})
}

// A rename out of a quota's project fails, though mount and device are the same.
func TestDisksThatForbidARenameWithinOneMount(t *testing.T) {
	d := newDisk(t, "xfs")
	onDisks(t, d.dir, d.dir)
	tr := newTrial(t, mixed, "")
	run(t, "xfs_io", "-c", "chproj -R 7", "-c", "chattr -R +P", tr.root)
	filetest.Write(t, tr.outside, tree{"probe": ""})
	if err := os.Rename(tr.outside+"/probe", tr.path("probe")); !errors.Is(err, syscall.EXDEV) {
		t.Fatalf("renaming into the project: %v", err)
	}
	tr.req = tr.approve(tr.request(tr.plan()...))
	tr.finish(tr.settle())
}

// overlayfs, as in a container, refuses to rename a directory of a lower layer.
func TestDisksThatWillNotRenameADirectory(t *testing.T) {
	s := scenario{
		before: tree{"gone/a": "a", "gone/sub/b": "b", "dir/sub/c": "c", "doc": "old"},
		after:  tree{"moved/sub/c": "c", "doc": "new"},
		ops: func() []governor.Op {
			return []governor.Op{removeTree("gone"), move("dir", "moved"), overwrite("doc", "new")}
		},
	}
	untilDone(t, func(a filetest.TB, n int64) bool {
		layers := tmpfs(a, "")
		filetest.Write(a, layers, tree{"upper/": "", "work/": ""})
		filetest.Write(a, layers+"/lower", s.before)
		onDisks(t, layers, layers)
		tr := &trial{world: newWorld(a, nil), scenario: s}
		mount(a, "overlay", tr.root, "overlay", 0, fmt.Sprintf("lowerdir=%[1]s/lower,upperdir=%[1]s/upper,workdir=%[1]s/work,redirect_dir=off", layers))
		if err := os.Rename(tr.path("dir"), tr.path("x")); !errors.Is(err, syscall.EXDEV) {
			a.Fatalf("renaming a lower directory: %v", err)
		}
		tr.req = tr.request(tr.plan()...)
		died := dyingAt(n, changesTheDisk, func() { _, _ = tr.reviewer.Approve(ctx, tr.req.ID, governor.ApproveOptions{}) })
		if req := tr.status(tr.req.ID); req.Status == governor.StatusExecuted {
			tr.holds(s.after)
			tr.undo(req.UndoToken)
		} else if !died || req.Status == governor.StatusDamaged {
			a.Fatalf("the request is %s: %s", req.Status, req.Note)
		}
		tr.holds(s.before)
		return died
	})
}

func TestDisksWithOtherPeoplesFiles(t *testing.T) {
	if os.Geteuid() == 0 {
		dir := tmpfs(t, "")
		filetest.Write(t, dir+"/shared", tree{"theirs": "t", "mine": "m", "locked/a": "a", "closed/b": "b", "sticky/c": "c"})
		run(t, "chown", fmt.Sprint(nobody), dir+"/shared", dir+"/shared/mine")
		run(t, "chmod", "0700", dir+"/shared/closed")
		run(t, "chmod", "1777", dir+"/shared/sticky")
		rerun(t, nobody, dir, dir, "-test.run=^"+t.Name()+"$")
		return
	}
	w := newWorld(t, nil)
	w.root = os.Getenv(rootParentEnv) + "/shared"
	w.reopen(func(o *governor.Options) { o.Roots = []string{w.root} })
	w.refuses(removeTree("closed"), governor.ErrFailed, "permission denied")
	for _, c := range []struct {
		op       governor.Op
		warnings []string
		says     string
	}{
		{remove("locked/a"), []string{"unwritable"}, "permission denied"},
		{move("theirs", "locked/"), []string{"unwritable"}, "permission denied"},
		{remove("sticky/c"), nil, "not permitted"},
		{overwrite("theirs", "x"), []string{"owner"}, "cannot keep owner"},
	} {
		req := w.request(remove("mine"), c.op)
		w.warns(req.Warnings, c.warnings...)
		_, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{})
		w.failsWith(err, governor.ErrFailed, c.says)
		w.isNow(req.ID, governor.StatusFailed)
	}
	w.undo(w.do(remove("theirs"), remove("mine")))
	var st unix.Stat_t
	if err := unix.Stat(w.path("theirs"), &st); err != nil || st.Uid != 0 {
		t.Fatalf("came back with owner %d: %v", st.Uid, err)
	}
}

func TestDisksHoldingGosSourceTree(t *testing.T) {
	w := newWorld(t, nil)
	run(t, "cp", "-a", run(t, "go", "env", "GOROOT")+"/src/.", w.root)
	run(t, "chmod", "-R", "u+w", w.root)
	w.write(tree{"net/link": "-> http"})
	ops := []governor.Op{removeTree("go")}
	for _, path := range slices.Sorted(maps.Keys(w.snapshot())) {
		switch {
		case !strings.HasSuffix(path, ".go") || strings.HasPrefix(path, "go/"):
		case len(ops) <= 1000:
			ops = append(ops, move(path, "moved/"+path))
		case len(ops) <= 1050:
			filetest.SetXattr(w.path(path), "user.note", path)
			ops = append(ops, overwrite(path, "package gone\n"))
		}
	}
	start := w.snapshot()
	req := w.request(append(ops, move("net/link", "moved/"))...)
	w.isAsIt(start)
	token := w.approve(req).UndoToken
	now := w.snapshot()
	if len(req.Ops) != 1052 || now["go"] != "" || now["moved/"+ops[1000].Path] != start[ops[1000].Path] || now[ops[1050].Path] == start[ops[1050].Path] {
		t.Fatal("the plan did not apply")
	}
	w.undo(token)
	w.isAsIt(start)
}
