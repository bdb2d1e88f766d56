//go:build disks && linux

package governor_test

import (
	"os"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// The root is on a disk that keeps its power, so that only filegov's own syncs are tested.
func TestDisksCheckpointsSurvivePowerCuts(t *testing.T) {
	for _, fstype := range []string{"ext4", "xfs", "btrfs"} {
		t.Run(fstype, func(t *testing.T) {
			d := newDisk(t, fstype)
			onDisks(t, "/dev/shm", d.dir)
			eachMishap(t, func(m *mishap, i int64) bool {
				cut := sync.OnceFunc(func() {
					if i%2 == 0 {
						d.syncUnrelated()
					}
					d.cut()
				})
				reached := cutAt(3*i, cut, m.live)
				cut()
				d.remount()
				m.isUndoable()
				return reached
			})
		})
	}
}

// cutAt calls cut just before act's nth change to the disk, and reports whether it made that many.
func cutAt(n int64, cut, act func()) bool {
	var mu sync.Mutex
	var changes int64
	defer fsys.Intercept(func(op, path string) error {
		mu.Lock()
		defer mu.Unlock()
		if changesTheDisk(op, path) && op != "end commit" {
			changes++
		}
		if changes < n {
			return nil
		}
		cut()
		return syscall.EIO
	})()
	act()
	return changes >= n
}

func TestDisksAFullDiskBlocksTheCall(t *testing.T) {
	onDisks(t, "/dev/shm", tmpfs(t, "size=1m"))
	w := newWatchedWorld(t, tree{"small": "s"})
	w.write(tree{"large": strings.Repeat("l", 2<<20)})
	s := w.session("r")
	w.failsWith(s.hook().Judge(ctx, s.newCall()).Refusal, governor.ErrFailed, "cannot checkpoint", "no space")

	w.restart(func(o *governor.Options) { o.CheckpointSize = 1000 })
	s.sh("rm small")
	s.undoRun()
	w.shell("test -e small")
}

func TestDisksClonesAreFreeAndMountsLeftOut(t *testing.T) {
	d := newDisk(t, "xfs")
	onDisks(t, d.dir, d.dir)
	files := tree{"large": strings.Repeat("l", 1<<20)}
	w := newWatchedWorld(t, files, func(o *governor.Options) { o.CheckpointSize = 1000 })
	mount(t, "tmpfs", w.path("other"), "tmpfs", 0, "")
	if gaps := w.checkpoint().LeftOut; len(gaps) != 1 || gaps[0].Reason != governor.GapMount {
		t.Fatalf("left out: %v", gaps)
	}
	s := w.session("r")
	w.only(s.sh("echo changed | dd of=large conv=notrunc; touch other/file"), "overwrite large")
	s.undoRun()
	if got, err := os.ReadFile(w.path("large")); err != nil || string(got) != files["large"] {
		t.Fatalf("the file came back with %d bytes: %v", len(got), err)
	}
}
