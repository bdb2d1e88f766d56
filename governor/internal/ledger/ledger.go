package ledger

import (
	"errors"
	"io/fs"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/filegov/filegov/governor/internal/listen"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// Timeouts are the durations of Options, with their defaults filled in.
type Timeouts struct {
	Expire time.Duration // for a decision
	Grant  time.Duration // for an approved command to be run
	Keep   time.Duration // before the trash may be purged
	Lock   time.Duration // for another process
}

// A Ledger takes requests through their states, in the store and the trash of one home.
type Ledger struct {
	Settings  *policy.Settings
	Listeners *listen.Listeners
	Timeouts  Timeouts
	// Watcher must be set before the Ledger is used.
	Watcher Watcher

	// quietAt is a generation of the store in which no job was running or damaged.
	quietAt atomic.Uint64
	backlog atomic.Pointer[backlog]

	mu    sync.Mutex
	store *pending.Store
	trash *trash.Trash
}

// New returns a Ledger. It opens nothing yet: most hook calls never need the store.
func New(settings *policy.Settings, listeners *listen.Listeners, timeouts Timeouts) *Ledger {
	return &Ledger{Settings: settings, Listeners: listeners, Timeouts: timeouts}
}

// Open opens the store and the trash, unless they are open. View, Update and
// LockRoots call it themselves.
func (l *Ledger) Open() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.store != nil {
		return nil
	}
	if err := l.checkStoreExists(); err != nil {
		return err
	}
	return l.openOrCreate()
}

// Create is Open, but starts a new store where the old one is lost.
func (l *Ledger) Create() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.store != nil {
		return nil
	}
	return l.openOrCreate()
}

// Store returns the store, once Open has succeeded.
func (l *Ledger) Store() *pending.Store { return l.store }

// Trash returns the trash, once Open has succeeded.
func (l *Ledger) Trash() *trash.Trash { return l.trash }

// checkStoreExists keeps a lost store or key from passing for a first use.
func (l *Ledger) checkStoreExists() error {
	home := l.Settings.Home
	if _, err := os.Lstat(home.StoreFile()); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if slots, _ := os.ReadDir(home.TrashDir()); len(slots) == 0 {
		return nil
	}
	if _, err := os.Lstat(home.StoreFile()); err == nil {
		return nil // another process has just made it, and filled a slot
	}
	if _, err := os.Lstat(home.KeyFile()); err != nil {
		return &model.Error{Code: model.CodeDamaged, Message: "the key " + home.KeyFile() + " is missing, but the trash holds files", Hint: failure.HintKey, Cause: pending.ErrKey}
	}
	return &model.Error{Code: model.CodeDamaged, Message: "the store " + home.StoreFile() + " is missing, but the trash holds files", Hint: failure.HintRepair, Cause: pending.ErrDamaged}
}

func (l *Ledger) openOrCreate() error {
	home := l.Settings.Home
	store, err := pending.Open(pending.Options{Dir: home.StateDir, KeyFile: home.KeyFile(), Timeout: l.Timeouts.Lock})
	if err != nil {
		return failure.Explain(err)
	}
	l.store = store
	l.trash = trash.New(home.TrashDir(), store.Secret("manifest")).WithContents(l.Watcher.PathOf)
	return nil
}
