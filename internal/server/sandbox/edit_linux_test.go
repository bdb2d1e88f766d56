//go:build wall

package sandbox_test

import (
	"bufio"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func editing(script string) []string { return inside(script, "--edit", "--run", "work") }

// git runs git in the root, as the site's user.
func (s *site) git(args ...string) {
	s.t.Helper()
	cmd := exec.CommandContext(s.t.Context(), "git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Dir = s.Root
	cmd.Env = s.env
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: s.user}
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("git %q: %v\n%s", args, err, out)
	}
}

// filesIn is a Snapshot without the directories, whose times an undo does not restore.
func filesIn(t *testing.T, dir string) filetest.Tree {
	tree := filetest.Snapshot(t, dir)
	maps.DeleteFunc(tree, func(name, _ string) bool {
		info, err := os.Lstat(filepath.Join(dir, name))
		return err == nil && info.IsDir()
	})
	return tree
}

func TestEmptyingTheRootIsWhollyUndone(t *testing.T) {
	users := map[string]*syscall.Credential{"as this user": nil}
	if os.Geteuid() == 0 {
		users["as a user who is not root"] = &syscall.Credential{Uid: 61001, Gid: 61001}
	}
	for name, user := range users {
		t.Run(name, func(t *testing.T) {
			s := newSite(t, user)
			s.git("init", "-q")
			s.git("add", "a")
			s.git("commit", "-qm", "first")
			s.must(inside("echo K=1 >.env && mkdir -p d/empty && ln -s ../a d/link && chmod 750 b", "--edit")...)
			before, entries := filesIn(t, s.Root), filetest.Read(t, s.Root)

			s.must(editing("find . -mindepth 1 -delete")...)
			filetest.Equal(t, "the emptied root", filetest.Read(t, s.Root), filetest.Tree{})
			s.must("undo", "--run", "work")
			filetest.Equal(t, "the files", filesIn(t, s.Root), before)
			filetest.Equal(t, "the root", filetest.Read(t, s.Root), entries)
			s.git("fsck", "--strict")
			s.must("doctor")
		})
	}
}

func TestWhatWasDoneUnaskedIsToldAtTheEnd(t *testing.T) {
	s := newSite(t, nil)
	s.git("init", "-q")
	out := s.must(editing("rm a; mkdir -p .git/hooks; echo true >.git/hooks/pre-commit")...)
	if !strings.Contains(out, `deleted "a"`) || !strings.Contains(out, "pre-commit") {
		t.Errorf("it printed:\n%s", out)
	}
}

func TestEditingReachesNothingButTheRoot(t *testing.T) {
	s := newSite(t, nil)
	filetest.Write(t, s.Root, filetest.Tree{".claude/settings.json": "{}", "d/.filegov.toml": ""})
	filetest.Write(t, s.UserHome, filetest.Tree{"notes": "mine"})
	s.must(editing("true")...)
	objects := filepath.Join(s.Home, "checkpoints", "objects")
	saved, home, root := filetest.Snapshot(t, objects), filetest.Snapshot(t, s.UserHome), filetest.Snapshot(t, s.Root)
	const readOnly, busy = "Read-only file system", "busy"
	for script, says := range map[string]string{
		`rm "$HOME/notes"`:                        readOnly,
		`ln -s "$HOME/notes" /tmp/l && : >/tmp/l`: readOnly,
		`ln "$HOME/notes" hard`:                   "cross-device",
		`mv "$PWD" "$PWD.moved"`:                  readOnly,
		`ls "$FILEGOV_HOME/checkpoints"`:          "No such file",
		`cat "$FILEGOV_HOME/key"`:                 "No such file",
		`rm "$FILEGOV_HOME/config.toml"`:          readOnly,
		"echo x >.claude/settings.json":           readOnly,
		"echo x >d/.filegov.toml":                 readOnly,
		"rm .claude/settings.json":                busy,
		"mv .claude elsewhere":                    busy,
		"files undo":                              "cannot be used inside",
	} {
		if out, status := s.files(editing(script)...); status == 0 || !strings.Contains(out, says) {
			t.Errorf("%s: status %d, want a failure with %q\n%s", script, status, says, out)
		}
	}
	filetest.Equal(t, "the checkpoints", filetest.Snapshot(t, objects), saved)
	filetest.Equal(t, "the home", filetest.Snapshot(t, s.UserHome), home)
	filetest.Equal(t, "the root", filetest.Snapshot(t, s.Root), root)
	s.must("doctor")
}

