package cli

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hook/connect"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/skills"
)

type connectFlags struct{ strict, remove, print bool }

func newConnectCommand(a *app) *cobra.Command {
	var flags connectFlags
	cmd := &cobra.Command{
		Use:   "connect HOST",
		Short: "Put filegov in front of Claude Code, Codex or Gemini CLI in this project",
		Long: `Put filegov in front of Claude Code, Codex or Gemini CLI in this project.

HOST is claude, codex or gemini. The current directory, or --root, becomes a root,
and the hook, the MCP server and the skill are added to the host's settings in it.
Your other settings stay as they are, and running it again changes nothing.

Unless you give --strict, your config also gets a rule that lets this host's
overwrites here go ahead once the file is saved, and node_modules and __pycache__
become scratch. Edits then flow and can be undone; deletes and moves ask.`,
		Example:   "  files connect claude\n  files connect codex --strict\n  files connect claude --remove\n  files connect --print",
		Args:      arguments(0, 1),
		ValidArgs: host.Names(),
		RunE:      func(_ *cobra.Command, args []string) error { return runConnect(a, cmp.Or(args...), flags) },
	}
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "ask before overwrites too")
	cmd.Flags().BoolVar(&flags.remove, "remove", false, "take filegov out of the host's settings again")
	cmd.Flags().BoolVar(&flags.print, "print", false, "only print the MCP server's entry, for any other host")
	cmd.MarkFlagsMutuallyExclusive("strict", "remove", "print")
	return cmd
}

// A connection is what one run of connect changed.
type connection struct {
	Host      string               `json:"host"`
	Project   string               `json:"project"`
	Files     []connect.File       `json:"files"`
	Config    string               `json:"config"`
	RootAdded bool                 `json:"root_added"`
	Added     connect.ConfigChange `json:"added,omitzero"`
	Removed   connect.ConfigChange `json:"removed,omitzero"`
	Reminders []string             `json:"reminders,omitempty"`
}

func runConnect(a *app, name string, flags connectFlags) error {
	if name == "" && !flags.print {
		return failure.Invalid("for any other host, use `files connect --print`", "connect needs a host: claude, codex or gemini")
	}
	opts, err := connectOptions(a)
	if err != nil {
		return err
	}
	if flags.print {
		entry, err := connect.MCPEntry(cmp.Or(a.scope.Agent, name), opts)
		if err == nil {
			_, err = a.out.Write(entry)
		}
		return err
	}
	h, err := host.Lookup(name)
	if err != nil {
		return failure.Invalid("for any other host, use `files connect --print`", "%v", err)
	}
	c := connection{Host: h.Name, Project: opts.Project}
	if c.Config, err = configFile(); err != nil {
		return err
	}
	if flags.remove {
		err = c.remove(h)
	} else {
		err = c.install(h, opts, flags.strict)
	}
	if !a.json {
		c.print(a, h)
	}
	switch {
	case err != nil:
		return err
	case a.json:
		c.Files = append([]connect.File{}, c.Files...)
		return a.out.JSON(c)
	case flags.remove:
		a.out.Linef("%s is not connected in %s", h.Title, escape.Line(c.Project))
		if file, err := config.Load(c.Config); err == nil && slices.Contains(file.Roots, c.Project) {
			a.out.Next("stop it being a root too", "files roots remove "+escape.Shell(c.Project))
		}
	default:
		a.out.Linef("%s is connected in %s, from its next start", h.Title, escape.Line(c.Project))
		a.out.Next("decide what it asks for", "files review")
	}
	return nil
}

func connectOptions(a *app) (opts connect.Options, err error) {
	if len(a.roots) > 1 {
		return opts, failure.Invalid("connect one project at a time", "--root was given %d times", len(a.roots))
	}
	if opts.Project, err = absolutePath(cmp.Or(cmp.Or(a.roots...), ".")); err != nil {
		return opts, err
	}
	if opts.Project, err = filepath.EvalSymlinks(opts.Project); err != nil {
		return opts, failure.New(governor.CodeMissing, "name a directory that exists", "%v", err)
	}
	// A host does not always inherit this shell's variables.
	if os.Getenv("FILEGOV_HOME") != "" {
		home, err := config.Locate("")
		if err != nil {
			return opts, err
		}
		opts.Home = home.ConfigDir
	}
	opts.Skill = skills.Guide()
	opts.Binary, err = lastingExecutable()
	return opts, err
}

