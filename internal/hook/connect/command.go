package connect

import (
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/filegov/filegov/internal/hook/host"
)

// AskFlag is the flag of the hook's command that has the host ask the person.
const AskFlag = "--ask-in-host"

// One of these follows the hook's command. Hosts run the tool when a hook
// crashes or is missing, but all of them block on status 2 with text on stderr.
// At any other moment that status would drop a prompt or prolong a turn.
const (
	failClosed = ` || { echo 'filegov: the hook could not run; ask the user to run files doctor' >&2; exit 2; }`
	failLoudly = ` || { echo 'filegov: the hook could not run; run files doctor' >&2; exit 1; }`
)

// hookCommand returns the shell command that starts our hook, without what follows it.
func hookCommand(h host.Host, opts Options) (string, error) {
	command, err := syntax.Quote(opts.Binary, syntax.LangBash)
	if err != nil {
		return "", err
	}
	if opts.Home != "" {
		home, err := syntax.Quote(opts.Home, syntax.LangBash)
		if err != nil {
			return "", err
		}
		command = homeVar + "=" + home + " " + command
	}
	command += " hook " + h.Name
	if opts.AskInHost {
		command += " " + AskFlag
	}
	return command, nil
}

// hookBinary returns the program that command starts, if command is our hook
// for h and nothing more: one that we wrote, or a plain `files hook HOST`.
func hookBinary(command string, h host.Host) (string, bool) {
	bare := strings.TrimSuffix(strings.TrimSuffix(command, failClosed), failLoudly)
	marked := bare != command
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.TrimSuffix(bare, " "+AskFlag)), "")
	if err != nil || len(file.Stmts) != 1 {
		return "", false
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 3 || call.Args[1].Lit() != "hook" || call.Args[2].Lit() != h.Name {
		return "", false
	}
	if !marked && strings.ContainsAny(bare, "$~<>") {
		return "", false // only the user's shell knows what this names
	}
	binary, err := expand.Literal(&expand.Config{}, call.Args[0])
	return binary, err == nil && (marked || filepath.Base(binary) == "files")
}
