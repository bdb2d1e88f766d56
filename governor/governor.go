// Package governor lets an agent manage files without being able to destroy one.
//
// An [Agent] requests a [Plan] of deletes, moves and overwrites. The governor
// gates it, simulates it and parks it, and nothing changes. A [Reviewer]
// approves it; it then runs once, whole or not at all, through a trash, and its
// [Token] undoes it. Any number of goroutines and processes can share one home.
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
	"sync"
	"sync/atomic"
	"time"

	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// Limits. Going over one is ErrTooLarge.
const (
	maxOps     = 100_000
	maxContent = 1 << 30
	maxReason  = 4 << 10
)

// A Governor holds one policy over one home. It keeps nothing open between
// calls, so it needs no Close.
type Governor struct {
	opts   Options
	home   config.Home
	events eventQueue

	// quietAt is a generation of the store in which no job was running or damaged.
	quietAt atomic.Uint64
	backlog atomic.Pointer[backlog]

	mu    sync.Mutex
	state *state
}

// state is the store and the trash, opened on first use: most hook calls need neither.
type state struct {
	store *pending.Store
	trash *trash.Trash
}

// Open checks opts and returns a Governor. It reads no config file; see
// [LoadOptions]. The home directory is created when it is first needed.
func Open(opts Options) (*Governor, error) {
	if !fsys.Supported {
		return nil, newError(CodeFailed, "", "filegov does not support %s: it runs on Linux and macOS", runtime.GOOS)
	}
	home, err := config.Locate(opts.Home)
	if err != nil {
		return nil, explain(err)
	}
	opts.Expire = cmp.Or(opts.Expire, 24*time.Hour)
	opts.Grant = cmp.Or(opts.Grant, 5*time.Minute)
	opts.Keep = cmp.Or(opts.Keep, 30*24*time.Hour)
	opts.ApproverTimeout = cmp.Or(opts.ApproverTimeout, 5*time.Minute)
	if opts.Roots, err = checkRoots(opts.Roots, opts.SavedRoots); err != nil {
		return nil, err
	}
	g := &Governor{opts: opts, home: home}
	// A broken .filegov.toml refuses requests, but must not stand in the way of an undo.
	pol, err := g.compile(g.todays(), opts.Rules, nil)
	if err != nil {
		return nil, explain(err)
	}
	defer pol.close()
	return g, nil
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
			return nil, newError(CodeMissing, "name a directory that exists", "root %q does not exist", root)
		case err != nil:
			return nil, newError(CodeInvalid, "name a directory that you can reach", "root: %v", err)
		case !info.IsDir():
			return nil, newError(CodeInvalid, "name the directory that holds it", "root %q is not a directory", root)
		}
		roots[i] = paths.Real(root)
	}
	return roots, nil
}

// Roots returns the real paths of the directories that requests can reach.
func (g *Governor) Roots() []string { return paths.RealAll(g.opts.Roots) }

func (g *Governor) open() (*state, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.state != nil {
		return g.state, nil
	}
	if err := g.checkStoreExists(); err != nil {
		return nil, err
	}
	return g.openOrCreate()
}

// checkStoreExists keeps a lost store or key from passing for a first use.
func (g *Governor) checkStoreExists() error {
	if _, err := os.Lstat(g.home.StoreFile()); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if slots, _ := os.ReadDir(g.home.TrashDir()); len(slots) == 0 {
		return nil
	}
	if _, err := os.Lstat(g.home.StoreFile()); err == nil {
		return nil // another process has just made it, and filled a slot
	}
	if _, err := os.Lstat(g.home.KeyFile()); err != nil {
		return &Error{Code: CodeDamaged, Message: "the key " + g.home.KeyFile() + " is missing, but the trash holds files", Hint: hintKey, cause: pending.ErrKey}
	}
	return &Error{Code: CodeDamaged, Message: "the store " + g.home.StoreFile() + " is missing, but the trash holds files", Hint: hintRepair, cause: pending.ErrDamaged}
}

func (g *Governor) openOrCreate() (*state, error) {
	store, err := pending.Open(pending.Options{Dir: g.home.StateDir, KeyFile: g.home.KeyFile(), Timeout: g.opts.LockTimeout})
	if err != nil {
		return nil, explain(err)
	}
	g.state = &state{store: store, trash: trash.New(g.home.TrashDir(), store.Secret("manifest"))}
	return g.state, nil
}
