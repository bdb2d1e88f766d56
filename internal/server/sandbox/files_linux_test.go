//go:build wall

package sandbox_test

import (
	"encoding/json"
	"maps"
	"net"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestInsideFilesChangeOnlyByApproval(t *testing.T) {
	users := map[string]*syscall.Credential{"as this user": nil}
	if os.Geteuid() == 0 {
		users["as a user who is not root"] = &syscall.Credential{Uid: 61001, Gid: 61001}
	}
	for name, user := range users {
		t.Run(name, func(t *testing.T) { testOnlyByApproval(t, newSite(t, user)) })
	}
}

func testOnlyByApproval(t *testing.T, s *site) {
	var req governor.Request
	filetest.Check(t, json.Unmarshal([]byte(s.must(inside("files request delete a --json")...)), &req))
	before := filetest.Snapshot(t, s.Dir)
	const readOnly, refused = "Read-only file system", "cannot be used inside `files run`"
	for script, says := range map[string]string{
		"rm -f a": readOnly, "mv a c": readOnly, "echo 3 >a": readOnly, "chmod 0 a": readOnly,
		"echo 'unlink a' >/tmp/script && sh /tmp/script":           readOnly,
		`mv "$PWD" "$PWD.moved"`:                                   readOnly,
		`mv "${PWD%/*}" "${PWD%/*}.moved"`:                         "busy",
		"ln a /tmp/link":                                           "cross-device",
		`cat "$FILEGOV_HOME/key"`:                                  "No such file",
		`cat "$FILEGOV_HOME/state.db"`:                             "No such file",
		`echo 'keep = "1s"' >>"$FILEGOV_HOME/config.toml"`:         readOnly,
		`touch "$FILEGOV_HOME/state.db"`:                           readOnly,
		"files approve " + string(req.ID):                          refused,
		"FILEGOV_URL= FILEGOV_HOME=/tmp/new files approvals":       refused,
		"files token create --role reviewer --org local --name me": refused,
		"FILEGOV_URL= files request delete b --yes":                "read-only file system",
	} {
		if out, status := s.files(inside(script)...); status == 0 || !strings.Contains(out, says) {
			t.Errorf("%s: status %d, want a failure with %q\n%s", script, status, says, out)
		}
	}
	if out := s.must(inside("cat /proc/self/status")...); !strings.Contains(out, "CapEff:\t0000000000000000") || !strings.Contains(out, "NoNewPrivs:\t1") {
		t.Errorf("the command has privileges:\n%s", out)
	}
	if after := filetest.Snapshot(t, s.Dir); !maps.Equal(after, before) {
		t.Fatalf("before: %q\nafter: %q", before, after)
	}

	waiter, _, _ := s.start("echo ready; files status --wait 1m " + string(req.ID) + " && test ! -e a")
	s.must("approve", string(req.ID))
	if err := waiter.Wait(); err != nil || !maps.Equal(filetest.Read(t, s.Root), filetest.Tree{"b": "2"}) {
		t.Errorf("after the approval: %v, %q", err, filetest.Read(t, s.Root))
	}
}

func TestOnlyNamedDirectoriesKeepWhatIsWritten(t *testing.T) {
	s := newSite(t, nil)
	left := filepath.Join("/tmp", filepath.Base(s.Dir)+".left")
	s.must(inside(`cp a "$HOME/copy" && cp a "$TMPDIR" && cp a `+left, "--write", s.UserHome)...)
	if _, err := os.Stat(left); err == nil || filetest.Read(t, s.UserHome)["copy"] != "1" {
		t.Errorf("the temp file: %v; the home: %q", err, filetest.Read(t, s.UserHome))
	}

	cmd := s.command(inside(`cp ` + s.Root + `/a "$TMPDIR" && ! touch ` + left)...)
	cmd.Dir = "/tmp"
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("starting in /tmp: %v\n%s", err, out)
	}
}

func TestAWritableDirectoryCannotOverlap(t *testing.T) {
	s := newSite(t, nil)
	filetest.Write(t, s.Dir, filetest.Tree{
		"root/sub/": "", "alias": "-> root", "other/": "", "real/": "", "links/root": "-> ../real", "dotfiles/": "",
	})
	filetest.Check(t, os.Rename(s.Home+"/config.toml", s.Dir+"/dotfiles/config.toml"))
	filetest.Write(t, s.Dir, filetest.Tree{
		"filegov/config.toml": "-> ../dotfiles/config.toml", "dotfiles/config.toml": `roots = ["` + s.Root + `", "` + s.Dir + `/links/root"]`,
	})
	for _, dir := range []string{
		"/", "/proc", s.Dir, s.Root, "sub", s.Dir + "/alias", s.Dir + "/links", s.Dir + "/real", s.Home, s.Dir + "/dotfiles", filepath.Dir(filetest.Binary(t)),
	} {
		if out, status := s.files(inside("echo started", "--root", s.Dir+"/other", "--write", dir)...); status != 3 || strings.Contains(out, "started") {
			t.Errorf("--write %s: status %d\n%s", dir, status, out)
		}
	}
	if out, status := s.files(inside("cat $FILEGOV_HOME/config.toml; ! ls $FILEGOV_HOME/key")...); status != 0 {
		t.Errorf("with a linked config: status %d\n%s", status, out)
	}
}

func TestOpenFilesOfTheCallerGiveNoWayToWrite(t *testing.T) {
	s := newSite(t, nil)
	file, err := os.Open(s.Root + "/a")
	filetest.Check(t, err)
	defer file.Close()
	cmd := s.command(inside("cat; echo x >/dev/stdin; echo x >/dev/fd/5")...)
	cmd.Stdin = file
	cmd.ExtraFiles = []*os.File{nil, nil, file}
	if out, _ := cmd.Output(); string(out) != "1" || filetest.Read(t, s.Root)["a"] != "1" {
		t.Errorf("the command read %q, and the root holds %q", out, filetest.Read(t, s.Root))
	}
}

func TestTheUsersSocketsAreOutOfReach(t *testing.T) {
	s := newSite(t, nil)
	self, err := os.Executable()
	filetest.Check(t, err)
	filetest.Write(t, s.Dir, filetest.Tree{"runtime/": "", "shared/": ""})
	s.env = append(s.env, "XDG_RUNTIME_DIR="+s.Dir+"/runtime")
	shared := s.Dir + "/shared/socket"
	sockets := []string{shared, s.Dir + "/runtime/bus", s.UserHome + "/with space", filetest.TempDir(t, "/tmp") + "/socket"}
	if landlock, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION); errno == 0 && landlock >= 6 {
		sockets = append(sockets, "@"+s.Dir)
	} else {
		t.Log("this kernel cannot shut out abstract sockets")
	}
	for _, socket := range sockets {
		listener, err := net.Listen("unix", socket)
		filetest.Check(t, err)
		out := s.must("run", "--write", filepath.Dir(shared), "--", self, socket, "probe-socket")
		if strings.Contains(out, "connected: true") != (socket == shared) {
			t.Errorf("%s: %s", socket, out)
		}
		filetest.Check(t, listener.Close())
	}
}
