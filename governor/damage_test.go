package governor_test

import (
	"bytes"
	"errors"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/pending"
)

func (w *world) home(rel string) string { return filepath.Join(w.opts.Home, rel) }

func (w *world) rewrite(path string, change func([]byte) []byte) []byte {
	w.t.Helper()
	data, err := os.ReadFile(path)
	w.check(err)
	data = change(data)
	w.check(os.WriteFile(path, data, 0o600))
	return data
}

func TestADamagedStoreIsKeptAndRepairBringsUndoBack(t *testing.T) {
	for name, damage := range map[string]func([]byte) []byte{
		"emptied":   func([]byte) []byte { return nil },
		"truncated": func(b []byte) []byte { return b[:9000] },
		"zeroed":    func(b []byte) []byte { return make([]byte, len(b)) },
		"garbage pages": func(b []byte) []byte {
			_, _ = rand.NewChaCha8([32]byte{}).Read(b[2*4096:])
			return b
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"a": "a", "b": "b", "c": "c", "d": "d"})
			a, b, c := w.approve(w.request(remove("a"))), w.do(overwrite("b", "B")), w.do(remove("c"))
			redo := w.undo(w.do(move("d", "e"))).UndoToken
			damaged := w.rewrite(w.home("state.db"), damage)
			w.rewrite(w.home("trash/"+string(c)+"/manifest.json"), func([]byte) []byte { return nil })

			w.reopen()
			_, requestErr := w.try(remove("b"))
			_, undoErr := w.reviewer.Undo(ctx, b, governor.UndoOptions{})
			_, purgeErr := w.reviewer.Purge(ctx, governor.PurgeOptions{All: true})
			for _, err := range []error{requestErr, undoErr, purgeErr} {
				w.failsWith(err, governor.ErrDamaged, "state.db")
			}
			if findings := w.unsound(governor.DoctorOptions{}); !strings.Contains(findings, "store: ") || len(w.trash()) != 3 {
				t.Fatalf("doctor says %q", findings)
			}

			if findings := w.unsound(governor.DoctorOptions{Repair: true}); strings.Count(findings, "\n") != 1 || !strings.Contains(findings, string(c)) {
				t.Fatalf("after the repair, doctor says %q", findings)
			}
			aside, _ := filepath.Glob(w.home("state.db.*"))
			if kept, err := os.ReadFile(aside[0]); err != nil || !bytes.Equal(kept, damaged) {
				t.Fatalf("the damaged store is not kept as it was: %v", err)
			}
			if req := w.status(a.ID); req.UndoToken != a.UndoToken || req.Scope != acme || req.Ops[0].Path != w.path("a") {
				t.Fatalf("rebuilt as %+v", req)
			}
			for _, token := range []governor.Token{a.UndoToken, b, redo} {
				w.undo(token)
			}
			w.holds(tree{"a": "a", "b": "b", "e": "d"})
			if _, err := w.g.Reviewer(governor.Principal{AllOrgs: true}).Purge(ctx, governor.PurgeOptions{All: true}); err != nil {
				t.Fatal(err)
			}
			w.purgeByName() // the unreadable slot has no org, so it is not among them
			kept := filetest.Read(t, w.home("trash"))
			if _, err := os.Stat(w.path(".filegov-trash")); err == nil {
				maps.Copy(kept, filetest.Read(t, w.path(".filegov-trash")))
			}
			if kept[string(c)+"/0-c"] != "c" || len(slices.DeleteFunc(pathsOf(kept), func(path string) bool { return filepath.Dir(path) != "." || path[0] != 'U' })) != 1 {
				t.Fatalf("the trash keeps %v", kept)
			}
		})
	}
}

func TestAFlippedBitIsHarmlessOrAPlainError(t *testing.T) {
	inMemory(t)
	random := rand.New(rand.NewPCG(1, 1))
	noticed := 0
	untilDone(t, func(t filetest.TB, n int64) bool {
		w := newWorld(t, tree{"a": "a"})
		token := w.do(remove("a"))
		w.rewrite(w.home("state.db"), func(b []byte) []byte {
			for {
				if i := random.IntN(len(b)); b[i] != 0 {
					b[i] ^= 1 << random.IntN(8)
					return b
				}
			}
		})
		if _, err := w.reviewer.Undo(ctx, token, governor.UndoOptions{}); err != nil {
			noticed++
			w.g.Doctor(ctx, governor.DoctorOptions{Repair: true})
			w.undo(token)
		}
		w.holds(tree{"a": "a"})
		return n < 100
	})
	if noticed == 0 {
		t.Fatal("no flip hit anything in use")
	}
}

