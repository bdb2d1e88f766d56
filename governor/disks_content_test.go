//go:build disks && linux

package governor_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestDisksWithAFileOfAnotherGroup(t *testing.T) {
	if os.Geteuid() == 0 {
		dir := tmpfs(t, "")
		filetest.Write(t, dir+"/shared", tree{"mine": "old"})
		run(t, "chown", "-R", fmt.Sprint(nobody, ":0"), dir+"/shared")
		run(t, "chmod", "0664", dir+"/shared/mine")
		rerun(t, nobody, dir, dir, "-test.run=^"+t.Name()+"$")
		return
	}
	w := newWorld(t, nil)
	w.root = os.Getenv(rootParentEnv) + "/shared"
	w.reopen(func(o *governor.Options) { o.Roots = []string{w.root} })
	has := func(gid, mode uint32) {
		t.Helper()
		var st unix.Stat_t
		if err := unix.Stat(w.path("mine"), &st); err != nil || st.Gid != gid || st.Mode&0o777 != mode {
			t.Fatalf("group %d and mode %o: %v", st.Gid, st.Mode, err)
		}
	}
	req := w.request(overwrite("mine", "new"))
	w.warns(req.Warnings, "group")
	req = w.approve(req)
	w.holds(tree{"mine": "new"})
	has(nobody, 0o644) // the user's own group does not gain the right to write
	w.undo(req.UndoToken)
	has(0, 0o664)
}

func TestDisksThatDenyChmod(t *testing.T) {
	under, over := tmpfs(t, ""), filetest.TempDir(t, "")
	run(t, "bindfs", "--chmod-deny", under, over)
	t.Cleanup(func() { _ = unix.Unmount(over, unix.MNT_DETACH) })
	onDisks(t, over, tmpfs(t, ""))
	w := newWorld(t, tree{"a": "old"})

	req := w.approve(w.request(overwrite("a", "new"), copyTo("a", "b"), mkdir("d")))
	w.holds(tree{"a": "new", "b": "new", "d/": ""})
	w.warns(req.Warnings, "metadata", "metadata")
	w.warns(w.status(req.ID).Warnings, "metadata", "metadata")
	w.undo(req.UndoToken)
	w.holds(tree{"a": "old"})
}

func TestDisksThatCanShareBlocksCopyWithoutTakingSpace(t *testing.T) {
	d := newDisk(t, "xfs")
	onDisks(t, d.dir, d.dir)
	const size = 32 << 20
	w := newWorld(t, tree{"film": strings.Repeat("x", size)})
	free := func() int64 {
		d.syncAll()
		var st unix.Statfs_t
		w.check(unix.Statfs(d.dir, &st))
		return int64(st.Bfree) * st.Bsize
	}
	before := free()
	w.do(copyTo("film", "backup/"))
	if used := before - free(); used > size/4 {
		t.Fatalf("the copy took %d MiB", used>>20)
	}
}
