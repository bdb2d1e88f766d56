//go:build disks && linux

package governor_test

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// A cloud is a directory that rclone serves on loopback, and a mount of that server.
type cloud struct {
	remote, mounted string
	server          *exec.Cmd
}

// newCloud speaks "webdav", which keeps no times, or "sftp", which is quicker.
func newCloud(t *testing.T, protocol string) cloud {
	c := cloud{remote: filetest.TempDir(t, "/dev/shm"), mounted: filetest.TempDir(t, "")}
	home := filetest.TempDir(t, "")
	rclone := func(args ...string) *exec.Cmd {
		cmd := exec.Command("rclone", args...)
		cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home}
		t.Cleanup(func() {
			_ = cmd.Process.Signal(syscall.SIGTERM)
			_ = cmd.Wait()
		})
		return cmd
	}
	c.server = rclone("serve", protocol, c.remote, "--addr", "127.0.0.1:0", "--user", "u", "--pass", "p", "--dir-cache-time", "0")
	log, err := c.server.StderrPipe()
	filetest.Check(t, err)
	filetest.Check(t, c.server.Start())
	var address []string
	lines := bufio.NewScanner(log)
	for address == nil && lines.Scan() {
		address = regexp.MustCompile(`127\.0\.0\.1:([1-9]\d*)`).FindStringSubmatch(lines.Text())
	}
	if address == nil {
		t.Fatal("rclone serve gave no address")
	}
	go func() { _, _ = io.Copy(io.Discard, log) }() // a full pipe would stop the server

	password := run(t, "rclone", "obscure", "p")
	filetest.Check(t, rclone("mount", ":"+protocol+":", c.mounted, "--vfs-cache-mode", "off", "--dir-cache-time", "1s", "--low-level-retries", "1",
		"--webdav-url", "http://"+address[0], "--webdav-user", "u", "--webdav-pass", password,
		"--sftp-host", "127.0.0.1", "--sftp-port", address[1], "--sftp-user", "u", "--sftp-pass", password,
	).Start())
	t.Cleanup(func() { _ = syscall.Unmount(c.mounted, syscall.MNT_DETACH) })
	for deadline := time.Now().Add(time.Minute); !slices.Contains(fsys.RcloneMounts(), c.mounted); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("rclone did not mount")
		}
	}
	return c
}

// behind returns where the remote keeps a path of the mount.
func (c cloud) behind(path string) string { return strings.Replace(path, c.mounted, c.remote, 1) }

func TestDisksInTheCloudBehaveAlike(t *testing.T) {
	// Each call goes to the server, so this takes the tests of what changes files, and not the random ones.
	const changing = "-test.run=^Test(AnOccupied|Move|AMoveB|AMovedFile|APlanIs|Overwrite|AnEdit|ACopy|Undo|Redo|Rewind|Purge|Nothing|Skip)"
	rerun(t, 0, newCloud(t, "sftp").mounted, tmpfs(t, ""), changing, "-test.skip=InProportion")
}

func TestDisksInTheCloudHaveEachChangeWhenItIsDone(t *testing.T) {
	c := newCloud(t, "webdav")
	onDisks(t, c.mounted, tmpfs(t, ""))
	start := tree{"a": "a", "dir/b": "b", "c": "old"}
	w := newWorld(t, start)
	local := filetest.TempDir(t, "")
	filetest.Write(t, local, tree{"upload/file": "from here"})
	w.reopen(func(o *governor.Options) { o.Roots = append(o.Roots, local) })
	onRemote := func(want tree) (kept []string) {
		t.Helper()
		got := filetest.Read(t, c.behind(w.root))
		for name := range got {
			if strings.HasPrefix(name, ".filegov-trash/") {
				delete(got, name)
			}
		}
		filetest.Equal(t, "the remote", got, want)
		slots, _ := filepath.Glob(c.behind(w.root) + "/.filegov-trash/U-*/*")
		for _, path := range slots {
			kept = append(kept, filepath.Base(path))
		}
		return kept
	}

	token := w.do(move(w.path("a"), w.path("new/a")), removeTree(w.path("dir")), overwrite(w.path("c"), "new"), move(local+"/upload", w.root+"/"))
	if kept := onRemote(tree{"new/a": "a", "c": "new", "upload/file": "from here"}); len(kept) != 2 {
		t.Errorf("the slot holds %q, not just dir and the old c", kept)
	}
	undo, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{})
	if err != nil || len(undo.Warnings) > 0 {
		t.Errorf("the undo gives %v, with %+v", err, undo.Warnings)
	}
	onRemote(start)
	w.purge(governor.PurgeOptions{All: true}, 1)
	filetest.Equal(t, "the remote after a purge", filetest.Read(t, c.behind(w.root)), start)

	findings := w.g.Doctor(ctx, governor.DoctorOptions{})
	if !slices.ContainsFunc(findings, func(f governor.Finding) bool {
		return f.Check == "cloud" && strings.Contains(f.Hint, "--vfs-cache-mode off")
	}) {
		t.Errorf("doctor says %+v", findings)
	}
}

func TestDisksInTheCloudAreUnchangedByAFailedUpload(t *testing.T) {
	c := newCloud(t, "webdav")
	onDisks(t, c.mounted, tmpfs(t, ""))
	w := newWorld(t, tree{"c": "old"})
	req := w.request(overwrite("c", "new"))
	restore := fsys.Intercept(func(op, path string) error {
		if op == "write" && strings.HasSuffix(path, "-c") {
			_ = c.server.Process.Kill()
		}
		return nil
	})
	req, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{})
	restore()
	if err == nil || req.Status == governor.StatusExecuted {
		t.Errorf("with the server gone, the request is %s: %v", req.Status, err)
	}
	if content, _ := os.ReadFile(c.behind(w.path("c"))); string(content) != "old" {
		t.Errorf("the remote has %q", content)
	}
}
