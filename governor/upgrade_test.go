package governor_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"os"
	"os/exec"
	"syscall"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

const (
	format1     = "testdata/formats/1"
	format1Root = "/srv/shop"
)

// format1World has a copy of the home that format 1 wrote, not yet upgraded.
func format1World(t filetest.TB) *world {
	w := newWorld(t, nil, func(o *governor.Options) { o.SavedRoots = []string{format1Root} })
	w.check(os.CopyFS(w.opts.Home, os.DirFS(format1+"/home")))
	return w
}

// readsAsFormat1Did checks every request, slot and audit record, and the chain.
func (w *world) readsAsFormat1Did() {
	w.t.Helper()
	w.reopen()
	pinned, err := os.ReadFile(format1 + "/read.json")
	w.check(err)
	var got, want any
	var log reading
	read := w.readAll()
	w.check(errors.Join(json.Unmarshal(read, &got), json.Unmarshal(pinned, &want), json.Unmarshal(pinned, &log)))
	if !includes(got, want) {
		w.t.Fatalf("it reads as:\n%s", read)
	}
	if records, err := w.reviewer.VerifyLog(ctx); err != nil || records != len(log.Log) {
		w.t.Fatalf("verified %d of %d records: %v", records, len(log.Log), err)
	}
}

func (w *world) upgrade() error {
	_, err := w.reviewer.List(ctx, governor.ListOptions{})
	return err
}

func TestFormat1RequestsApproveAndItsTokensUndo(t *testing.T) {
	w := format1World(t)
	w.needs(anyName)
	w.write(tree{"a.txt": "a\n", "caf\xe9": "c\n", "build/1.o": "1\n", "doc.md": "new\n"})
	_, err := w.g.MoveRoot(ctx, format1Root, w.root)
	w.check(err)

	w.approve(w.list(governor.StatusPending)[0])
	w.undo(w.list(governor.StatusExecuted)[0].UndoToken)
	w.undo(w.list(governor.StatusUndone)[0].RedoToken)
	w.holds(tree{"b.txt": "a\n", "notes.md": "parked\n", "menus/caf\xe9": "c\n", "build/1.o": "1\n", "build/2.o": "2\n", "doc.md": "undone\n"})
	_, err = w.reviewer.VerifyLog(ctx)
	w.check(err)
}

func TestFaultsDuringTheUpgrade(t *testing.T) {
	inMemory(t)
	for _, f := range faults {
		untilDone(t, func(t filetest.TB, n int64) bool {
			w := format1World(t)
			reached := failing(f, n, func() { _ = w.upgrade() })
			w.readsAsFormat1Did()
			return reached
		})
	}
}

func TestFormat1IsReadOnAFullDisk(t *testing.T) {
	w := format1World(t)
	before, err := os.ReadFile(w.home("state.db"))
	w.check(err)
	defer fsys.Intercept(func(op, _ string) error {
		if op == "commit" {
			return syscall.ENOSPC
		}
		return nil
	})()
	w.readsAsFormat1Did()
	w.g.Doctor(ctx, governor.DoctorOptions{Repair: true})
	if after, err := os.ReadFile(w.home("state.db")); err != nil || !bytes.Equal(before, after) {
		t.Fatalf("the store has changed: %v", err)
	}
}

func TestKilledProcessesLeaveTheUpgradeUndoneOrWhole(t *testing.T) {
	const homeEnv, momentEnv = "FILEGOV_TEST_UPGRADE", "FILEGOV_TEST_DIE_AT"
	if home := os.Getenv(homeEnv); home != "" { // this is the process to be killed
		fsys.Intercept(func(op, _ string) error {
			if op == os.Getenv(momentEnv) {
				self, _ := os.FindProcess(os.Getpid())
				_ = self.Kill()
				select {}
			}
			return nil
		})
		w := &world{t: t, opts: governor.Options{Home: home}}
		w.reopen()
		w.check(w.upgrade())
		return
	}
	for _, moment := range []string{"commit", "end commit"} {
		w := format1World(t)
		child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), homeEnv+"="+w.opts.Home, momentEnv+"="+moment)
		out, err := child.CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.Exited() {
			t.Fatalf("to be killed at %s: %v\n%s", moment, err, out)
		}
		w.readsAsFormat1Did()
	}
}

// A commit writes its pages, syncs, and then writes the header. If the power
// fails before that, any of the pages may have reached the disk.
func TestAnUpgradeThatIsCutMidCommitStartsAgain(t *testing.T) {
	const page, header = 4096, 2 * 4096
	inMemory(t)
	w := format1World(t)
	before, err := os.ReadFile(w.home("state.db"))
	w.check(err)
	w.check(w.upgrade())
	after, err := os.ReadFile(w.home("state.db"))
	w.check(err)
	random := rand.New(rand.NewPCG(7, 8))
	for range 20 {
		torn := make([]byte, len(after))
		copy(torn, before)
		for at := header; at < len(after); at += page {
			if random.IntN(2) == 0 {
				copy(torn[at:at+page], after[at:])
			}
		}
		w.check(os.WriteFile(w.home("state.db"), torn, 0o600))
		w.readsAsFormat1Did()
	}
}

func TestTheUpgradeKeepsDamageWhereItWas(t *testing.T) {
	w := format1World(t)
	w.rewrite(w.home("state.db"), func(image []byte) []byte {
		key := []byte("L\x00\x00\x00\x00\x00\x00\x00\x03e\x00\x00\x00\x00") // of audit record 3, which its value follows
		for at := range image {
			if bytes.HasPrefix(image[at:], key) {
				image[at+len(key)+20] ^= 1
			}
		}
		return image
	})
	if n := len(w.list()); n != 4 {
		t.Fatalf("%d requests are left", n)
	}
	_, err := w.reviewer.VerifyLog(ctx)
	w.failsWith(err, governor.ErrDamaged, "audit record 3")
}
