//go:build unix

package flock

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"sync"
	"testing"
	"time"
)

func hold(t *testing.T, l *Lock, mode Mode) func() {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	unlock, err := l.Wait(ctx, mode)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(unlock)
	return unlock
}

func TestOnlySharedHoldersCoexist(t *testing.T) {
	for _, first := range []Mode{Shared, Exclusive} {
		for _, second := range []Mode{Shared, Exclusive} {
			l := New(filepath.Join(t.TempDir(), "lock"))
			hold(t, l, first)
			want := ErrHeld
			if first == Shared && second == Shared {
				want = nil
			}
			unlock, err := l.Try(second)
			if !errors.Is(err, want) {
				t.Errorf("mode %d after %d: got %v, want %v", second, first, err, want)
			}
			if err == nil {
				unlock()
			}
		}
	}
}

func TestGivingUpLeavesNothingBehind(t *testing.T) {
	l := New(filepath.Join(t.TempDir(), "lock"))
	unlock := hold(t, l, Shared)
	before := runtime.NumGoroutine()
	for range 50 {
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		if _, err := l.Wait(ctx, Exclusive); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v, want a deadline error", err)
		}
		cancel()
	}
	if extra := runtime.NumGoroutine() - before; extra > 5 {
		t.Errorf("50 abandoned waits left %d goroutines", extra)
	}
	hold(t, l, Shared)() // an abandoned writer holds up no reader
	unlock()
	hold(t, l, Exclusive)
}

func TestWaitersTakeTurnsWithoutAThreadEach(t *testing.T) {
	const waiters = 300
	l := New(filepath.Join(t.TempDir(), "lock"))
	unlock := hold(t, l, Exclusive)
	threads := pprof.Lookup("threadcreate")
	before := threads.Count()
	var inside sync.Mutex
	var wg sync.WaitGroup
	for range waiters {
		wg.Go(func() {
			unlock, err := l.Wait(t.Context(), Exclusive)
			if err != nil {
				t.Error(err)
				return
			}
			defer unlock()
			if !inside.TryLock() {
				t.Error("two exclusive holders")
				return
			}
			runtime.Gosched()
			inside.Unlock()
		})
	}
	time.Sleep(100 * time.Millisecond)
	if extra := threads.Count() - before; extra > waiters/3+runtime.GOMAXPROCS(0) {
		t.Errorf("%d waiters started %d threads", waiters, extra)
	}
	unlock()
	wg.Wait()
}

func TestSecondUnlockLeavesTheNextHolderAlone(t *testing.T) {
	l := New(filepath.Join(t.TempDir(), "lock"))
	unlock := hold(t, l, Exclusive)
	unlock()
	hold(t, l, Exclusive)
	unlock()
	if _, err := l.Try(Shared); !errors.Is(err, ErrHeld) {
		t.Errorf("got %v, want ErrHeld", err)
	}
}

func TestMissingDirectory(t *testing.T) {
	l := New(filepath.Join(t.TempDir(), "missing", "lock"))
	if _, err := l.Wait(t.Context(), Shared); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("got %v, want ErrNotExist", err)
	}
}
