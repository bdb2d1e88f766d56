package pending

import (
	"errors"
	"io"
	"os"
	"testing"
	"testing/iotest"
)

const large = maxInline + 100_000

func TestContentRoundTrips(t *testing.T) {
	for size, files := range map[int]int{0: 0, 5: 0, maxInline: 0, maxInline + 1: 1, 2 * maxInline: 1} {
		s, data := newStore(t), noise(1, size)
		written := newContent(t, s, data)
		wantBytes(t, written, data)
		r := add(t, s, newRecord(Pending), Parts{Content: written})
		must(t, written.Close())
		equal(t, len(contentFiles(t, s)), files)
		must(t, s.Check(t.Context()))

		read := contentOf(t, s, r.ID)
		update(t, s, func(tx *Tx) { must(t, step(tx, &r, Denied)) })
		equal(t, len(contentFiles(t, s)), 0)
		wantBytes(t, read, data)
		if size > 0 {
			n, err := read.ReadAt(make([]byte, 10), int64(size-1))
			equal(t, n, 1)
			equal(t, err, io.EOF)
		}
	}
}

func TestContentIsAProperReader(t *testing.T) {
	data := noise(1, 300)
	must(t, iotest.TestReader(io.NewSectionReader(newContent(t, newStore(t), data), 0, 300), data))
}

func TestContentThatWasNotCommittedIsDeleted(t *testing.T) {
	s := newStore(t)
	c := newContent(t, s, noise(1, large))
	failure := errors.New("changed my mind")
	wantError(t, s.Update(t.Context(), func(tx *Tx) error {
		must(t, tx.Add(newRecord(Pending), Parts{Content: c}, Event{}))
		return failure
	}), failure)
	add(t, s, newRecord(Denied), Parts{Content: c})
	must(t, c.Close())
	must(t, c.Close())
	must(t, (*Content)(nil).Close())
	equal(t, len(contentFiles(t, s)), 0)
}

func TestContentOutlivesAllButItsLastOwner(t *testing.T) {
	s, data := newStore(t), noise(1, large)
	first, second := add(t, s, newRecord(Pending), Parts{Content: newContent(t, s, data)}), newRecord(Pending)
	shared := contentOf(t, s, first.ID)
	update(t, s, func(tx *Tx) {
		must(t, step(tx, &first, Cancelled))
		must(t, tx.Add(second, Parts{Content: shared}, Event{}))
	})
	wantBytes(t, contentOf(t, s, second.ID), data)
	update(t, s, func(tx *Tx) { must(t, step(tx, &second, Cancelled)) })
	equal(t, len(contentFiles(t, s)), 0)
	update(t, s, func(tx *Tx) {
		wantError(t, tx.Add(newRecord(Pending), Parts{Content: shared}, Event{}), nil, "no longer")
	})
}

func TestContentUsedOutOfOrder(t *testing.T) {
	s := newStore(t)
	adding := func(c *Content) func(*Tx) error {
		return func(tx *Tx) error { return tx.Add(newRecord(Pending), Parts{Content: c}, Event{}) }
	}
	c := s.NewContent()
	_, err := c.ReadAt(nil, 0)
	wantError(t, err, errUnfinished)
	wantError(t, s.Update(t.Context(), adding(c)), errUnfinished)
	must(t, c.Finish())
	_, err = c.Write([]byte("late"))
	wantError(t, err, errFinished)
	_, err = c.ReadAt(nil, -1)
	wantError(t, err, nil, "negative")
	must(t, c.Close())
	wantError(t, s.Update(t.Context(), adding(c)), errClosed)

	c = newContent(t, s, noise(1, large))
	wantError(t, s.Update(t.Context(), func(tx *Tx) error {
		defer c.Close()
		return adding(c)(tx)
	}), nil, "closed before")
}

func TestFailedWriteIsNeverStored(t *testing.T) {
	s := newStore(t)
	writeFile(t, s.contentDir, nil)
	c := s.NewContent()
	defer c.Close()
	_, err := c.Write(noise(1, large))
	wantError(t, err, nil, "cannot store content")
	_, again := c.Write([]byte("small"))
	wantError(t, again, err)
	wantError(t, c.Finish(), err)
}

func TestDamagedContentFile(t *testing.T) {
	s := scratchStore(t)
	add(t, s, newRecord(Pending), Parts{Content: newContent(t, s, noise(1, large))})
	path := contentFiles(t, s)[0]
	whole := readFile(t, path)
	newContent(t, s, noise(2, large))
	var another []byte
	for _, other := range contentFiles(t, s) {
		if other != path {
			another = readFile(t, other)
		}
	}
	for _, data := range [][]byte{nil, whole[:len(whole)-1], flipped(whole, 30*8), flipped(whole, 500_000*8), another} {
		writeFile(t, path, data)
		err := s.Check(t.Context())
		wantError(t, err, ErrDamaged, path)
		equal(t, errors.Is(err, io.EOF), false)
	}
	must(t, os.Remove(path))
	wantError(t, s.Check(t.Context()), ErrDamaged, "missing")
}

func TestSweepRemovesOnlyAbandonedFiles(t *testing.T) {
	s, data := scratchStore(t), noise(1, large)
	must(t, s.Sweep(t.Context()))
	var misfiled string
	for range 2 {
		owned := newContent(t, s, data)
		add(t, s, newRecord(Pending), Parts{Content: owned})
		misfiled = owned.source.Name
		must(t, owned.Close())
	}
	update(t, s, func(tx *Tx) { must(t, tx.table.delete(ownerKey(misfiled, 2))) })
	newContent(t, s, data) // still open
	writeFile(t, s.contentPath("notes.txt"), nil)
	want := contentFiles(t, s)

	writeFile(t, s.contentPath(randomName()), data)
	must(t, s.Sweep(t.Context()))
	equal(t, contentFiles(t, s), want)
}

func TestDeniedContentDoesNotPileUp(t *testing.T) {
	s, data := newStore(t), noise(1, maxInline)
	for range 20 {
		r := add(t, s, newRecord(Pending), Parts{Content: newContent(t, s, data)})
		update(t, s, func(tx *Tx) { must(t, step(tx, &r, Denied)) })
	}
	if size := len(readFile(t, s.path)); size > 4<<20 {
		t.Errorf("the store grew to %d bytes", size)
	}
}
