// Package host knows the agent hosts: the events that they send to a hook, the
// replies that they obey, and where they keep their settings.
//
// Everything particular to one host is in the file that has its name.
package host

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/pattern"
)

// A Host is a program that runs an agent and calls a hook around each tool.
type Host struct {
	Name  string // on the command line, and as the agent's name
	Title string // in messages
	// Program prints the host's version, which must be at least MinVersion.
	// Both are empty if no minimum is known.
	Program, MinVersion string
	Untested            bool // no test runs the real host
	CanAsk              bool // it shows a hook's question to the person
	// Triggers are the events that the hook is registered for. The first comes before a tool.
	Triggers []Trigger
	Settings Settings

	tools    map[string]decoder // those that can change a file
	harmless []string           // those that cannot, or whose own calls come to the hook one by one
	ownTools string             // how the names of our MCP server's tools start
	// sent recognises the host's events. It is needed only for a host that also
	// runs the hooks in Claude Code's settings.
	sent func(event *object, in *input) bool
	// leftRunning reports whether a shell's command went on after its after-event.
	leftRunning func(in *input, result string) bool

	deny func(r *reply, reason string)     // fills in a reply that blocks a call
	tell func(e Event, line string) []byte // see [Tell]

	projectVar string // the variable in which it gives a hook the project's directory, if any

	stateDir string   // under the home directory
	stateVar string   // the variable that moves stateDir, if any
	homeVar  string   // the variable that stands in for the home directory, if any
	scratch  []string // patterns under stateDir
}

// A Trigger is a host's name for a moment.
type Trigger struct {
	Name   string
	Moment Moment
}

// All returns every host.
func All() []Host { return []Host{claude(), codex(), gemini(), copilot(), opencode(), cursor()} }

// Names returns the name of every host.
func Names() []string {
	var names []string
	for _, h := range All() {
		names = append(names, h.Name)
	}
	return names
}

// Lookup returns the host with the given name.
func Lookup(name string) (Host, error) {
	all := All()
	i := slices.IndexFunc(all, func(h Host) bool { return h.Name == name })
	if i < 0 {
		return Host{}, fmt.Errorf("unknown host %q: use one of %s", name, strings.Join(Names(), ", "))
	}
	return all[i], nil
}

// StateDir returns the directory of the user's own settings for h, or "" if it is not known.
func (h Host) StateDir(home string, getenv func(string) string) string {
	if moved := getenv(h.homeVar); moved != "" {
		home = moved
	}
	dir := getenv(h.stateVar)
	if dir == "" {
		dir = filepath.Join(home, h.stateDir)
	}
	if h.stateDir == "" || !filepath.IsAbs(dir) {
		return ""
	}
	return filepath.Clean(dir)
}

// ProjectDir returns the directory that h has named as the project to this process, or "".
func (h Host) ProjectDir(getenv func(string) string) string {
	if dir := getenv(h.projectVar); filepath.IsAbs(dir) {
		return filepath.Clean(dir)
	}
	return ""
}

// Scratch returns absolute doublestar patterns for the folders in which the
// hosts keep plans and memory. A match stands for everything below it too.
func Scratch(home string, getenv func(string) string) []string {
	var patterns []string
	for _, h := range All() {
		dir := h.StateDir(home, getenv)
		if dir == "" {
			continue
		}
		for _, below := range h.scratch {
			patterns = append(patterns, pattern.Quote(filepath.ToSlash(dir))+"/"+below)
		}
	}
	return patterns
}

// ProjectVars returns the variables in which a host has named the project's directory.
func ProjectVars(getenv func(string) string) map[string]string {
	vars := map[string]string{}
	for _, h := range All() {
		if dir := h.ProjectDir(getenv); dir != "" {
			vars[h.projectVar] = dir
		}
	}
	return vars
}
