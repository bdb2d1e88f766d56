//go:build disks && linux

package hook

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// exFAT returns a new disk that ignores case.
func exFAT(t *testing.T) string {
	t.Helper()
	dir := filetest.TempDir(t, "")
	runIn(t, dir, "truncate -s 16M image && mkfs.exfat image && mkdir disk && losetup --find --show image >device")
	t.Cleanup(func() {
		_ = exec.Command("sh", "-c", `cd "$0"; umount -l disk; losetup --detach "$(cat device)"`, dir).Run()
	})
	runIn(t, dir, `mount.exfat-fuse "$(cat device)" disk`)
	return filepath.Join(dir, "disk")
}

func TestOnADiskThatIgnoresCase(t *testing.T) {
	disk := exFAT(t)
	place := filetest.NewPlace(t, nil)
	place.Root = filepath.Join(disk, "Code/Shop")
	filetest.Write(t, place.Root, tree{"readme.md": "old\n"})
	p := (&project{Place: place, t: t, dir: place.Root, session: "s1"}).inProcesses()
	t.Setenv("FILEGOV_HOME", place.Home)

	typed := filepath.Join(disk, "code/shop")
	connect := p.command("connect", "codex")
	connect.Dir = typed
	connect.Env = append(connect.Env, "PWD="+typed)
	if out, err := connect.CombinedOutput(); err != nil || !strings.Contains(string(out), "added the root "+place.Root) {
		t.Fatalf("%v\n%s", err, out)
	}
	patch := func(sections string) string {
		return p.answer(p.command("hook", "codex"), p.event("apply_patch", input{"command": "*** Begin Patch\n" + sections + "*** End Patch\n"}))
	}
	for _, p.dir = range []string{typed, place.Root} {
		p.passes(patch("*** Update File: readme.md\n@@\n-old\n+new\n"))
	}

	p.approve(p.blocked(patch("*** Update File: readme.md\n*** Move to: README.md\n@@\n-old\n+new\n"), "retry: no"))
	holds := func(name, content string) {
		t.Helper()
		if got := filetest.Read(t, place.Root); got[name] != content {
			t.Errorf("want %s to hold %q, got %q", name, content, got[name])
		}
	}
	holds("README.md", "new\n")
	p.undo()
	holds("readme.md", "old\n")
}