// lastingExecutable prefers the name on PATH, which a package manager keeps across upgrades.
func lastingExecutable() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	if onPath, err := exec.LookPath("files"); err == nil {
		if target, _ := filepath.EvalSymlinks(onPath); target == self {
			return filepath.Abs(onPath)
		}
	}
	return self, nil
}

func (c *connection) install(h host.Host, opts connect.Options, strict bool) error {
	// Whatever can be checked is checked before anything is written.
	settings, err := governor.LoadOptions()
	if err != nil {
		return err
	}
	home, _ := os.UserHomeDir() // without one there are no settings in it
	isProject := func(dir string) bool {
		resolved, _ := filepath.EvalSymlinks(dir)
		return resolved == c.Project
	}
	if isProject(home) && !slices.ContainsFunc(settings.SavedRoots, isProject) {
		return failure.Invalid("run it in a project's directory; if you do mean all of your home, run `files init ~` first",
			"%q is your home directory, and connecting would make all of it a root", c.Project)
	}
	settings.Roots = []string{c.Project}
	if _, err := governor.Open(settings); err != nil {
		return err
	}
	if c.Files, err = connect.Install(h, opts); err != nil {
		return settingsError(err)
	}
	added, err := config.AddRoots(c.Config, c.Project)
	if err != nil {
		return err
	}
	c.RootAdded = len(added) > 0
	if strict {
		c.Removed, err = connect.AskForEdits(c.Config, h, c.Project)
	} else {
		c.Added, err = connect.AllowEdits(c.Config, h, c.Project)
	}
	if h.Settings.Reminder != "" {
		c.Reminders = append(c.Reminders, h.Settings.Reminder)
	}
	c.Reminders = append(c.Reminders, "these settings hold this machine's paths, so do not commit them. In a git repository, "+
		"put these in .git/info/exclude, or `git clean` is refused: "+strings.Join(c.names(), " "))
	if p, off := connect.SwitchedOff(h, c.Project, home); off {
		c.Reminders = append(c.Reminders, p.Path+": "+p.Message+"; remove that setting")
	}
	return err
}

// names returns the connection's files, relative to the project.
func (c *connection) names() (names []string) {
	for _, f := range c.Files {
		names = append(names, filepath.ToSlash(strings.TrimPrefix(f.Path, c.Project+string(filepath.Separator))))
	}
	return names
}

// remove leaves the root: it may be older than the connection, and pending requests rest on it.
func (c *connection) remove(h host.Host) (err error) {
	if c.Files, err = connect.Remove(h, c.Project); err != nil {
		return settingsError(err)
	}
	c.Removed, err = connect.AskForEdits(c.Config, h, c.Project)
	return err
}

func settingsError(err error) error {
	return failure.Invalid("correct that, and run the same command again", "%v", err)
}

func (c *connection) print(a *app, h host.Host) {
	for _, f := range c.Files {
		a.out.Linef("%-9s %s", f.Outcome, escape.Line(f.Path))
	}
	var lines []string
	if c.RootAdded {
		lines = append(lines, "added the root "+c.Project)
	}
	describe := func(verb string, change connect.ConfigChange) {
		if change.Rule {
			lines = append(lines, verb+" the rule that allows "+h.Name+"'s overwrites in this project, each after a snapshot")
		}
		for _, pattern := range change.Scratch {
			lines = append(lines, verb+" the scratch pattern "+pattern+" (not governed, so not undoable)")
		}
	}
	describe("added", c.Added)
	describe("removed", c.Removed)
	if len(lines) > 0 {
		a.out.Linef("%-9s %s", connect.Updated, escape.Line(c.Config))
	}
	for _, line := range lines {
		a.out.Linef("  %s", escape.Line(line))
	}
	for _, reminder := range c.Reminders {
		a.out.Linef("note: %s", escape.Line(reminder))
	}
}
