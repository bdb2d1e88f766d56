package pending

import (
	"bytes"
	"context"
	"errors"
	"io"
	"iter"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 123456789, time.UTC)

func optionsIn(home string) Options {
	return Options{Dir: filepath.Join(home, "state"), KeyFile: filepath.Join(home, "config", "key")}
}

func optionsOf(s *Store) Options { return Options{Dir: filepath.Dir(s.path), KeyFile: s.keyFile} }

// scratchStore returns a store that the test may damage.
func scratchStore(t testing.TB) *Store {
	t.Helper()
	s, err := Open(optionsIn(t.TempDir()))
	must(t, err)
	return s
}

// newStore returns a store that must be sound when the test ends.
func newStore(t testing.TB) *Store {
	t.Helper()
	s := scratchStore(t)
	t.Cleanup(func() { must(t, s.Check(context.Background())) })
	return s
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t testing.TB, err, sentinel error, words ...string) {
	t.Helper()
	if err == nil || (sentinel != nil && !errors.Is(err, sentinel)) {
		t.Fatalf("got error %v, want %v %q", err, sentinel, words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Fatalf("error %q does not mention %q", err, word)
		}
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("\n got %+v\nwant %+v", got, want)
	}
}

func update(t testing.TB, s *Store, fn func(*Tx)) {
	t.Helper()
	must(t, s.Update(t.Context(), func(tx *Tx) error { fn(tx); return nil }))
}

func view(t testing.TB, s *Store, fn func(*Tx)) {
	t.Helper()
	must(t, s.View(t.Context(), func(tx *Tx) error { fn(tx); return nil }))
}

func nothing(*Tx) error { return nil }

func newRecord(status Status) Record {
	return Record{
		ID: NewID(), Scope: Scope{"acme", "tidy", "r1"}, Status: status, Fingerprint: randomName(),
		Created: noon, Updated: noon, Expires: noon.Add(24 * time.Hour),
	}
}

func add(t testing.TB, s *Store, r Record, p Parts) Record {
	t.Helper()
	update(t, s, func(tx *Tx) { must(t, tx.Add(r, p, Event{Time: noon})) })
	return r
}

func step(tx *Tx, r *Record, to Status) error {
	from := r.Status
	r.Status = to
	return tx.Put(from, *r, Event{Time: noon})
}

func collect[T any](t testing.TB, seq iter.Seq2[T, error]) []T {
	t.Helper()
	var all []T
	for v, err := range seq {
		must(t, err)
		all = append(all, v)
	}
	return all
}

func noise(seed byte, n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data) // never fails
	return data
}

func newContent(t testing.TB, s *Store, data []byte) *Content {
	t.Helper()
	c := s.NewContent()
	t.Cleanup(func() { c.Close() })
	_, err := io.Copy(c, io.LimitReader(bytes.NewReader(data), int64(len(data))))
	must(t, err)
	must(t, c.Finish())
	return c
}

func contentOf(t testing.TB, s *Store, id ID) (c *Content) {
	t.Helper()
	view(t, s, func(tx *Tx) {
		var err error
		c, err = tx.Content(id)
		must(t, err)
	})
	t.Cleanup(func() { c.Close() })
	return c
}

func wantBytes(t testing.TB, c *Content, want []byte) {
	t.Helper()
	got, err := io.ReadAll(io.NewSectionReader(c, 0, c.Size()))
	must(t, err)
	if !bytes.Equal(got, want) {
		t.Fatalf("read %d bytes that differ from the %d written", len(got), len(want))
	}
}

func contentFiles(t testing.TB, s *Store) []string {
	t.Helper()
	files, err := filepath.Glob(s.contentPath("*"))
	must(t, err)
	return files
}

func readFile(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

func writeFile(t testing.TB, path string, data []byte) {
	t.Helper()
	must(t, os.WriteFile(path, data, 0o600))
}
