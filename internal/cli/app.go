package cli

import (
	"io"
	"os"
	"os/user"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/client"
)

// An app is the streams and the shared flags of one run of the command.
type app struct {
	stdin          io.Reader
	stdout, stderr io.Writer
	// out buffers stdout for results, and remarks buffers stderr. Both are
	// flushed when the command ends; one that goes on running flushes them itself.
	out, remarks *render.Printer

	json       bool
	eventsJSON bool
	roots      []string
	scope      governor.Scope // as given; a field without its flag is empty

	remote  *client.Reviewer // kept, so that its connection is used again
	started bool             // the command line has been parsed
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *app {
	return &app{stdin: stdin, stdout: stdout, stderr: stderr, out: render.New(stdout), remarks: render.New(stderr)}
}

// remark tells a person something on stderr, unless a program is reading events there.
func (a *app) remark(format string, args ...any) {
	if !a.eventsJSON {
		a.out.Flush()
		a.remarks.Linef(format, args...)
		a.remarks.Flush()
	}
}

// suggest follows a table with the next command to type. A pipe gets only the rows.
func (a *app) suggest(purpose, command string) {
	if a.out.IsTerminal() {
		a.out.Next(purpose, command)
	} else {
		a.remark("to %s: %s", purpose, command)
	}
}

func (a *app) printRequest(req governor.Request) error {
	if a.json {
		return a.out.JSON(req)
	}
	a.out.Request(req)
	return nil
}

func (a *app) addEventsFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().BoolVar(&a.eventsJSON, "events-json", false, "print events as JSON lines on stderr")
}

// options returns what the config says, with --root in place of the saved roots.
func (a *app) options() (governor.Options, error) {
	opts, err := governor.LoadOptions()
	if err != nil || len(a.roots) == 0 {
		return opts, err
	}
	opts.Roots, err = absolutePaths(a.roots)
	return opts, err
}

// open returns the governor for a command that runs once and ends.
func (a *app) open() (*governor.Governor, error) {
	opts, err := a.options()
	if err != nil {
		return nil, err
	}
	return a.openWith(opts)
}

// openWith gives stderr to events or to progress. They arrive on other goroutines, so each has its own buffer.
func (a *app) openWith(opts governor.Options) (*governor.Governor, error) {
	if a.eventsJSON {
		events := render.New(a.stderr)
		opts.OnEvent = func(e governor.Event) {
			_ = events.JSON(e) // an event always encodes
			events.Flush()
		}
		return governor.Open(opts)
	}
	opts.OnEvent = func(e governor.Event) {
		if e.Actor == governor.ActorRecovery { // files have moved that this command was not asked about
			remarks := render.New(a.stderr)
			remarks.Linef("recovered %s after an interruption: it is %s", e.ID, e.Status)
			remarks.Flush()
		}
	}
	if a.remarks.IsTerminal() && os.Getenv("TERM") != "dumb" {
		opts.OnProgress = render.New(a.stderr).Progress()
	}
	return governor.Open(opts)
}

// principal is the local user, who reviews every org unless --org names one.
func (a *app) principal() governor.Principal {
	if a.scope.Org != "" {
		return governor.Principal{Name: userName(), Orgs: []string{a.scope.Org}}
	}
	return governor.Principal{Name: userName(), AllOrgs: true}
}

// reviewer returns the inbox that the reviewer's commands work on: the
// server's if the environment has a reviewer's token, and otherwise this machine's.
func (a *app) reviewer() (inbox.Reviewer, error) {
	if client.ReviewerInEnv() {
		return a.remoteReviewer()
	}
	return inbox.Local(a.open)(a.principal())
}

func (a *app) runs() (inbox.Runs, error) {
	r, err := a.reviewer()
	if err != nil {
		return nil, err
	}
	return inbox.RunsOf(r)
}

// localReviewer is for what can be done only on the machine that has the files.
func (a *app) localReviewer() (*governor.Reviewer, error) {
	g, err := a.open()
	if err != nil {
		return nil, err
	}
	return g.Reviewer(a.principal()), nil
}

func userName() string {
	if u, err := user.Current(); err == nil && u.Username != "" {
		return u.Username
	}
	return "uid " + strconv.Itoa(os.Getuid())
}

func configFile() (string, error) {
	home, err := config.Locate("")
	return home.ConfigFile(), err
}
