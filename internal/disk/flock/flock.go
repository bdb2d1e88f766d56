// Package flock takes advisory file locks that the kernel releases when their
// process dies. Waiting blocks in the kernel; nothing polls.
package flock

import (
	"context"
	"errors"
	"os"
	"sync"
)

// ErrHeld reports that someone else holds the lock.
var ErrHeld = errors.New("the lock is held")

// A Mode says whether a lock admits other holders.
type Mode int

// Any number of Shared holders exclude one Exclusive holder.
const (
	Shared Mode = iota
	Exclusive
)

// A Lock is a side file that goroutines and processes lock alike. It keeps
// nothing open while idle, and is not reentrant.
type Lock struct {
	path string
	flag int // to open it with
	// turn queues this process's callers, so that they wait without a thread
	// each and a stream of readers cannot starve a writer.
	turn chan struct{}
	// blocked admits one system call a mode. Such a call cannot be cancelled,
	// so this bounds what callers who gave up can leave behind.
	blocked [2]chan struct{}
}

// New returns the lock at path. The file is created on first use.
func New(path string) *Lock { return newLock(path, os.O_RDWR|os.O_CREATE) }

// OnDir returns the lock on a directory that exists, where a side file would be litter.
func OnDir(path string) *Lock { return newLock(path, os.O_RDONLY) }

func newLock(path string, flag int) *Lock {
	slot := func() chan struct{} { return make(chan struct{}, 1) }
	return &Lock{path: path, flag: flag, turn: slot(), blocked: [2]chan struct{}{slot(), slot()}}
}

// Try takes the lock or fails with ErrHeld. Calling unlock again does nothing.
func (l *Lock) Try(mode Mode) (unlock func(), err error) {
	return l.take(mode, TryFile)
}

// Wait takes the lock, or fails with ctx's error. However many callers give
// up, at most one thread a mode stays behind, and only until the holder lets go.
func (l *Lock) Wait(ctx context.Context, mode Mode) (unlock func(), err error) {
	if err := enter(ctx, l.turn); err != nil {
		return nil, err
	}
	defer func() { <-l.turn }()
	if unlock, err := l.Try(mode); !errors.Is(err, ErrHeld) {
		return unlock, err
	}
	if err := enter(ctx, l.blocked[mode]); err != nil {
		return nil, err
	}

	type outcome struct {
		unlock func()
		err    error
	}
	taken := make(chan outcome)
	go func() {
		defer func() { <-l.blocked[mode] }()
		unlock, err := l.take(mode, waitFile)
		select {
		case taken <- outcome{unlock, err}:
		case <-ctx.Done():
			if err == nil {
				unlock()
			}
		}
	}()
	select {
	case o := <-taken:
		return o.unlock, o.err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (l *Lock) take(mode Mode, lock func(*os.File, Mode) error) (func(), error) {
	f, err := os.OpenFile(l.path, l.flag, 0o600)
	if err != nil {
		return nil, err
	}
	if err := lock(f, mode); err != nil {
		f.Close()
		return nil, err
	}
	return sync.OnceFunc(func() { Release(f) }), nil
}

func enter(ctx context.Context, slot chan<- struct{}) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	select {
	case slot <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release unlocks and closes f, which may be closed already. Closing alone
// would leave the lock with a mapping of f or a child that has yet to exec.
func Release(f *os.File) {
	_ = unlockFile(f) // fails only when f is closed
	f.Close()
}
