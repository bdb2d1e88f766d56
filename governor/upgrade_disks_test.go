//go:build disks && linux

package governor_test

import (
	"fmt"
	"syscall"
	"testing"

	"github.com/filegov/filegov/internal/disk/fsys"
)

func TestDisksSurviveAPowerCutAroundTheUpgrade(t *testing.T) {
	for _, fstype := range []string{"ext4", "xfs", "btrfs"} {
		d := newDisk(t, fstype)
		for _, moment := range []string{"commit", "end commit"} {
			t.Run(fmt.Sprint(fstype, " at ", moment), func(t *testing.T) {
				onDisks(t, d.dir, d.dir)
				w := format1World(t)
				d.syncAll()
				isCut := false
				restore := fsys.Intercept(func(op, _ string) error {
					if op == moment && !isCut {
						isCut = true
						d.cut()
					}
					if isCut {
						return syscall.EIO
					}
					return nil
				})
				err := w.upgrade()
				restore()
				if !isCut || err == nil {
					t.Fatalf("the power was not cut: %v", err)
				}
				d.remount()
				w.readsAsFormat1Did()
			})
		}
	}
}