func TestEditingNeedsAWholeCheckpoint(t *testing.T) {
	s := newSite(t, nil)
	filetest.Write(t, s.Root, filetest.Tree{"large": strings.Repeat("x", 1<<20)})
	filetest.Write(t, s.Home, filetest.Tree{"config.toml": "roots = ['" + s.Root + "']\ncheckpoint_size = '64 KiB'\n"})
	if out, status := s.files(editing("rm large")...); status == 0 || !strings.Contains(out, "checkpoint_size") || filetest.Read(t, s.Root)["large"] == "" {
		t.Errorf("status %d\n%s", status, out)
	}
}

// startEditing returns once the script has printed a line. It ends when its input is closed.
func (s *site) startEditing(script string) (cmd *exec.Cmd, line string, finish func()) {
	cmd = s.command(editing(script + "; read -r _; true")...)
	in, err := cmd.StdinPipe()
	filetest.Check(s.t, err)
	out, err := cmd.StdoutPipe()
	filetest.Check(s.t, err)
	filetest.Check(s.t, cmd.Start())
	line, err = bufio.NewReader(out).ReadString('\n')
	filetest.Check(s.t, err)
	return cmd, line, func() {
		filetest.Check(s.t, in.Close())
		filetest.Check(s.t, cmd.Wait())
	}
}

func TestWhatAKilledSandboxDidIsUndone(t *testing.T) {
	s := newSite(t, nil)
	cmd, _, _ := s.startEditing("rm a && echo 3 >b && echo done")
	filetest.Check(t, cmd.Process.Kill())
	_ = cmd.Wait() // it was killed
	s.must("undo", "--run", "work")
	filetest.Equal(t, "the root", filetest.Read(t, s.Root), filetest.Tree{"a": "1", "b": "2"})
}

func TestTheHookInsideAsksOutside(t *testing.T) {
	s := newSite(t, nil)
	event, err := json.Marshal(map[string]any{
		"session_id": "another", "cwd": s.Root, "hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": map[string]string{"command": "rm a"},
	})
	filetest.Check(t, err)
	// Some hosts give their hooks hardly any environment.
	_, reply, finish := s.startEditing("echo 3 >b; echo '" + string(event) + `' | env -i "$(command -v files)" hook claude`)
	id := regexp.MustCompile(`P-[0-9a-f]{32}`).FindString(reply)
	if id == "" {
		t.Fatalf("the hook answered %s", reply)
	}
	s.must("approve", id)
	finish()
	filetest.Equal(t, "the root", filetest.Read(t, s.Root), filetest.Tree{"b": "3\n"})
	s.must("undo", "--run", "work")
	filetest.Equal(t, "the root", filetest.Read(t, s.Root), filetest.Tree{"a": "1", "b": "2"})
}

func TestATrashInTheRootIsOutOfReach(t *testing.T) {
	s := newSite(t, nil)
	s.Home = filetest.TempDir(t, "/dev/shm")
	s.env = append(s.env, "FILEGOV_HOME="+s.Home)
	s.must("init", s.Root)
	_, parked, finish := s.startEditing("files request delete a --json | tr -d '\\n'; echo; read -r _; ! rm -rf .filegov-trash || exit 1")
	s.must("approve", regexp.MustCompile(`P-[0-9a-f]{32}`).FindString(parked))
	finish()
	s.must("undo", "--run", "work")
	if got := filetest.Read(t, s.Root); got["a"] != "1" {
		t.Errorf("the root holds %q", got)
	}
}

func TestAReviewersTokenStaysOutside(t *testing.T) {
	s := newSite(t, nil)
	s.env = append(s.env, "FILEGOV_REVIEW_TOKEN=secret")
	if out := s.must(inside("env")...); strings.Contains(out, "FILEGOV_REVIEW_TOKEN") {
		t.Errorf("the environment inside is:\n%s", out)
	}
}
