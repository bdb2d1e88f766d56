package pending

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"github.com/filegov/filegov/internal/disk/flock"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/pending/internal/pages"
)

const (
	defaultTimeout     = 10 * time.Second
	defaultWorkTimeout = 10 * time.Minute
)

// Options say where a store lives.
type Options struct {
	// Dir holds state.db, two lock files, locks/ and content/.
	Dir string
	// KeyFile holds the key.
	KeyFile string
	// Timeout bounds the wait for a lock. Zero means 10 seconds for a
	// transaction and 10 minutes for [Store.LockWork] and [Store.LockDirs].
	Timeout time.Duration
}

// A Store is safe for use by many goroutines and processes. It holds nothing
// open between transactions, and so needs no closing.
type Store struct {
	path, keyFile        string
	contentDir, locksDir string
	timeout              time.Duration
	keys                 *keyring
	stateLock, workLock  *flock.Lock
	dirLocks             sync.Map // of *flock.Lock by file name, so that this process's waiters queue
}

// Open returns the store in opts.Dir, creating it and its key on first use. A
// store whose key is missing is ErrKey. Open does not read the store itself:
// transactions report damage, a wrong key and a newer format.
func Open(opts Options) (*Store, error) {
	if opts.Dir == "" || opts.KeyFile == "" || opts.Timeout < 0 {
		return nil, errors.New("a store needs a directory, a key file and a timeout that is not negative")
	}
	dir, dirErr := filepath.Abs(opts.Dir)
	keyFile, keyErr := filepath.Abs(opts.KeyFile)
	if err := cmp.Or(dirErr, keyErr); err != nil {
		return nil, fmt.Errorf("cannot locate the store: %w", err)
	}
	s := &Store{
		path:       filepath.Join(dir, own.Store),
		keyFile:    keyFile,
		contentDir: filepath.Join(dir, own.Content),
		locksDir:   filepath.Join(dir, own.Locks),
		timeout:    opts.Timeout,
		stateLock:  flock.New(filepath.Join(dir, own.StoreLock)),
		workLock:   flock.New(filepath.Join(dir, own.WorkLock)),
	}
	found, err := exists(s.path)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot open the store: %w", err)
	case found:
		s.keys, err = readKey(keyFile)
	default:
		err = s.create()
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

// View runs fn on a consistent snapshot and returns its error. Writers wait
// meanwhile, so fn should be quick, and must not start another transaction.
func (s *Store) View(ctx context.Context, fn func(*Tx) error) error {
	err := s.transact(ctx, reading, fn)
	if !errors.Is(err, errFormat1) {
		return err
	}
	if s.upgrade(ctx) != nil {
		// On a full disk reading must go on, or nothing could be purged.
		return s.transact(ctx, readingUpgraded, fn)
	}
	return s.transact(ctx, reading, fn)
}

// Update runs fn once, alone. If fn returns nil its changes are committed, and
// survive a power cut once Update returns nil. Otherwise nothing changes and
// fn's error is returned. The context bounds only the wait for the lock.
func (s *Store) Update(ctx context.Context, fn func(*Tx) error) error {
	return s.transact(ctx, writing, fn)
}

// An access says what a transaction does.
type access int

const (
	reading         access = iota // fails with errFormat1 on a store of that format
	readingUpgraded               // upgrades such a store in memory only
	writing                       // upgrades it in the same commit
)

func (s *Store) transact(ctx context.Context, how access, fn func(*Tx) error) error {
	mode := flock.Exclusive
	if how == reading {
		mode = flock.Shared
	}
	unlock, err := s.lockState(ctx, mode)
	if err != nil {
		return err
	}
	defer unlock()
	return s.run(how, fn)
}

// run is a transaction for a caller that holds the state lock.
func (s *Store) run(how access, fn func(*Tx) error) error {
	if err := fsys.Fault("begin", s.path, ""); err != nil {
		return err
	}
	t, err := openTable(s.path, how != reading, s.stateTimeout())
	if err != nil {
		return err
	}
	defer t.close()
	tx := &Tx{store: s, table: t}
	err = tx.checkFormat()
	if errors.Is(err, errFormat1) && how != reading {
		err = tx.upgrade()
	}
	if err != nil {
		return err
	}
	t.writable = how == writing
	if err := fn(tx); err != nil {
		return err
	}
	if how != writing {
		return t.err
	}
	if err := fsys.Fault("commit", s.path, ""); err != nil {
		return err
	}
	if err := tx.commit(); err != nil {
		return err
	}
	// A commit can reach the file and still report a failed sync.
	return fsys.Fault("end commit", s.path, "")
}

// Generation identifies the last commit, far more cheaply than a transaction
// can. While it stays what [Tx.Generation] said, the store has not changed.
func (s *Store) Generation() (uint64, error) {
	f, err := os.OpenFile(s.path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return 0, err
	}
	defer f.Close()
	generation, err := pages.Generation(f)
	if found, ok := errors.AsType[pages.DamageError](err); ok {
		err = damaged(s.path, "%w", found)
	}
	return generation, err
}

// Generation identifies what a View reads, or what an Update will commit if it changes anything.
func (tx *Tx) Generation() uint64 { return uint64(tx.table.tx.ID()) }
