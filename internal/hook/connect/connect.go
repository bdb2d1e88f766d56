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
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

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
	hook, err := newHook(h, opts)
	if err != nil {
		return nil, err
	}
	server := newServer(h.Name, h.Settings, opts)
	return rewrite(opts.Project, []edit{
		{h.Settings.HookFile, editJSON(func(f *jsonFile) { addHook(f, h, hook) })},
		{h.Settings.MCPFile, serverFormatOf(h).add(server)},
		{skillFile(h), addSkill(opts.Skill)},
	})
}

// Remove takes out what [Install] put in, and the files and folders that then
// hold nothing else. The skill stays while another connected host reads it. Files
// that do not exist are not reported.
func Remove(h host.Host, project string) ([]File, error) {
	skill := removeSkill
	if skillIsShared(h, project) {
		skill = func(content []byte) ([]byte, error) { return content, nil }
	}
	return rewrite(project, []edit{
		{h.Settings.HookFile, editJSON(func(f *jsonFile) { removeHook(f, h) })},
		{h.Settings.MCPFile, serverFormatOf(h).remove},
		{skillFile(h), skill},
	})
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
