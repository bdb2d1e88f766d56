package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/worktree"
	"github.com/filegov/filegov/internal/hook/connect"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/text/escape"
)

// hostFindings are doctor's checks that each connected host will call the hook.
func hostFindings(ctx context.Context, roots []string) []governor.Finding {
	home, err := config.Locate("")
	if err != nil {
		return []governor.Finding{failedCheck("hosts", err)}
	}
	// A worktree that is a root only through its project is checked with that project.
	file, _ := config.Load(home.ConfigFile()) // the check of the config reports a mistake in it
	saved := paths.RealAll(file.Roots)
	for _, project := range saved {
		for _, tree := range home.Worktrees(project) {
			roots = slices.DeleteFunc(roots, func(root string) bool { return root == tree && !slices.Contains(saved, tree) })
		}
	}
	check := &hostCheck{home: home}
	for _, h := range host.All() {
		connected := false
		for _, root := range roots {
			connected = check.project(ctx, h, root) || connected
		}
		if connected {
			check.version(ctx, h)
		}
	}
	return check.findings
}

type hostCheck struct {
	home     config.Home
	findings []governor.Finding
}

func (c *hostCheck) report(ok bool, hint, format string, args ...any) {
	finding := governor.Finding{Check: "hosts", OK: ok, Message: escape.Line(fmt.Sprintf(format, args...)), Hint: escape.Line(hint)}
	if !slices.Contains(c.findings, finding) { // a setting of the user's holds for every project
		c.findings = append(c.findings, finding)
	}
}

// project checks h in one root, and reports whether it is connected there.
func (c *hostCheck) project(ctx context.Context, h host.Host, root string) bool {
	if _, err := os.Stat(root); err != nil { // the check of the roots says so
		return false
	}
	connections, err := c.home.Connections(root)
	if err != nil {
		e := explain(err)
		c.report(false, e.Hint, "%s", e.Message)
	}
	flags, remembered := connections[h.Name]
	again := "run `" + connectCommand(h.Name, flags) + "` in " + root + " again"
	if !remembered {
		again += ", with --strict if you gave it before"
	}
	status, err := connect.Check(h, root)
	switch {
	case err != nil && !remembered && h.Settings.FormerMatcher == "": // only hosts with a FormerMatcher were ever connected without a record of it
		return false
	case err != nil:
		c.report(false, "correct that file: "+h.Title+" may skip the hook until then", "%v", err)
		return false
	case !status.Connected && (remembered || connect.HasStandingRule(c.home.ConfigFile(), h, root)):
		c.report(false, again+", or with --remove if you meant it", "%s was connected in %s, but its hook is gone from %s", h.Title, root, h.Settings.HookFile)
		return false
	case !status.Connected:
		return false
	}

	problems := slices.Concat(status.Problems, connect.Obstacles(h, root), c.unguardedStarts(h, root, status))
	skipped, asked := connect.Skipped(ctx, h, root)
	if skipped != nil && len(problems) == 0 {
		problems = append(problems, *skipped)
	}
	for _, p := range problems {
		c.report(false, cmp.Or(p.Hint, again), "%s: %s", p.Path, p.Message)
	}
	if len(problems) == 0 {
		c.report(true, "", "%s is connected in %s", h.Title, root)
	}
	if status.Outdated || status.Former {
		c.report(true, again, "%s: %s's hook is an older one, which does not see what scripts do; connect again", root, h.Title)
	}
	if h.Settings.Reminder != "" && !asked {
		c.report(true, "", "%s", h.Settings.Reminder)
	}
	return true
}

// unguardedStarts reports where the user is likely to start h, and it would not
// find the hook: in the current directory, or in one of the project's worktrees.
func (c *hostCheck) unguardedStarts(h host.Host, root string, status connect.Status) (problems []connect.Problem) {
	trees := worktree.Linked(root)
	// A worktree inside the project is made by a host for its own use.
	places := slices.DeleteFunc(slices.Clone(trees), func(tree string) bool { return paths.Within(root, tree) && !status.Former })
	if here, err := os.Getwd(); err == nil {
		here = fsys.Respell(paths.Real(here))
		if slices.ContainsFunc(append(trees, root), func(dir string) bool { return paths.Within(dir, here) }) && here != root && !slices.Contains(places, here) {
			places = append(places, here)
		}
	}
	for _, place := range places {
		if connect.GuardsStartIn(h, place) || !connect.GuardsStartIn(h, root) {
			continue
		}
		p := connect.Problem{Path: place, Message: h.Title + " would not find the hook if it were started there"}
		if !status.Former || worktree.Top(root) != root {
			p.Hint = "start it in " + root + ", or run `files connect " + h.Name + "` in " + place + " too"
		}
		problems = append(problems, p)
	}
	return problems
}

func (c *hostCheck) version(ctx context.Context, h host.Host) {
	version, tooOld := connect.Version(ctx, h)
	switch {
	case tooOld != nil:
		c.report(false, tooOld.Hint, "%s: %s", tooOld.Path, tooOld.Message)
	case h.Untested:
		c.report(true, "", "support for %s is untested", h.Title)
	case version == "":
		c.report(true, "", "%s must be %s or later; `%s --version` did not say what it is", h.Title, h.MinVersion, h.Program)
	}
}

func connectCommand(name string, flags []string) string {
	return strings.Join(append([]string{"files", "connect", name}, flags...), " ")
}
