//go:build linux

package main

import (
	"bytes"
	"fmt"
)

func judgeCommands(w *workspace) round {
	w.create(numbered("build", 30)...)
	return func() []sample {
		ours, theirs := w.judge("git status")
		w.expect(len(ours.out)+len(theirs.out) == 0, "a hook did not pass git status: %s%s", ours.out, theirs.out)
		passing := times("Hook, passing `git status`", ours.took, "cc-safety-net", theirs.took)

		ours, theirs = w.judge("rm -rf build")
		w.expect(bytes.Contains(ours.out, []byte("approval_id: P-")), "files did not park the command: %s", ours.out)
		w.expect(bytes.Contains(theirs.out, []byte(`"deny"`)), "cc-safety-net did not block the command: %s", theirs.out)
		w.holds("build", 30)
		return []sample{passing, times("Hook, blocking `rm -rf build`", ours.took, "cc-safety-net", theirs.took)}
	}
}

// judge shows a command to both hooks. Nothing runs it.
func (w *workspace) judge(command string) (ours, theirs outcome) {
	event := w.encode(map[string]any{
		"hook_event_name": "PreToolUse", "cwd": w.root, "tool_name": "Bash", "tool_input": map[string]string{"command": command},
		"session_id": fmt.Sprint("round-", w.round), // so that each round parks a new request
	})
	w.inTurn(func() {
		ours = w.run(w.command(w.binary, "hook", "claude"), event)
	}, func() {
		cmd := w.command(w.programs[safetyNet], "hook", "--coding-cli")
		// By default it lets rm -rf through inside the working directory.
		cmd.Env = append(cmd.Env, "CC_SAFETY_NET_PARANOID_RM=1", "CC_SAFETY_NET_NO_UPDATE_CHECK=1")
		theirs = w.run(cmd, event)
	})
	return ours, theirs
}
