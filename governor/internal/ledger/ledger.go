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

	// quietAt is a generation of the store in which no job was running or damaged.
	quietAt atomic.Uint64
	backlog atomic.Pointer[backlog]

	mu     sync.Mutex
	Opened *state
}

// state is the store and the trash, opened on first use: most hook calls need neither.
type state struct {
	Store *pending.Store
	Trash *trash.Trash
}

func (l *Ledger) Open() (*state, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.Opened != nil {
		return l.Opened, nil
	}
	if err := l.checkStoreExists(); err != nil {
		return nil, err
	}
	return l.openOrCreate()
}

// checkStoreExists keeps a lost store or key from passing for a first use.
func (l *Ledger) checkStoreExists() error {
	if _, err := os.Lstat(l.Settings.Home.StoreFile()); !errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if slots, _ := os.ReadDir(l.Settings.Home.TrashDir()); len(slots) == 0 {
		return nil
	}
	if _, err := os.Lstat(l.Settings.Home.StoreFile()); err == nil {
		return nil // another process has just made it, and filled a slot
	}
	if _, err := os.Lstat(l.Settings.Home.KeyFile()); err != nil {
		return &model.Error{Code: model.CodeDamaged, Message: "the key " + l.Settings.Home.KeyFile() + " is missing, but the trash holds files", Hint: failure.HintKey, Cause: pending.ErrKey}
	}
	return &model.Error{Code: model.CodeDamaged, Message: "the store " + l.Settings.Home.StoreFile() + " is missing, but the trash holds files", Hint: failure.HintRepair, Cause: pending.ErrDamaged}
}

func (l *Ledger) openOrCreate() (*state, error) {
	store, err := pending.Open(pending.Options{Dir: l.Settings.Home.StateDir, KeyFile: l.Settings.Home.KeyFile(), Timeout: l.Timeouts.Lock})
	if err != nil {
		return nil, failure.Explain(err)
	}
	l.Opened = &state{Store: store, Trash: trash.New(l.Settings.Home.TrashDir(), store.Secret("manifest"))}
	return l.Opened, nil
}

// Create starts a new store where the old one is lost.
func (l *Ledger) Create() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.openOrCreate()
	return err
}
