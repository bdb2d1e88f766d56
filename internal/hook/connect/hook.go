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
	group, entry string // pointers
	matcher      string
	binary       string
}

// findHooks returns our hooks for h's event.
func findHooks(f *jsonFile, h host.Host) (found []registration) {
	if !slices.Contains(f.keys("/hooks"), h.Event) {
		return nil
	}
	for _, group := range f.items("/hooks/" + h.Event) {
		for _, entry := range f.items(group + "/hooks") {
			if binary, ok := hookBinary(f.text(entry+"/command"), h); ok {
				found = append(found, registration{group, entry, f.text(group + "/matcher"), binary})
			}
		}
	}
	return found
}

func addHook(f *jsonFile, h host.Host, want hookEntry) {
	found := findHooks(f, h)
	// A group shared with other hooks cannot take our matcher.
	if len(found) != 1 || len(f.items(found[0].group+"/hooks")) != 1 {
		dropHooks(f, found)
		f.push("/hooks/"+h.Event, hookGroup{Matcher: h.Matcher(), Hooks: []hookEntry{want}})
		return
	}
	entry := found[0].entry
	f.set(found[0].group+"/matcher", h.Matcher())
	f.set(entry+"/type", want.Type)
	f.set(entry+"/command", want.Command)
	f.set(entry+"/timeout", want.Timeout)
	if want.OnFailure != "" {
		f.set(entry+"/onFailure", want.OnFailure)
	}
}

func removeHook(f *jsonFile, h host.Host) {
	if found := findHooks(f, h); len(found) > 0 {
		dropHooks(f, found)
		f.prune("/hooks/" + h.Event)
	}
}

// dropHooks goes backwards, since a removal renumbers what follows it.
func dropHooks(f *jsonFile, found []registration) {
	for _, r := range slices.Backward(found) {
		f.remove(r.entry)
		if len(f.items(r.group+"/hooks")) == 0 {
			f.remove(r.group)
		}
	}
}
