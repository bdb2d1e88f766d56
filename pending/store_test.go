package pending

import (
	"bytes"
	"context"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestFirstUseMakesOnlyPrivateFiles(t *testing.T) {
	home := filepath.Join(t.TempDir(), "new")
	s, err := Open(optionsIn(home))
	must(t, err)
	got := map[string]fs.FileMode{}
	must(t, fs.WalkDir(os.DirFS(home), ".", func(path string, d fs.DirEntry, err error) error {
		must(t, err)
		info, err := d.Info()
		got[path] = info.Mode().Perm()
		return err
	}))
	equal(t, got, map[string]fs.FileMode{
		".": 0o700, "config": 0o700, "config/key": 0o600,
		"state": 0o700, "state/state.db": 0o600, "state/state.lock": 0o600,
	})
	must(t, s.Check(t.Context()))
}

func TestBadOptions(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	writeFile(t, file, nil)
	for words, opts := range map[string]Options{
		"needs a directory":     {},
		"not a directory":       {Dir: file, KeyFile: file + ".key"},
		"cannot create the key": {Dir: t.TempDir(), KeyFile: filepath.Join(file, "key")},
	} {
		_, err := Open(opts)
		wantError(t, err, nil, words)
	}
}

func TestCrashDuringFirstUseLeavesNothingInTheWay(t *testing.T) {
	s := scratchStore(t)
	must(t, os.Remove(s.path))
	writeFile(t, s.path+".new", noise(1, 5000))
	again, err := Open(optionsOf(s))
	must(t, err)
	equal(t, again.Secret("trash"), s.Secret("trash"))
	must(t, again.Check(t.Context()))
}

func TestStoresRacingForOneKeyAgree(t *testing.T) {
	home := t.TempDir()
	secrets := make([][]byte, 8)
	var wg sync.WaitGroup
	for i := range secrets {
		wg.Go(func() {
			s, err := Open(Options{Dir: filepath.Join(home, randomName()), KeyFile: filepath.Join(home, "key")})
			if err != nil {
				t.Error(err)
				return
			}
			secrets[i] = s.Secret("trash")
		})
	}
	wg.Wait()
	for _, secret := range secrets {
		equal(t, secret, secrets[0])
	}
}

func TestMissingOrWrongKeyIsNeverAFreshStart(t *testing.T) {
	s := scratchStore(t)
	before := readFile(t, s.path)

	must(t, os.Remove(s.keyFile))
	_, err := Open(optionsOf(s))
	wantError(t, err, ErrKey, s.keyFile, "missing")
	_, err = os.Stat(s.keyFile)
	wantError(t, err, fs.ErrNotExist)

	for _, text := range []string{"", "abcd", strings.Repeat("z", 64)} {
		writeFile(t, s.keyFile, []byte(text))
		_, err = Open(optionsOf(s))
		wantError(t, err, ErrKey, s.keyFile)
	}

	writeFile(t, s.keyFile, readFile(t, scratchStore(t).keyFile))
	wrong, err := Open(optionsOf(s))
	must(t, err)
	wantError(t, wrong.Update(t.Context(), nothing), ErrKey, s.keyFile, s.path)
	_, err = wrong.Reset(t.Context())
	wantError(t, err, ErrKey)
	equal(t, bytes.Equal(readFile(t, s.path), before), true)
}

func TestNewerFormatIsLeftAlone(t *testing.T) {
	s := scratchStore(t)
	update(t, s, func(tx *Tx) { must(t, tx.table.put(formatKey, formatStamp(formatVersion+1, []byte("new")))) })
	before := readFile(t, s.path)
	wantError(t, s.Update(t.Context(), nothing), ErrVersion, s.path, "upgrade")
	_, err := s.Reset(t.Context())
	wantError(t, err, ErrVersion)
	equal(t, bytes.Equal(readFile(t, s.path), before), true)
}

func TestResetKeepsTheDamagedFile(t *testing.T) {
	s := newStore(t)
	kept := map[string][]byte{}
	for _, garbage := range [][]byte{{}, noise(1, 40_000)} {
		writeFile(t, s.path, garbage)
		broken, err := Open(optionsOf(s))
		must(t, err)
		wantError(t, broken.View(t.Context(), nothing), ErrDamaged, s.path)
		name, err := broken.Reset(t.Context())
		must(t, err)
		kept[name] = garbage
		add(t, s, newRecord(Executed), Parts{})
	}
	equal(t, len(kept), 2)
	for name, garbage := range kept {
		equal(t, readFile(t, name), garbage)
	}

	must(t, os.Remove(s.path))
	wantError(t, s.Update(t.Context(), nothing), ErrDamaged, "missing")
	name, err := s.Reset(t.Context())
	must(t, err)
	equal(t, name, "")
}

// Manifests in the trash depend on this derivation for good.
func TestSecretIsPinned(t *testing.T) {
	opts := Options{Dir: t.TempDir(), KeyFile: filepath.Join(t.TempDir(), "key")}
	writeFile(t, opts.KeyFile, []byte(strings.Repeat("01", 32)+"\n"))
	s, err := Open(opts)
	must(t, err)
	equal(t, hex.EncodeToString(s.Secret("trash")), "a4d6f4035a966c5b89d284e011437b2104f755ca854f2c4f053919e8caf66292")
	equal(t, bytes.Equal(s.Secret("cipher"), s.keys.derive("cipher")), false)
}

func TestLocks(t *testing.T) {
	opts := optionsIn(t.TempDir())
	opts.Timeout = 50 * time.Millisecond
	s, err := Open(opts)
	must(t, err)

	unlock, err := s.LockWork(t.Context())
	must(t, err)
	add(t, s, newRecord(Pending), Parts{})
	_, err = s.TryLockWork()
	wantError(t, err, ErrBusy)
	view(t, s, func(*Tx) {
		must(t, s.View(t.Context(), nothing))
		wantError(t, s.Update(t.Context(), nothing), ErrBusy, s.path, "50ms")
	})
	unlock()
	unlock, err = s.TryLockWork()
	must(t, err)
	defer unlock()
	_, err = s.LockWork(t.Context())
	wantError(t, err, ErrBusy)

	opts.Timeout = 0
	s, err = Open(opts)
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = s.LockWork(ctx)
	wantError(t, err, context.DeadlineExceeded)
	wantError(t, s.View(ctx, nothing), context.DeadlineExceeded)
}

func TestCallersPanicIsItsOwnAndHoldsNoLock(t *testing.T) {
	s := newStore(t)
	func() {
		defer func() { equal(t, recover(), "bug") }()
		update(t, s, func(tx *Tx) {
			must(t, tx.Audit(Event{Type: "refused"}))
			for _, err := range tx.Events() {
				must(t, err)
				panic("bug")
			}
		})
	}()
	update(t, s, func(tx *Tx) { equal(t, collect(t, tx.Events()), nil) })
}

func TestManyGoroutines(t *testing.T) {
	s := newStore(t)
	var wg sync.WaitGroup
	for range 100 {
		wg.Go(func() {
			r := newRecord(Pending)
			if err := s.Update(t.Context(), func(tx *Tx) error { return tx.Add(r, Parts{}, Event{}) }); err != nil {
				t.Error(err)
			}
			if err := s.View(t.Context(), func(tx *Tx) error { _, err := tx.Get(r.ID); return err }); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	view(t, s, func(tx *Tx) { equal(t, len(collect(t, tx.Records(Pending))), 100) })
}
