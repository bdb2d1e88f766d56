//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/filegov/filegov/governor"
)

var git = peer{"git", "apt-get install git"}

const besideShadowGit = "shadow git"

// copyGoSource fills the root with a copy of Go's src, or with part of it in a trial.
func (w *workspace) copyGoSource() {
	goroot, err := exec.CommandContext(w.ctx, "go", "env", "GOROOT").Output()
	w.check(err)
	source := filepath.Join(strings.TrimSpace(string(goroot)), "src")
	if w.scale < 1 {
		source = filepath.Join(source, "go")
	}
	w.run(w.command("cp", "-RL", "--no-preserve=mode", source+"/.", w.root), nil)
	syscall.Sync()
}

// watchedStore makes a filegov home in which the root has checkpoints.
func (w *workspace) watchedStore(name, root string) string {
	store := filepath.Join(w.dir, name)
	w.check(os.MkdirAll(store, 0o700))
	config := fmt.Sprintf("roots = [%q]\ncheckpoint = [%[1]q]\n\n[[rules]]\ndecision = \"allow\"\nops = [\"overwrite\"]\n", root)
	w.check(os.WriteFile(filepath.Join(store, "config.toml"), []byte(config), 0o600))
	return store
}

// A hookedCall is one call of an agent's, as Claude Code reports it.
type hookedCall struct {
	dir, id, tool string
	input         map[string]string
}

func script(dir, id string) hookedCall {
	return hookedCall{dir, id, "Bash", map[string]string{"command": "./build.sh"}}
}

// hook sends one event of a call, which must pass without a word. Nothing runs the call.
func (w *workspace) hook(event string, c hookedCall) outcome {
	o := w.run(w.command(w.binary, "hook", "claude"), w.encode(map[string]any{
		"hook_event_name": event, "session_id": "bench", "cwd": c.dir, "tool_use_id": c.id, "tool_name": c.tool, "tool_input": c.input,
	}))
	w.expect(len(o.out) == 0, "the hook answered %s", o.out)
	return o
}

// shadowCommit saves the root in a git repository kept outside it, as other tools do.
func (w *workspace) shadowCommit(gitDir string) (took time.Duration) {
	for _, args := range [][]string{{"add", "-A"}, {"commit", "-q", "--allow-empty", "-m", "checkpoint"}} {
		settings := []string{"--git-dir", gitDir, "--work-tree", w.root, "-c", "user.name=bench", "-c", "user.email=bench@example.com", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}
		took += w.peer(git, append(settings, args...)...).took
	}
	return took
}

func (w *workspace) newShadow(name string) string {
	gitDir := filepath.Join(w.dir, name)
	w.peer(git, "init", "-q", "--bare", gitDir)
	return gitDir
}

func (w *workspace) recorded(want int) {
	var runs []governor.Run
	w.check(json.Unmarshal(w.run(w.command(w.binary, "runs", "--all", "--json"), nil).out, &runs))
	w.expect(len(runs) == 1 && runs[0].Requests == want, "%d changes were made, and the runs are %+v", want, runs)
}

// objects counts the contents in the store.
func (w *workspace) objects() (n int) {
	w.check(filepath.WalkDir(filepath.Join(w.store, "checkpoints/objects"), func(_ string, e fs.DirEntry, err error) error {
		if err == nil && !e.IsDir() {
			n++
		}
		return err
	}))
	return n
}

func firstCheckpoint(w *workspace) round {
	w.copyGoSource()
	return func() []sample {
		w.store = w.watchedStore(fmt.Sprint("store-", w.round), w.root)
		gitDir := w.newShadow(fmt.Sprint("shadow-", w.round))
		var ours, theirs time.Duration
		w.inTurn(func() {
			ours = w.hook("PreToolUse", script(w.root, "first")).took
		}, func() {
			theirs = w.shadowCommit(gitDir)
			syscall.Sync() // git leaves that to the system, and the next side must not pay for it
		})
		w.expect(w.objects() > 100, "the checkpoint saved next to nothing")
		return []sample{times("First checkpoint of Go's `src`", ours, besideShadowGit, theirs)}
	}
}

