package cli

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/worktree"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hook/connect"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/text/escape"
)

// A connection is one run of connect, and what it changed.
type connection struct {
	Host      string               `json:"host"`
	Project   string               `json:"project"`
	Files     []connect.File       `json:"files"`
	Config    string               `json:"config"`
	RootAdded bool                 `json:"root_added"`
	Added     connect.ConfigChange `json:"added,omitzero"`
	Removed   connect.ConfigChange `json:"removed,omitzero"`
	Reminders []string             `json:"reminders,omitempty"`
	Coverage  *governor.Coverage   `json:"checkpoint,omitempty"`

	host  host.Host
	home  config.Home
	flags connectFlags
}

func (c *connection) install(ctx context.Context, a *app, opts connect.Options) error {
	// Whatever can be checked is checked before anything is written.
	if err := c.checkProject(); err != nil {
		return err
	}
	connections, err := c.home.Connections(c.Project)
	if err != nil {
		return err
	}
	files, err := connect.Install(c.host, opts)
	c.Files = append(c.Files, files...)
	if err != nil {
		return settingsError(err)
	}
	added, err := config.AddRoots(c.Config, c.Project)
	if err != nil {
		return err
	}
	c.RootAdded = len(added) > 0
	c.Added, c.Removed, err = connect.SetLeeway(c.Config, c.host, c.Project, c.flags.leeway())
	if err != nil {
		return err
	}
	connections[c.Host] = c.flags.words()
	if err := c.home.SaveConnections(c.Project, connections); err != nil {
		return err
	}
	c.Reminders = reminders(c.host, c.Project)
	checkpointed, err := c.setCheckpoints(connections)
	if err == nil && checkpointed {
		err = c.takeCheckpoint(ctx, a)
	}
	if err != nil {
		return err
	}
	if _, tooOld := connect.Version(ctx, c.host); tooOld != nil {
		return failure.New(governor.CodeFailed, tooOld.Hint+"; its settings are written, so nothing else is needed", "%s", tooOld.Message)
	}
	return nil
}

func (c *connection) checkProject() error {
	settings, err := governor.LoadOptions()
	if err != nil {
		return err
	}
	if home, err := paths.Home(); err == nil && paths.Real(home) == c.Project && !slices.Contains(paths.RealAll(settings.SavedRoots), c.Project) {
		return failure.Invalid("run it in a project's directory; if you do mean all of your home, run `files init ~` first",
			"%q is your home directory, and connecting would make all of it a root", c.Project)
	}
	if top := worktree.Top(c.Project); c.host.Settings.Search == host.SearchTop && top != "" && top != c.Project {
		return failure.Invalid("run it in "+escape.Shell(top), "%s reads hooks only at the top of a git repository, and %q is below it", c.host.Title, c.Project)
	}
	settings.Roots = []string{c.Project}
	_, err = governor.Open(settings)
	return err
}

// reminders returns what connecting cannot do for the user.
func reminders(h host.Host, project string) (notes []string) {
	if h.Untested {
		notes = append(notes, "support for "+h.Title+" follows its documentation and is untested: have it delete a spare file, and see that it is stopped")
	}
	if h.Settings.Reminder != "" {
		notes = append(notes, h.Settings.Reminder)
	}
	if !connect.GuardsStartIn(h, filepath.Join(project, "any folder")) {
		notes = append(notes, "start "+h.Title+" in this directory: in a folder below it, it does not find the hook")
	}
	for _, p := range connect.Obstacles(h, project) {
		notes = append(notes, p.Path+": "+p.Message+"; "+p.Hint)
	}
	top := worktree.Top(project)
	if top != "" && top != project {
		notes = append(notes, "only this folder is connected, not the rest of its git repository; to cover that too, connect in "+escape.Shell(top))
	}
	note := "these settings hold this machine's paths, so do not commit them"
	if top != "" {
		note += "; .git/info/exclude lists them, which hides those that git does not track"
	}
	return append(notes, note)
}

// remove leaves the root: it may be older than the connection, and pending requests rest on it.
func (c *connection) remove() error {
	connections, err := c.home.Connections(c.Project)
	if err != nil {
		return err
	}
	files, err := connect.Remove(c.host, c.Project)
	c.Files = append(c.Files, files...)
	if err != nil {
		return settingsError(err)
	}
	_, c.Removed, err = connect.SetLeeway(c.Config, c.host, c.Project, connect.Strict)
	if err != nil {
		return err
	}
	if _, ok := connections[c.Host]; !ok { // then any checkpoints are not this host's doing
		return nil
	}
	delete(connections, c.Host)
	if _, err := c.setCheckpoints(connections); err != nil {
		return err
	}
	return c.home.SaveConnections(c.Project, connections)
}

func settingsError(err error) error {
	return failure.Invalid("correct that, and run the same command again", "%v", err)
}

func (c *connection) printChanges(a *app) {
	for _, f := range c.Files {
		a.out.Linef("%-9s %s", f.Outcome, escape.Line(f.Path))
	}
	var lines []string
	if c.RootAdded {
		lines = append(lines, "added the root "+c.Project)
	}
	lines = slices.Concat(lines, c.describe("added", c.Added), c.describe("removed", c.Removed))
	if len(lines) > 0 {
		a.out.Linef("%-9s %s", connect.Updated, escape.Line(c.Config))
	}
	for _, line := range lines {
		a.out.Linef("  %s", escape.Line(line))
	}
	if c.Coverage != nil {
		printCoverage(a, *c.Coverage)
	}
	for _, reminder := range c.Reminders {
		a.out.Linef("note: %s", escape.Line(reminder))
	}
}

func (c *connection) describe(verb string, change connect.ConfigChange) (lines []string) {
	if change.Rule {
		lines = append(lines, verb+" the rule that allows "+c.Host+"'s overwrites in this project, each once the file is saved")
	}
	for _, allows := range change.Relaxed {
		lines = append(lines, verb+" the rule that allows "+allows)
	}
	if change.Checkpoint {
		lines = append(lines, verb+" checkpoints, with which what a script does here can be undone")
	}
	for _, pattern := range change.Scratch {
		lines = append(lines, verb+" the scratch pattern "+pattern+" (not governed, so not undoable)")
	}
	return lines
}

func (c *connection) printOutcome(a *app) {
	if c.flags.remove {
		a.out.Linef("%s is not connected in %s", c.host.Title, escape.Line(c.Project))
		if file, err := config.Load(c.Config); err == nil && slices.Contains(file.Roots, c.Project) {
			a.out.Next("stop it being a root too", "files roots remove "+escape.Shell(c.Project))
		}
		return
	}
	a.out.Linef("%s is connected in %s, from its next start", c.host.Title, escape.Line(c.Project))
	if c.flags.leeway() == connect.Edits {
		relaxed := c.flags
		relaxed.relaxed = true
		a.out.Next("be asked only before it deletes files of yours (recommended)", connectCommand(c.Host, relaxed.words()))
	}
	a.out.Next("decide what it asks for", "files review")
}
