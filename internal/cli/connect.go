package cli

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hook/connect"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/skills"
)

type connectFlags struct{ strict, relaxed, noCheckpoints, askInHost, remove, print bool }

func (f connectFlags) leeway() connect.Leeway {
	switch {
	case f.strict:
		return connect.Strict
	case f.relaxed:
		return connect.Relaxed
	}
	return connect.Edits
}

// words returns the flags as they are typed.
func (f connectFlags) words() []string {
	words := []string{}
	for word, given := range map[string]bool{"--strict": f.strict, "--relaxed": f.relaxed, noCheckpointsFlag: f.noCheckpoints, connect.AskFlag: f.askInHost} {
		if given {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return words
}

func newConnectCommand(a *app) *cobra.Command {
	var flags connectFlags
	cmd := &cobra.Command{
		Use:   "connect HOST",
		Short: "Put filegov in front of a coding agent in this project",
		Long: `Put filegov in front of a coding agent in this project.

HOST is claude, codex, gemini, copilot, opencode or cursor. The current directory,
or --root, becomes a root, and the hook, the MCP server and the skill are added to
the host's settings in it. Your other settings stay as they are. Running it again
brings the connection in line with the flags that you give.

Your config gets a rule that lets this host's overwrites here go ahead once the
file is saved, and node_modules and __pycache__ become scratch. With --relaxed,
so do moves, and deletes of what the run made or of ignored build folders.
Deleting anything else asks.

The project is checkpointed, so that what a script does to it can be undone too.`,
		Example:   "  files connect claude --relaxed\n  files connect codex --strict\n  files connect claude --remove\n  files connect --print",
		Args:      arguments(0, 1),
		ValidArgs: host.Names(),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runConnect(cmd.Context(), a, cmp.Or(args...), flags)
		},
	}
	cmd.Flags().BoolVar(&flags.relaxed, "relaxed", false, "ask only before deleting files of yours (recommended)")
	cmd.Flags().BoolVar(&flags.strict, "strict", false, "ask before overwrites too")
	cmd.Flags().BoolVar(&flags.noCheckpoints, "no-checkpoints", false, "keep no copy of the project; what a script does cannot be undone")
	cmd.Flags().BoolVar(&flags.askInHost, "ask-in-host", false, "have Claude Code's own prompt ask you; this trusts it to")
	cmd.Flags().BoolVar(&flags.remove, "remove", false, "take filegov out of the host's settings again")
	cmd.Flags().BoolVar(&flags.print, "print", false, "only print the MCP server's entry, for any other host")
	cmd.MarkFlagsMutuallyExclusive("strict", "relaxed", "remove", "print")
	cmd.MarkFlagsMutuallyExclusive("ask-in-host", "no-checkpoints", "remove", "print")
	return cmd
}

func runConnect(ctx context.Context, a *app, name string, flags connectFlags) error {
	const otherHosts = "for any other host, use `files connect --print`"
	if name == "" && !flags.print {
		return failure.Invalid(otherHosts, "connect needs a host: one of %s", strings.Join(host.Names(), ", "))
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
		return failure.Invalid(otherHosts, "%v", err)
	}
	if flags.askInHost && !h.CanAsk {
		return failure.Invalid("leave the flag out, and decide with `files review`", "%s cannot show filegov's question; only Claude Code can", h.Title)
	}
	opts.AskInHost = flags.askInHost
	home, err := config.Locate("")
	if err != nil {
		return err
	}
	c := &connection{Host: h.Name, Project: opts.Project, Files: []connect.File{}, Config: home.ConfigFile(), host: h, home: home, flags: flags}
	if flags.remove {
		err = c.remove()
	} else {
		err = c.install(ctx, a, opts)
	}
	if a.json {
		if err != nil {
			return err
		}
		return a.out.JSON(c)
	}
	c.printChanges(a)
	if err == nil {
		c.printOutcome(a)
	}
	return err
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
	opts.Project = fsys.Respell(opts.Project) // $PWD keeps the case that was typed, while a host reports the true one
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
