package connect

import (
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/filegov/filegov/internal/hook/host"
)

// failClosed follows the hook's command. Hosts run the tool when a hook crashes
// or is missing, but all of them block on status 2 with text on stderr.
const failClosed = ` || { echo 'filegov: the hook could not run; ask the user to run files doctor' >&2; exit 2; }`

type hookGroup struct {
	Matcher string      `json:"matcher"`
	Hooks   []hookEntry `json:"hooks"`
}

type hookEntry struct {
	Type      string `json:"type"`
	Command   string `json:"command"`
	Timeout   int64  `json:"timeout"`
	OnFailure string `json:"onFailure,omitempty"`
}

func newHook(h host.Host, opts Options) (hookEntry, error) {
	command, err := syntax.Quote(opts.Binary, syntax.LangBash)
	if err != nil {
		return hookEntry{}, err
	}
	if opts.Home != "" {
		home, err := syntax.Quote(opts.Home, syntax.LangBash)
		if err != nil {
			return hookEntry{}, err
		}
		command = homeVar + "=" + home + " " + command
	}
	entry := hookEntry{
		Type:    "command",
		Command: command + " hook " + h.Name + failClosed,
		Timeout: int64(HookTimeout / h.Settings.TimeoutUnit),
	}
	if h.Settings.OnFailure {
		entry.OnFailure = "block"
	}
	return entry, nil
}

// hookBinary returns the program that command starts, if command is our hook
// for h and nothing more: one that we wrote, or a plain `files hook HOST`.
func hookBinary(command string, h host.Host) (string, bool) {
	command, marked := strings.CutSuffix(command, failClosed)
	file, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil || len(file.Stmts) != 1 {
		return "", false
	}
	call, ok := file.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok || len(call.Args) != 3 || call.Args[1].Lit() != "hook" || call.Args[2].Lit() != h.Name {
		return "", false
	}
	if !marked && strings.ContainsAny(command, "$~<>") {
		return "", false // only the user's shell knows what this names
	}
	binary, err := expand.Literal(&expand.Config{}, call.Args[0])
	return binary, err == nil && (marked || filepath.Base(binary) == "files")
}

// A registration is one of our hooks in a settings file.
type registration struct {
	group      object
	groupIndex int
	entries    array // the group's hooks
	entryIndex int
	binary     string
}

// findHooks returns the groups for h's event, and our hooks in them.
func findHooks(root object, h host.Host) (array, []registration, error) {
	events, err := root.object("hooks")
	if err != nil {
		return array{}, nil, err
	}
	groups, err := events.array(h.Event)
	if err != nil {
		return array{}, nil, err
	}
	var found []registration
	for i, group := range groups.objects() {
		entries, err := group.array("hooks")
		if err != nil {
			return array{}, nil, err
		}
		for j, entry := range entries.objects() {
			if binary, ok := hookBinary(entry.text("command"), h); ok {
				found = append(found, registration{group, i, entries, j, binary})
			}
		}
	}
	return groups, found, nil
}

func addHook(root object, h host.Host, want hookEntry) error {
	groups, found, err := findHooks(root, h)
	if err != nil {
		return err
	}
	// A group shared with other hooks cannot take our matcher.
	if len(found) == 1 && len(found[0].entries.Elements) == 1 {
		found[0].group.set("matcher", h.Matcher())
		entry := found[0].entries.objects()[0]
		entry.set("type", want.Type)
		entry.set("command", want.Command)
		entry.set("timeout", want.Timeout)
		if want.OnFailure != "" {
			entry.set("onFailure", want.OnFailure)
		}
		return nil
	}
	dropHooks(groups, found)
	group := hookGroup{Matcher: h.Matcher(), Hooks: []hookEntry{want}}
	if groups.Array != nil {
		groups.append(group)
		return nil
	}
	events, err := root.ensureObject("hooks")
	if err != nil {
		return err
	}
	events.set(h.Event, []hookGroup{group})
	return nil
}

func removeHook(root object, h host.Host) error {
	groups, found, err := findHooks(root, h)
	if err != nil || len(found) == 0 {
		return err
	}
	dropHooks(groups, found)
	events, err := root.object("hooks")
	if err != nil {
		return err
	}
	events.deleteIfEmpty(h.Event)
	root.deleteIfEmpty("hooks")
	return nil
}

func dropHooks(groups array, found []registration) {
	for _, r := range slices.Backward(found) {
		r.entries.delete(r.entryIndex)
		if len(r.entries.Elements) == 0 {
			groups.delete(r.groupIndex)
		}
	}
}
