// Package connect registers filegov in a project's settings for an agent host:
// the hook, the MCP server and the skill.
//
// It edits only its own entries and leaves every other byte as it was. All edits
// are worked out before any file is written, so settings that cannot be read
// change nothing. Each file is replaced atomically, through a symlink if it is
// one; after a failed write, running the same call again finishes the job.
package connect

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/hook/host"
)

// Name is the name of the MCP server and of the skill.
const Name = "filegov"

// HookTimeout is how long a host waits for the hook. The hook's own deadline
// must be shorter: Gemini CLI runs the tool when a hook times out.
const HookTimeout = 30 * time.Second

// Options says what to register. Paths are absolute.
type Options struct {
	Project string // the directory whose settings change, and the server's root
	Binary  string // the files command
	Home    string // FILEGOV_HOME for the hook and the server; empty pins none
	Skill   string // the text of SKILL.md, whose front matter has [Name] as its name
	// AskInHost has the host's own prompt ask the person. The host must be one that can.
	AskInHost bool
}

// A File is one that [Install] or [Remove] dealt with.
type File struct {
	Path    string  `json:"path"`
	Outcome Outcome `json:"outcome"`
}

// An Outcome is what happened to a [File].
type Outcome string

// The outcomes.
const (
	Created   Outcome = "created"
	Updated   Outcome = "updated"
	Removed   Outcome = "removed"
	Unchanged Outcome = "unchanged"
)

// Install registers filegov with h, or brings an earlier registration up to
// date. With an error it returns the files that were already written, if any.
func Install(h host.Host, opts Options) ([]File, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	if !isOurSkill([]byte(opts.Skill)) {
		return nil, fmt.Errorf("the skill's front matter must name it %s", Name)
	}
	h = inProject(h, opts.Project)
	hooks, err := addHooks(h, opts)
	if err != nil {
		return nil, err
	}
	server := serverFormatOf(h).add(newServer(h.Name, h.Settings, opts))
	return rewrite(opts.Project, edits(h, opts.Project, hooks, server, addSkill(opts.Skill), true))
}

// inProject returns h with the settings that suit project. In the home directory
// the former file is the user's own, which the host reads wherever it starts.
func inProject(h host.Host, project string) host.Host {
	if home, err := paths.Home(); err == nil && paths.Real(home) == project && h.Settings.FormerHookFile != "" {
		h.Settings.HookFile = h.Settings.FormerHookFile
		h.Settings.FormerHookFile = ""
	}
	return h
}

// edits pairs each transform with its file, in the order of writing. The former file
// loses its hook only after the present one is written, so that the host is never
// without one. If excluded is set, git is told to pass over the files.
func edits(h host.Host, project string, hooks, server, skill transform, excluded bool) (all []edit) {
	var names []string
	add := func(name string, apply transform) {
		if name != "" {
			all = append(all, edit{path: filepath.Join(project, name), apply: apply})
			names = append(names, name)
		}
	}
	add(h.Settings.HookFile, hooks)
	add(h.Settings.MCPFile, server)
	add(skillFile(h), skill)
	if former := h.Settings.FormerHookFile; former != "" {
		all = append(all, edit{path: filepath.Join(project, former), apply: removeHooks(h), quiet: true})
	}
	if !excluded {
		names = nil
	}
	if exclude, ok := excludeEdit(h, project, slices.Compact(names)); ok {
		all = append(all, exclude)
	}
	return all
}

// Remove takes out what [Install] put in, and the files and folders that then
// hold nothing else. The skill stays while another connected host reads it. Files
// that do not exist are not reported.
func Remove(h host.Host, project string) ([]File, error) {
	skill := removeSkill
	if skillIsShared(h, project) {
		skill = func(content []byte) ([]byte, error) { return content, nil }
	}
	h = inProject(h, project)
	return rewrite(project, edits(h, project, removeHooks(h), serverFormatOf(h).remove, skill, false))
}

func (o Options) validate() error {
	paths := []string{o.Project, o.Binary}
	if o.Home != "" {
		paths = append(paths, o.Home)
	}
	var errs []error
	for _, path := range paths {
		switch {
		case !filepath.IsAbs(path):
			errs = append(errs, fmt.Errorf("%q is not an absolute path", path))
		case strings.Contains(path, "$"):
			errs = append(errs, fmt.Errorf("%q holds a $, which hosts take for a variable; rename it or use a symlink", path))
		case !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl):
			errs = append(errs, fmt.Errorf("%q holds bytes that settings cannot; rename it or use a symlink", path))
		}
	}
	return errors.Join(errs...)
}
