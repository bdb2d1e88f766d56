package pending

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

// TestMain lets the test binary stand in for another process that uses a store.
func TestMain(m *testing.M) {
	role, home, isChild := strings.Cut(os.Getenv("PENDING_TEST_CHILD"), ":")
	if !isChild {
		os.Exit(m.Run())
	}
	s, err := Open(optionsIn(home))
	if err == nil {
		err = map[string]func(*Store) error{"race": raceToClaim, "hold": addUntilKilled}[role](s)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func startChild(t *testing.T, role, home string) (*exec.Cmd, *bufio.Scanner) {
	t.Helper()
	self, err := os.Executable()
	must(t, err)
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append(os.Environ(), "PENDING_TEST_CHILD="+role+":"+home)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	return cmd, bufio.NewScanner(out)
}

const contested = 10

// raceToClaim tries to add and claim the same requests as its rivals, and
// prints those that it claimed.
func raceToClaim(s *Store) error {
	ctx := context.Background()
	for i := range contested {
		r := newRecord(Pending)
		r.ID, r.Fingerprint = ID(fmt.Sprintf("P-%032x", i)), "same"
		err := s.Update(ctx, func(tx *Tx) error { return tx.Add(r, Parts{}, Event{}) })
		if err == nil || errors.Is(err, ErrConflict) {
			err = s.Update(ctx, func(tx *Tx) error { return step(tx, &r, Running) })
		}
		if err == nil {
			fmt.Println(r.ID)
		} else if !errors.Is(err, ErrConflict) {
			return err
		}
	}
	return nil
}

func TestSixteenProcessesCreateOneStoreAndClaimOnce(t *testing.T) {
	home := t.TempDir()
	children := map[*exec.Cmd]*bufio.Scanner{}
	for range 16 {
		cmd, out := startChild(t, "race", home)
		children[cmd] = out
	}
	claims := map[string]int{}
	for cmd, out := range children {
		for out.Scan() {
			claims[out.Text()]++
		}
		must(t, cmd.Wait())
	}
	equal(t, len(claims), contested)
	for _, n := range claims {
		equal(t, n, 1)
	}
	s, err := Open(optionsIn(home))
	must(t, err)
	must(t, s.Check(t.Context()))
	view(t, s, func(tx *Tx) { equal(t, len(collect(t, tx.Events())), 2*contested) })
}

// addUntilKilled holds the work lock and half-written content, and prints each
// request once it is committed.
func addUntilKilled(s *Store) error {
	ctx := context.Background()
	unlock, err := s.LockWork(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	c := s.NewContent()
	defer c.Close()
	for _, err = c.Write(make([]byte, large)); err == nil; {
		r := newRecord(Executed)
		if err = s.Update(ctx, func(tx *Tx) error { return tx.Add(r, Parts{}, Event{}) }); err == nil {
			fmt.Println(r.ID)
		}
	}
	return err
}

func TestKilledProcessLosesNoCommitAndHoldsNothing(t *testing.T) {
	home := t.TempDir()
	s, err := Open(optionsIn(home))
	must(t, err)
	for round := range 8 {
		cmd, out := startChild(t, "hold", home)
		equal(t, out.Scan(), true)
		acknowledged := []ID{ID(out.Text())}
		_, err := s.TryLockWork()
		wantError(t, err, ErrBusy)
		must(t, s.Sweep(t.Context()))
		equal(t, len(contentFiles(t, s)), 1)

		time.Sleep(time.Duration(round) * 700 * time.Microsecond)
		must(t, cmd.Process.Kill())
		for out.Scan() {
			acknowledged = append(acknowledged, ID(out.Text()))
		}
		wantError(t, cmd.Wait(), nil, "killed")

		unlock, err := s.TryLockWork()
		must(t, err)
		unlock()
		must(t, s.Sweep(t.Context()))
		equal(t, len(contentFiles(t, s)), 0)
		must(t, s.Check(t.Context()))
		view(t, s, func(tx *Tx) {
			for _, id := range acknowledged {
				_, err := tx.Get(id)
				must(t, err)
			}
		})
	}
}
