package pending

import (
	"slices"
	"testing"
	"time"
)

func idsOf(records []Record) (ids []ID) {
	for _, r := range records {
		ids = append(ids, r.ID)
	}
	return ids
}

func TestJobsAreOrderedBySeqAndNotByTheClock(t *testing.T) {
	s := newStore(t)
	a := add(t, s, newRecord(Running), Parts{})
	b := add(t, s, newRecord(Running), Parts{})
	var want []Token
	for i, r := range []*Record{&b, &a, &b} {
		from := r.Status
		r.Status = []Status{Executed, Executed, Undone}[i]
		r.Tokens = append(r.Tokens, NewToken())
		want = slices.Insert(want, 0, r.Tokens[len(r.Tokens)-1])
		update(t, s, func(tx *Tx) { must(t, tx.Put(from, *r, Event{Time: noon.AddDate(0, 0, -i)})) })
	}
	view(t, s, func(tx *Tx) {
		equal(t, collect(t, tx.Jobs()), []Job{{5, want[0], get(t, tx, b.ID)}, {4, want[1], get(t, tx, a.ID)}, {3, want[2], get(t, tx, b.ID)}})
		order, err := tx.Order(b.ID)
		must(t, err)
		equal(t, order, Order{Seq: 2, JobSeqs: []uint64{3, 5}})
		later := collect(t, tx.EventsAfter(3))
		equal(t, []uint64{later[0].Seq, later[1].Seq}, []uint64{4, 5})
		equal(t, len(collect(t, tx.EventsAfter(^uint64(0)))), 0)
	})
}

func get(t *testing.T, tx *Tx, id ID) Record {
	r, err := tx.Get(id)
	must(t, err)
	return r
}

func TestRecordsAreFoundByRunAndRoot(t *testing.T) {
	s := newStore(t)
	in := func(run string, roots ...string) Record {
		r := newRecord(Executed)
		r.Scope.Run = run
		r.Roots = roots
		return add(t, s, r, Parts{})
	}
	a := in("r1", "/a")
	b := in("r2", "/a", "/caf\xe9")
	c := in("", "/old")
	c.LinkedRun = "r1"
	c.Roots = []string{"/a/inner"}
	update(t, s, func(tx *Tx) { must(t, tx.Put(Executed, c, Event{})) })
	view(t, s, func(tx *Tx) {
		equal(t, idsOf(collect(t, tx.InRun("r1"))), []ID{c.ID, a.ID})
		equal(t, idsOf(collect(t, tx.InRun(""))), nil)
		equal(t, idsOf(collect(t, tx.InRoot("/a"))), []ID{b.ID, a.ID})
		equal(t, slices.Sorted(slices.Values(collect(t, tx.Runs()))), []string{"r1", "r2"})
		equal(t, slices.Sorted(slices.Values(collect(t, tx.Roots()))), []string{"/a", "/a/inner", "/caf\xe9"})
	})
}

func TestLockDirsExcludesOnlyWhatOverlaps(t *testing.T) {
	s := newStore(t)
	unlock, err := s.LockDirs(t.Context(), []string{"/a/b", "name"})
	must(t, err)
	for dir, free := range map[string]bool{
		"/a/b": false, "/A/B": false, "/a": false, "/": false, "/a/b/c": false, "name": false,
		"/a/bb": true, "/c": true, "other": true,
	} {
		unlockOther, err := s.TryLockDirs([]string{"/elsewhere", dir})
		if free {
			must(t, err)
			unlockOther()
		} else {
			wantError(t, err, ErrBusy)
		}
	}
	_, err = s.TryLockWork()
	wantError(t, err, ErrBusy)
	unlock()

	unlock, err = s.LockWork(t.Context())
	must(t, err)
	defer unlock()
	_, err = s.TryLockDirs([]string{"/c"})
	wantError(t, err, ErrBusy)
}

func TestLockDirsHoldsNothingWhileItWaits(t *testing.T) {
	s := newStore(t)
	unlockB, err := s.LockDirs(t.Context(), []string{"/b"})
	must(t, err)
	both := make(chan error)
	go func() {
		unlock, err := s.LockDirs(t.Context(), []string{"/a", "/b", "/c"})
		if err == nil {
			unlock()
		}
		both <- err
	}()
	time.Sleep(20 * time.Millisecond) // if it has not begun to wait, the test only proves less
	opts := optionsOf(s)
	opts.Timeout = 20 * time.Second
	other, err := Open(opts)
	must(t, err)
	unlockRest, err := other.LockDirs(t.Context(), []string{"/a", "/c"})
	must(t, err)
	unlockRest()
	unlockB()
	must(t, <-both)
}
