package governor

import (
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
)

// KeepForever is the Options.Keep of a trash that is never purged by age.
const KeepForever = config.Forever

// Options configure a Governor. With the zero value nothing is reachable, but
// requests made elsewhere can be reviewed.
type Options struct {
	// Home is one directory for key, store and trash. If empty, it is the one
	// that the files command uses, so that command sees these requests.
	Home string

	// Roots are the directories whose contents requests can reach.
	Roots []string
	// SavedRoots are the operator's standing roots. They open nothing, but
	// their restrictions hold in any root inside them, and a request made in
	// one is refused once that root is in neither list.
	SavedRoots []string
	// Protect adds patterns to the denylist and Unprotect lifts them; package
	// confine describes their form.
	Protect, Unprotect []string
	// Secrets are absolute paths of files that hold credentials, such as a chat
	// bot's token. Like filegov's own files, they can never be unprotected.
	Secrets []string
	// AskContainsProtected parks an operation on a directory that holds a
	// protected entry, with a warning, instead of refusing it.
	AskContainsProtected bool
	// ProjectFiles applies each root's .filegov.toml, which can only tighten.
	ProjectFiles bool

	// Rules decide operations without asking. With none, everything asks.
	Rules []Rule
	// Commands decide the shell commands that a Hook is shown.
	Commands []CommandRule
	// Scratch are patterns for paths that a Hook does not govern.
	Scratch []string

	// Checkpoint are the roots in which a Hook records what each call really
	// changed, so that it can be undone. One that lies in no root is ignored.
	Checkpoint []string
	// CheckpointSize is the most that the copies of one root's present files may
	// take: 4 GiB if zero. Past it, the largest new files are only watched.
	CheckpointSize int64
	// KeepSize is the most that overwritten versions may take before Purge drops
	// the oldest of those over a day old: 10 GiB if zero.
	KeepSize int64

	// Expire is how long a request waits for a decision: 24 hours if zero.
	Expire time.Duration
	// Grant is how long an approved command may be run: 5 minutes if zero.
	Grant time.Duration
	// Keep is how long Purge leaves things in the trash: 30 days if zero.
	Keep time.Duration

	// LockTimeout bounds each wait for another process. If zero, that is 10
	// seconds for the store and 10 minutes for a change that is running.
	LockTimeout time.Duration

	// Approver is asked about each request that an Agent parks. If it is nil,
	// fails, panics or runs out of time, the request stays parked.
	Approver Approver
	// ApproverTimeout is 5 minutes if zero.
	ApproverTimeout time.Duration

	// OnEvent is told what happens in this process, in order. A listener that
	// is slow, blocks or panics changes no outcome.
	OnEvent func(Event)
	// OnProgress is told of long work, one call at a time. It must be quick.
	OnProgress func(Progress)
	// Notify is a program and its arguments, started without a shell when a
	// request parks and stays parked. It gets a one-line summary as its last argument.
	Notify []string
}

// LoadOptions returns the options that the files command starts from: those in
// the user's config file. It never sets an Approver.
func LoadOptions() (Options, error) {
	home, err := config.Locate("")
	if err != nil {
		return Options{}, failure.Explain(err)
	}
	file, err := config.Load(home.ConfigFile())
	if err != nil {
		return Options{}, failure.Explain(err)
	}
	file = file.WithWorktrees(home)
	rules := policy.RulesFrom(file.Rules, "config.toml")
	for i := range rules {
		if rules[i].Decision == Allow {
			rules[i].Roots = file.Roots
		}
	}
	if len(file.Roots) == 0 {
		rules = slices.DeleteFunc(rules, func(r Rule) bool { return r.Decision == Allow })
	}
	return Options{
		Roots: file.Roots, SavedRoots: slices.Clone(file.Roots),
		Protect: file.Protect, Unprotect: file.Unprotect, AskContainsProtected: file.AskContainsProtected, ProjectFiles: true,
		Rules: rules, Commands: policy.CommandRulesFrom(file.Commands, "config.toml"), Scratch: file.Scratch,
		Checkpoint: file.Checkpoint, CheckpointSize: file.CheckpointSize, KeepSize: file.KeepSize,
		Expire: file.Expire, Grant: file.Grant, Keep: file.Keep, Notify: file.Notify, Secrets: file.SecretFiles(),
	}, nil
}
