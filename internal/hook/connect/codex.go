package connect

import (
	"context"
	"encoding/json"
	"io"
	"os/exec"
	"slices"

	"github.com/filegov/filegov/internal/hook/host"
)

// A codexHook is an entry of Codex's answer to hooks/list.
type codexHook struct {
	Event   string `json:"eventName"`
	Command string `json:"command"`
	Enabled bool   `json:"enabled"`
	Trust   string `json:"trustStatus"`
}

// Skipped asks the host itself whether it would run our hooks in project, which
// only Codex can answer. known is false if there is no answer.
func Skipped(ctx context.Context, h host.Host, project string) (problem *Problem, known bool) {
	if h.Name != "codex" {
		return nil, false
	}
	hooks, err := listCodexHooks(ctx, h.Program, project)
	if err != nil {
		return nil, false
	}
	hooks = slices.DeleteFunc(hooks, func(hook codexHook) bool {
		_, ours := hookBinary(hook.Command, h)
		return !ours
	})
	if len(hooks) == 0 {
		return &Problem{project, "Codex does not load this project's hooks", "start Codex there and trust the folder, then open /hooks and trust filegov's"}, true
	}
	for _, hook := range hooks {
		if !hook.Enabled || hook.Trust == "untrusted" || hook.Trust == "modified" {
			return &Problem{project, "Codex skips the " + hook.Event + " hook, which you have not trusted or have switched off", "open /hooks in Codex, and trust filegov's"}, true
		}
	}
	return nil, true
}

// listCodexHooks speaks JSON-RPC to Codex's app server, a message a line.
func listCodexHooks(ctx context.Context, program, project string) ([]codexHook, error) {
	ctx, cancel := context.WithTimeout(ctx, programTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "app-server")
	stdin, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	// The server ends with its input. A launcher's child may outlive the launcher, and hold the pipe.
	defer context.AfterFunc(ctx, func() { _ = stdout.Close() })()
	defer func() {
		_ = stdin.Close()
		_ = cmd.Wait()
	}()
	dirs, _ := json.Marshal([]string{project}) // strings always encode
	_, err = io.WriteString(stdin, `{"id":1,"method":"initialize","params":{"clientInfo":{"name":"filegov","version":"1"}}}
{"method":"initialized"}
{"id":2,"method":"hooks/list","params":{"cwds":`+string(dirs)+"}}\n")
	if err != nil {
		return nil, err
	}
	return readHooksReply(stdout)
}

// readHooksReply passes over the messages that come before the answer to hooks/list.
func readHooksReply(stdout io.Reader) ([]codexHook, error) {
	replies := json.NewDecoder(stdout)
	for {
		var reply struct {
			ID     int
			Result struct{ Data []struct{ Hooks []codexHook } }
		}
		if err := replies.Decode(&reply); err != nil {
			return nil, err
		}
		if reply.ID != 2 {
			continue
		}
		if len(reply.Result.Data) == 0 {
			return nil, io.ErrUnexpectedEOF
		}
		return reply.Result.Data[0].Hooks, nil
	}
}