func TestALostKeyOrStoreIsNeverAFreshStart(t *testing.T) {
	for _, lost := range []string{"key", "state.db", "key state.db"} {
		t.Run(lost, func(t *testing.T) {
			w := newWorld(t, tree{"a": "a", "b": "b"})
			token := w.do(remove("a"))
			key, err := os.ReadFile(w.home("key"))
			w.check(err)
			for name := range strings.FieldsSeq(lost) {
				w.check(os.Remove(w.home(name)))
			}
			w.reopen()
			_, err = w.try(remove("b"))
			w.failsWith(err, governor.ErrDamaged, "missing")

			if strings.Contains(lost, "key") {
				if findings := w.unsound(governor.DoctorOptions{Repair: true}); !strings.Contains(findings, "backup") {
					t.Fatalf("doctor says %q", findings)
				}
				if _, err := os.Stat(w.home("key")); err == nil {
					t.Fatal("a new key was made")
				}
				w.check(os.WriteFile(w.home("key"), key, 0o600))
			}
			w.unsound(governor.DoctorOptions{Repair: true})
			w.undo(token)
			w.holds(tree{"a": "a", "b": "b"})
		})
	}
}

func TestSlotsThatAnOlderStoreDoesNotKnowAreNoGarbage(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "c": "c"})
	a, waiting, interrupted := w.do(remove("a")), w.request(remove("b")), w.request(move("c", "d"))
	backup, err := os.ReadFile(w.home("state.db"))
	w.check(err)
	redo, b := w.undo(a).UndoToken, w.approve(waiting).UndoToken
	dyingAt(2, changesPhase, func() { _, _ = w.reviewer.Approve(ctx, interrupted.ID, governor.ApproveOptions{}) })
	w.check(os.WriteFile(w.home("state.db"), backup, 0o600))

	w.purge(governor.PurgeOptions{All: true}, 0)
	_, err = w.reviewer.Purge(ctx, governor.PurgeOptions{Tokens: []governor.Token{b}})
	w.failsWith(err, governor.ErrDamaged)
	w.unsound(governor.DoctorOptions{Repair: true})
	w.isSound()
	w.undo(b)
	w.undo(redo)
	w.holds(tree{"b": "b", "c": "c"})
}

func TestAPlantedOrEditedManifestMovesNothing(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "victim": "v"})
	token := w.do(move("a", "b"))
	stranger := newWorld(t, nil, func(o *governor.Options) { o.Roots = w.opts.Roots })
	planted := stranger.do(move("victim", "elsewhere"))
	w.check(os.Rename(stranger.home("trash/"+string(planted)), w.home("trash/"+string(planted))))
	slot := w.home("trash/" + string(planted))
	w.check(os.Rename(slot+"/manifest.json", slot+"/manifest.placing.json"))
	w.rewrite(w.home("trash/"+string(token)+"/manifest.json"), func(b []byte) []byte {
		return bytes.Replace(b, []byte(w.path("b")), []byte(w.path("elsewhere")), 1)
	})

	was := w.snapshot()
	if findings := w.unsound(governor.DoctorOptions{Repair: true}); strings.Count(findings, "was edited, or written with another key") != 2 {
		t.Fatalf("doctor says %q", findings)
	}
	_, editedErr := w.reviewer.Undo(ctx, token, governor.UndoOptions{Force: true})
	_, plantedErr := w.reviewer.Undo(ctx, planted, governor.UndoOptions{Force: true})
	if !errors.Is(editedErr, governor.ErrDamaged) || !errors.Is(plantedErr, governor.ErrNotFound) {
		t.Fatalf("got %v and %v", editedErr, plantedErr)
	}
	w.isAsIt(was)
}

func TestDoctorFindsOpenPermissionsAndUnreachableRoots(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	w.request(remove("a"))
	w.check(os.Chmod(w.home("key"), 0o644))
	w.reopen(func(o *governor.Options) {
		o.Roots = append(o.Roots, w.outside+"/unplugged")
		o.SavedRoots = o.Roots
	})
	if findings := w.unsound(governor.DoctorOptions{}); !strings.Contains(findings, "chmod go-rwx") || !strings.Contains(findings, "files roots remove") {
		t.Fatalf("doctor says %q", findings)
	}
	if findings := w.unsound(governor.DoctorOptions{Repair: true}); strings.Contains(findings, "chmod") {
		t.Fatalf("doctor says %q", findings)
	}
	_, err := w.try(overwrite(w.outside+"/unplugged/new", "x"))
	w.failsWith(err, governor.ErrFailed, "out of reach")
}

func TestDoctorFindsARequestThatCannotBeDecoded(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	token := w.do(remove("a"))
	store, err := pending.Open(pending.Options{Dir: w.opts.Home, KeyFile: w.home("key")})
	w.check(err)
	w.check(store.Update(ctx, func(tx *pending.Tx) error {
		rec := pending.Record{ID: pending.NewID(), Scope: acme, Status: governor.StatusDenied, Fingerprint: "f"}
		return tx.Add(rec, pending.Parts{Preview: []byte("{}")}, pending.Event{Type: "denied"})
	}))
	if findings := w.unsound(governor.DoctorOptions{}); !strings.Contains(findings, "malformed") {
		t.Fatalf("doctor says %q", findings)
	}
	w.unsound(governor.DoctorOptions{Repair: true})
	w.isSound()
	w.undo(token)
	w.holds(tree{"a": "a"})
}
