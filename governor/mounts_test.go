//go:build disks && linux

package governor_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// The long tests run whole here, but not again on each disk.
func init() { thorough = os.Getenv(rootParentEnv) == "" }

func run(t filetest.TB, argv ...string) string {
	t.Helper()
	out, err := exec.Command(argv[0], argv[1:]...).CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s\nthis suite needs root, xfsprogs, btrfs-progs, exfatprogs and exfat-fuse", strings.Join(argv, " "), err, out)
	}
	return strings.TrimSpace(string(out))
}

// mount mounts something at dir until the test ends.
func mount(t filetest.TB, source, dir, fstype string, flags uintptr, options string) string {
	t.Helper()
	filetest.Check(t, os.MkdirAll(dir, 0o755))
	filetest.Check(t, unix.Mount(source, dir, fstype, flags, options))
	t.Cleanup(func() { _ = unix.Unmount(dir, unix.MNT_DETACH) })
	return dir
}

func tmpfs(t filetest.TB, options string) string {
	t.Helper()
	return mount(t, "tmpfs", filetest.TempDir(t, ""), "tmpfs", 0, options)
}

// A disk is a filesystem image of the test's own, on a loop device.
type disk struct {
	t                   *testing.T
	fstype, device, dir string
}

func newDisk(t *testing.T, fstype string) *disk {
	t.Helper()
	image := filepath.Join(filetest.TempDir(t, "/dev/shm"), "image")
	run(t, "truncate", "-s", "320M", image)
	run(t, "mkfs."+fstype, image)
	d := &disk{t: t, fstype: fstype, device: run(t, "losetup", "--find", "--show", image), dir: filetest.TempDir(t, "")}
	t.Cleanup(func() {
		_ = unix.Unmount(d.dir, unix.MNT_DETACH)
		run(t, "losetup", "--detach", d.device)
	})
	d.mount()
	return d
}

func (d *disk) mount() {
	d.t.Helper()
	if d.fstype == "exfat" {
		run(d.t, "mount.exfat-fuse", d.device, d.dir)
	} else {
		filetest.Check(d.t, unix.Mount(d.device, d.dir, d.fstype, 0, ""))
	}
}

// cut stops the filesystem as a power cut would: what is not synced is gone.
func (d *disk) cut() {
	const shutdown, noLogFlush = 0x8004587d, 2
	f, err := os.Open(d.dir)
	filetest.Check(d.t, err)
	defer f.Close()
	filetest.Check(d.t, unix.IoctlSetPointerInt(int(f.Fd()), shutdown, noLogFlush))
}

func (d *disk) remount() {
	d.t.Helper()
	filetest.Check(d.t, unix.Unmount(d.dir, 0))
	d.mount()
}

func (d *disk) syncAll() {
	f, err := os.Open(d.dir)
	filetest.Check(d.t, err)
	defer f.Close()
	filetest.Check(d.t, unix.Syncfs(int(f.Fd())))
}

// syncUnrelated commits pending renames without the data that nobody synced.
func (d *disk) syncUnrelated() {
	f, err := os.CreateTemp(d.dir, "unrelated")
	filetest.Check(d.t, err)
	defer f.Close()
	filetest.Check(d.t, f.Sync())
}

// onDisks makes the test's worlds in these directories.
func onDisks(t *testing.T, roots, homes string) {
	t.Setenv(rootParentEnv, roots)
	t.Setenv(homeParentEnv, homes)
}