func laterCheckpoints(w *workspace) round {
	w.copyGoSource()
	plain := w.store
	watched := w.watchedStore("watched", w.root)
	gitDir := w.newShadow("shadow")
	changes := 0
	change := func() {
		changes++
		w.check(os.WriteFile(filepath.Join(w.root, "changed.go"), fmt.Appendln(nil, "package p //", changes), 0o644))
	}
	change()
	w.shadowCommit(gitDir)
	w.store = watched
	w.hook("UserPromptSubmit", hookedCall{dir: w.root})
	syscall.Sync()
	return func() (samples []sample) {
		around := func(what string, change func()) {
			call := script(w.root, fmt.Sprint(what, w.round))
			for _, event := range []string{"PreToolUse", "PostToolUse"} {
				change()
				var ours, theirs time.Duration
				w.inTurn(func() { ours = w.hook(event, call).took }, func() { theirs = w.shadowCommit(gitDir) })
				samples = append(samples, times(fmt.Sprintf("`%s` of a script, %s", event, what), ours, besideShadowGit, theirs))
			}
		}
		around("nothing changed", func() {})
		around("one file changed", change)
		w.recorded(w.round + 1)

		ls := hookedCall{w.root, "ls", "Bash", map[string]string{"command": "ls"}}
		before, after := w.hook("PreToolUse", ls).took, w.hook("PostToolUse", ls).took
		w.store = plain
		without := w.hook("PreToolUse", ls).took
		w.store = watched
		return append(samples,
			times("`PreToolUse` of `ls`", before, "without checkpoints", without),
			times("`PostToolUse` of `ls`", after, "`PreToolUse` without checkpoints", without))
	}
}

// largerCheckpoints uses small files, as many as Go's src has and ten times that.
func largerCheckpoints(w *workspace) round {
	n := w.scaled(11_500)
	w.create(numbered("small", n)...)
	w.create(numbered("large", 10*n)...)
	type side struct{ first, unchanged, changed outcome }
	peak := func(s side) kibibytes { return max(s.first.peak, s.unchanged.peak, s.changed.peak) }
	measure := func(name string) (s side) {
		root := filepath.Join(w.root, name)
		w.store = w.watchedStore(fmt.Sprint(name, w.round), root)
		w.shrink()
		s.first = w.run(w.command(w.binary, "runs", "--all"), nil) // unlike a hook, it has no deadline
		s.unchanged = w.hook("PreToolUse", script(root, "call"))
		w.check(os.WriteFile(filepath.Join(root, "changed"), fmt.Append(nil, w.round), 0o644))
		s.changed = w.hook("PostToolUse", script(root, "call"))
		w.recorded(1)
		return s
	}
	return func() []sample {
		small, large := measure("small"), measure("large")
		of, beside := " of "+comma(10*n)+" files", comma(n)+" files"
		return []sample{
			times("First checkpoint"+of, large.first.took, beside, small.first.took),
			times("Checkpoint"+of+", nothing changed", large.unchanged.took, beside, small.unchanged.took),
			times("Checkpoint"+of+", one changed", large.changed.took, beside, small.changed.took),
			memory("Memory for a checkpoint"+of, peak(large), beside, peak(small)),
		}
	}
}

// manyEdits writes 101 different contents, over and over, to 7 files.
func manyEdits(w *workspace) round {
	w.store = w.watchedStore("watched", w.root)
	edits := w.scaled(3000)
	versions := min(edits, 101)
	for i := range edits {
		path, content := filepath.Join(w.root, fmt.Sprint(i%7)), fmt.Sprintln("version", i%versions)
		call := hookedCall{w.root, fmt.Sprint(i), "Write", map[string]string{"file_path": path, "content": content}}
		w.hook("PreToolUse", call)
		w.check(os.WriteFile(path, []byte(content), 0o644))
		w.hook("PostToolUse", call)
	}
	return func() []sample {
		w.recorded(edits)
		return []sample{{"Copies kept after " + comma(edits) + " edits", "distinct versions", float64(w.objects()), float64(versions), "files"}}
	}
}
