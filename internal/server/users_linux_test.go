//go:build wall

package server

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestAnAgentAsAnotherUserCanOnlyAsk(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Skip("only root can start processes as two other users")
	}
	const keeper, agent = 61001, 61002
	as := func(uid uint32, cmd *exec.Cmd) *exec.Cmd {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
		return cmd
	}
	p := filetest.NewPlace(t, filetest.Tree{"a": "1", "b": "2"})
	filetest.Check(t, os.Chmod(p.Dir, 0o755))
	filetest.Check(t, filepath.WalkDir(p.Dir, func(path string, _ fs.DirEntry, _ error) error { return os.Lchown(path, keeper, keeper) }))
	operate := func(args ...string) string {
		out, err := as(keeper, files(t, p, args...)).Output()
		if err != nil {
			t.Fatalf("files %q: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	operate("init", p.Root)
	url := serve(t, as(keeper, files(t, p, "serve", "--json", "--listen", "unix:"+p.Dir+"/socket")))
	token := operate("token", "create", "--role", "agent", "--org", "acme", "--name", "bot")
	try := func(script string) (string, error) {
		cmd := exec.Command("sh", "-c", script)
		cmd.Dir = p.Root
		cmd.Env = append(p.Env(), "LC_ALL=C", "FILEGOV_URL="+url, "FILEGOV_TOKEN="+token, "PATH="+filepath.Dir(filetest.Binary(t))+":/usr/bin:/bin")
		out, err := as(agent, cmd).CombinedOutput()
		return string(out), err
	}

	out, err := try("cat b >/dev/null && files request delete a --json")
	var req governor.Request
	if err != nil || json.Unmarshal([]byte(out), &req) != nil || req.Status != governor.StatusPending {
		t.Fatalf("asking: %v\n%s", err, out)
	}
	before := filetest.Snapshot(t, p.Root)
	for _, script := range []string{
		"rm -f a", "mv a c", "echo 3 >a", "unlink a", `mv "$PWD" "$PWD.moved"`, `mv "${PWD%/*}" "${PWD%/*}.moved"`,
		`cat "$FILEGOV_HOME/key"`, `echo 'approval = "approve"' >>"$FILEGOV_HOME/config.toml"`,
		"files approve " + string(req.ID), "files token create --role reviewer --org acme --name me",
	} {
		out, err := try(script)
		out = strings.ToLower(out)
		if err == nil || !strings.Contains(out, "permission denied") && !strings.Contains(out, "not permitted") {
			t.Errorf("%s: %v\n%s", script, err, out)
		}
	}
	if out, err := try("files request delete a --yes"); err != nil || !strings.Contains(out, "pending") {
		t.Errorf("with --yes: %v\n%s", err, out)
	}
	if !maps.Equal(filetest.Snapshot(t, p.Root), before) {
		t.Fatal("the root changed")
	}

	operate("approve", string(req.ID))
	if out, err := try("files status --wait 1m " + string(req.ID)); err != nil || !maps.Equal(filetest.Read(t, p.Root), filetest.Tree{"b": "2"}) {
		t.Errorf("after the approval: %v\n%s", err, out)
	}
}
