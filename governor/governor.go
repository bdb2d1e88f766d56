// Package governor lets an agent manage files without being able to destroy one.
//
// An [Agent] requests a [Plan] of deletes, moves, copies and overwrites. The
// governor gates it, simulates it and parks it, and nothing changes. A [Reviewer]
// approves it; it then runs once, whole or not at all, through a trash, and its
// [Token] undoes it. Any number of goroutines and processes can share one home.
//
// A [Reader] lets an agent list, search and read the same files. A [Hook] is for
// an agent that runs commands of its own: it judges each call beforehand, and
// records what the call changed so that it can be undone.
//
// The handles are the boundary: an Agent has no way to approve, undo, purge or
// change its scope. The governor does not stop a program that has other means
// of reaching the files.
package governor

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/listen"
	"github.com/filegov/filegov/governor/internal/observe"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// A Governor holds one policy over one home. It keeps nothing open between
// calls, so it needs no Close.
type Governor struct {
	opts     Options
	ledger   *ledger.Ledger
	observer *observe.Observer
}

// Open checks opts and returns a Governor. It reads no config file; see
// [LoadOptions]. The home directory is created when it is first needed.
func Open(opts Options) (*Governor, error) {
	if !fsys.Supported {
		return nil, failure.New(CodeFailed, "", "filegov does not support %s: it runs on Linux and macOS", runtime.GOOS)
	}
	home, err := config.Locate(opts.Home)
	if err != nil {
		return nil, failure.Explain(err)
	}
	opts.ApproverTimeout = cmp.Or(opts.ApproverTimeout, 5*time.Minute)
	opts.Roots, err = checkRoots(opts.Roots, opts.SavedRoots)
	if err != nil {
		return nil, err
	}
	set := &policy.Settings{
		Home:                 home,
		Roots:                opts.Roots,
		SavedRoots:           opts.SavedRoots,
		Protect:              opts.Protect,
		Secrets:              opts.Secrets,
		Unprotect:            opts.Unprotect,
		AskContainsProtected: opts.AskContainsProtected,
		ProjectFiles:         opts.ProjectFiles,
		Rules:                opts.Rules,
		Commands:             opts.Commands,
		Scratch:              opts.Scratch,
	}
	if err := set.Check(); err != nil {
		return nil, failure.Explain(err)
	}
	listeners := &listen.Listeners{OnEvent: opts.OnEvent, OnProgress: opts.OnProgress, Program: opts.Notify}
	timeouts := ledger.Timeouts{
		Expire: cmp.Or(opts.Expire, 24*time.Hour),
		Grant:  cmp.Or(opts.Grant, 5*time.Minute),
		Keep:   cmp.Or(opts.Keep, config.DefaultKeep),
		Lock:   opts.LockTimeout,
	}
	l := ledger.New(set, listeners, timeouts)
	observer := observe.New(l, observe.Settings{
		Roots:          opts.Checkpoint,
		CheckpointSize: cmp.Or(opts.CheckpointSize, 4<<30),
		KeepSize:       cmp.Or(opts.KeepSize, 10<<30),
	})
	l.Watcher = observer
	return &Governor{opts: opts, ledger: l, observer: observer}, nil
}

// checkRoots makes roots absolute. A saved root may be missing, as on an unplugged disk.
func checkRoots(roots, saved []string) ([]string, error) {
	roots = slices.Clone(roots)
	for i, root := range roots {
		if slices.Contains(saved, root) {
			continue
		}
		info, err := os.Stat(root)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, failure.New(CodeMissing, "name a directory that exists", "root %q does not exist", root)
		case err != nil:
			return nil, failure.New(CodeInvalid, "name a directory that you can reach", "root: %v", err)
		case !info.IsDir():
			return nil, failure.New(CodeInvalid, "name the directory that holds it", "root %q is not a directory", root)
		}
		roots[i] = paths.Real(root)
	}
	return roots, nil
}

// Roots returns the real paths of the directories that requests can reach.
func (g *Governor) Roots() []string { return paths.RealAll(g.opts.Roots) }
