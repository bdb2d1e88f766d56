package pending

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/filegov/filegov/internal/disk/flock"
	"github.com/filegov/filegov/internal/disk/paths"
)

func (s *Store) stateTimeout() time.Duration { return cmp.Or(s.timeout, defaultTimeout) }
func (s *Store) workTimeout() time.Duration  { return cmp.Or(s.timeout, defaultWorkTimeout) }

func (s *Store) lockState(ctx context.Context, mode flock.Mode) (func(), error) {
	return wait(ctx, need{s.stateLock, mode, s.path}, time.Now(), s.stateTimeout())
}

// LockWork takes the lock under which any of a user's files may be changed. It
// excludes every holder of [Store.LockDirs], but transactions go on meanwhile.
// When the wait times out or ctx ends it, the error is ErrBusy.
func (s *Store) LockWork(ctx context.Context) (unlock func(), err error) {
	return wait(ctx, need{s.workLock, flock.Exclusive, s.path}, time.Now(), s.workTimeout())
}

// TryLockWork is LockWork without the wait: ErrBusy if any process or
// goroutine holds the lock.
func (s *Store) TryLockWork() (unlock func(), err error) {
	unlock, err = s.workLock.Try(flock.Exclusive)
	if errors.Is(err, flock.ErrHeld) {
		return nil, errorf(ErrBusy, "%q is busy with other work; try again", s.path)
	}
	return unlock, err
}

// LockDirs is LockWork for only what lies in dirs, which are clean absolute
// paths. It excludes whoever holds one of them, or a directory above or below
// one. A name that is not an absolute path excludes only itself. It holds none
// of them while it waits for another, and is not reentrant.
//
// Directories are told apart by their paths, so resolve links first. Two
// mounts of one directory count as two.
func (s *Store) LockDirs(ctx context.Context, dirs []string) (unlock func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	needs, start := s.needs(dirs), time.Now()
	var held holding
	for {
		busy, err := s.tryAll(needs, &held)
		if err != nil {
			return nil, err
		}
		if busy == nil {
			return held.release, nil
		}
		unlock, err := wait(ctx, *busy, start, s.workTimeout())
		if err != nil {
			return nil, err
		}
		held = holding{busy.lock: unlock}
	}
}

// TryLockDirs is LockDirs without the wait.
func (s *Store) TryLockDirs(dirs []string) (unlock func(), err error) {
	var held holding
	busy, err := s.tryAll(s.needs(dirs), &held)
	if err != nil {
		return nil, err
	}
	if busy != nil {
		return nil, errorf(ErrBusy, "%q is busy with other work; try again", busy.name)
	}
	return held.release, nil
}

// A need is one lock to take, and what an error calls it.
type need struct {
	lock *flock.Lock
	mode flock.Mode
	name string
}

// needs returns an exclusive lock for each directory, and a shared one for each
// directory above. So jobs in /a/b and /a/c share /a and run side by side,
// while a job in /a waits for both.
func (s *Store) needs(dirs []string) []need {
	byFile := map[string]need{}
	add := func(dir string, mode flock.Mode) {
		// Some disks ignore case and Unicode form, and locking too much is harmless.
		file := hex.EncodeToString([]byte(s.keys.blind(appendTexts(nil, "lock", strings.ToLower(norm.NFC.String(dir))))))
		if had, ok := byFile[file]; !ok || had.mode == flock.Shared {
			lock, _ := s.dirLocks.LoadOrStore(file, flock.New(filepath.Join(s.locksDir, file)))
			byFile[file] = need{lock.(*flock.Lock), mode, dir}
		}
	}
	for _, dir := range dirs {
		add(dir, flock.Exclusive)
		if filepath.IsAbs(dir) {
			for above := range paths.Ancestors(dir) {
				add(above, flock.Shared)
			}
		}
	}
	needs := []need{{s.workLock, flock.Shared, s.path}}
	for _, file := range slices.Sorted(maps.Keys(byFile)) {
		needs = append(needs, byFile[file])
	}
	return needs
}

// A holding is the locks that have been taken, with their unlock functions.
type holding map[*flock.Lock]func()

func (h holding) release() {
	for _, unlock := range h {
		unlock()
	}
}

// tryAll adds the locks that held lacks. If one is busy it returns that one.
// Unless it gets them all, it releases them all.
func (s *Store) tryAll(needs []need, held *holding) (busy *need, err error) {
	if *held == nil {
		*held = holding{}
	}
	for _, n := range needs {
		if _, ok := (*held)[n.lock]; ok {
			continue
		}
		unlock, err := n.lock.Try(n.mode)
		if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(s.locksDir, 0o700) == nil {
			unlock, err = n.lock.Try(n.mode)
		}
		if err == nil {
			(*held)[n.lock] = unlock
			continue
		}
		held.release()
		if errors.Is(err, flock.ErrHeld) {
			return &n, nil
		}
		return nil, fmt.Errorf("cannot lock %q: %w", n.name, err)
	}
	return nil, nil
}

// wait takes a lock, or gives up at timeout after start.
func wait(ctx context.Context, n need, start time.Time, timeout time.Duration) (unlock func(), err error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	bounded, cancel := context.WithDeadline(ctx, start.Add(timeout))
	defer cancel()
	unlock, err = n.lock.Wait(bounded, n.mode)
	switch {
	case err == nil:
		return unlock, nil
	case ctx.Err() != nil:
		return nil, errorf(ErrBusy, "stopped waiting for %q: %w", n.name, ctx.Err())
	case bounded.Err() != nil:
		return nil, errorf(ErrBusy, "%q is still busy after %v; try again", n.name, timeout)
	}
	return nil, fmt.Errorf("cannot lock %q: %w", n.name, err)
}
