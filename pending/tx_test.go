package pending

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestEverythingRoundTrips(t *testing.T) {
	s := newStore(t)
	r := newRecord(Pending)
	r.Tokens, r.Working, r.Purged = []Token{NewToken(), NewToken()}, NewToken(), true
	r.ReplacedBy = NewID()
	r.Decider, r.Note = "ops", strings.Repeat("not \xff utf-8\x00", 3000)
	r.Created, r.Updated = time.Time{}, noon.Add(time.Minute)
	e := Event{Time: r.Updated, Actor: "tidy", Token: r.Working, Detail: "\xc3(", Paths: []string{"/a\xfe", "", "/b"}}
	parts := Parts{Preview: noise(1, 3<<20), Seal: []byte("seal")}
	update(t, s, func(tx *Tx) { must(t, tx.Add(r, parts, e)) })

	again, err := Open(optionsOf(s))
	must(t, err)
	view(t, again, func(tx *Tx) {
		got, err := tx.Get(r.ID)
		must(t, err)
		equal(t, got, r)
		preview, err := tx.Preview(r.ID)
		must(t, err)
		equal(t, bytes.Equal(preview, parts.Preview), true)
		seal, err := tx.Seal(r.ID)
		must(t, err)
		equal(t, seal, parts.Seal)
		content, err := tx.Content(r.ID)
		must(t, err)
		equal(t, content, nil)
		e.Seq, e.Type, e.Scope, e.Request, e.Fingerprint = 1, "pending", r.Scope, r.ID, r.Fingerprint
		equal(t, collect(t, tx.Events()), []Event{e})
	})
}

func TestPartsAroundAChunkBoundary(t *testing.T) {
	s := newStore(t)
	exact := chunkSize - s.keys.cipher.Overhead()
	for _, size := range []int{0, exact - 1, exact, exact + 1, exact + chunkSize} {
		want := noise(1, size)
		r := add(t, s, newRecord(Pending), Parts{Preview: want, Seal: want})
		update(t, s, func(tx *Tx) {
			must(t, step(tx, &r, Denied))
			got, err := tx.Preview(r.ID)
			must(t, err)
			equal(t, bytes.Equal(got, want), true)
		})
	}
}

func TestOnlyListedStepsAreAllowed(t *testing.T) {
	allowed := map[Status]string{
		Pending:  "running granted denied cancelled expired stale",
		Granted:  "running cancelled expired stale",
		Running:  "executed stale denied failed damaged",
		Executed: "undone damaged",
		Undone:   "executed damaged",
		Damaged:  "executed undone failed",
	}
	all := []Status{Pending, Granted, Running, Executed, Undone, Denied, Cancelled, Expired, Stale, Failed, Damaged}
	update(t, newStore(t), func(tx *Tx) {
		for _, from := range all {
			for _, to := range all {
				r := newRecord(from)
				must(t, tx.Add(r, Parts{}, Event{}))
				want, wantErr := from, ErrConflict
				if from == to || slices.Contains(strings.Fields(allowed[from]), string(to)) {
					want, wantErr = to, nil
				}
				if err := step(tx, &r, to); !errors.Is(err, wantErr) {
					t.Errorf("%s to %s: got %v, want %v", from, to, err, wantErr)
				}
				got, err := tx.Get(r.ID)
				must(t, err)
				equal(t, got.Status, want)
			}
		}
	})
}

func TestRefusedChangesWriteNothing(t *testing.T) {
	s := newStore(t)
	r := add(t, s, newRecord(Pending), Parts{})
	with := func(change func(*Record)) Record {
		changed := r
		change(&changed)
		return changed
	}
	before := readFile(t, s.path)
	update(t, s, func(tx *Tx) {
		wantError(t, tx.Add(r, Parts{}, Event{}), ErrConflict, "exists")
		wantError(t, tx.Add(with(func(r *Record) { r.ID = "P-12" }), Parts{}, Event{}), nil, "not a request id")
		wantError(t, tx.Add(newRecord("parked"), Parts{}, Event{}), nil, "unknown status")
		wantError(t, tx.Put(Granted, with(func(r *Record) { r.Status = Running }), Event{}), ErrConflict, "is pending, not granted")
		wantError(t, tx.Put(Pending, with(func(r *Record) { r.Scope.Org = "other" }), Event{}), ErrConflict, "scope")
		wantError(t, tx.Put(Pending, with(func(r *Record) { r.Fingerprint = "other" }), Event{}), ErrConflict, "fingerprint")
		wantError(t, tx.Put(Pending, with(func(r *Record) { r.Working = "U-x" }), Event{}), nil, "not a token")
		wantError(t, tx.Put(Pending, newRecord(Denied), Event{}), ErrNotFound)
		wantError(t, tx.Audit(Event{}), nil, "needs a type")
	})
	failure := errors.New("changed my mind")
	err := s.Update(t.Context(), func(tx *Tx) error {
		must(t, step(tx, &r, Denied))
		return failure
	})
	equal(t, err, failure)
	wantError(t, s.View(t.Context(), func(tx *Tx) error { return tx.Audit(Event{Type: "refused"}) }), nil, "use Update")
	equal(t, bytes.Equal(readFile(t, s.path), before), true)
}

func TestPutWithinAStatus(t *testing.T) {
	s := newStore(t)
	older, newer := add(t, s, newRecord(Executed), Parts{}), add(t, s, newRecord(Executed), Parts{})
	update(t, s, func(tx *Tx) {
		older.Purged = true
		must(t, tx.Put(Executed, older, Event{}))
		equal(t, collect(t, tx.Records(Executed)), []Record{newer, older})
		equal(t, len(collect(t, tx.Events())), 2)

		must(t, tx.Put(Executed, older, Event{Type: "purged", Time: noon.Add(time.Hour)}))
		older.Updated = noon.Add(time.Hour)
		equal(t, collect(t, tx.Records(Executed)), []Record{newer, older})
		equal(t, collect(t, tx.Events())[0].Type, "purged")
	})
}

func TestEndedRequestKeepsOnlyItsPreview(t *testing.T) {
	s := newStore(t)
	parts := Parts{Preview: []byte("preview"), Seal: []byte("seal"), Content: newContent(t, s, []byte("new"))}
	ended := add(t, s, newRecord(Pending), parts)
	repaired := add(t, s, newRecord(Executed), parts)
	update(t, s, func(tx *Tx) {
		must(t, step(tx, &ended, Running))
		_, err := tx.Seal(ended.ID)
		must(t, err)
		must(t, step(tx, &ended, Executed))
		for _, id := range []ID{ended.ID, repaired.ID} {
			preview, err := tx.Preview(id)
			must(t, err)
			equal(t, preview, parts.Preview)
			_, err = tx.Seal(id)
			wantError(t, err, ErrNotFound, "seal is gone")
			_, err = tx.Content(id)
			wantError(t, err, ErrNotFound, "content is gone")
		}
	})
}

func TestScopeHoldsTenThousandPending(t *testing.T) {
	s := scratchStore(t)
	r := add(t, s, newRecord(Pending), Parts{})
	update(t, s, func(tx *Tx) {
		must(t, tx.changePendingCount(r.Scope, 9_998))
		must(t, tx.Add(newRecord(Pending), Parts{}, Event{}))
		wantError(t, tx.Add(newRecord(Pending), Parts{}, Event{}), ErrFull, "10000")
		must(t, tx.Add(newRecord(Running), Parts{}, Event{}))
		elsewhere := newRecord(Pending)
		elsewhere.Scope.Run = "r2"
		must(t, tx.Add(elsewhere, Parts{}, Event{}))
		must(t, step(tx, &r, Cancelled))
		must(t, tx.Add(newRecord(Pending), Parts{}, Event{}))
	})
}

func TestTransactionIsUselessAfterItEnds(t *testing.T) {
	s := newStore(t)
	r := add(t, s, newRecord(Pending), Parts{})
	var kept *Tx
	update(t, s, func(tx *Tx) { kept = tx })
	_, err := kept.Get(r.ID)
	wantError(t, err, errEnded)
	wantError(t, kept.Audit(Event{Type: "late"}), errEnded)
}

func TestNothingIsStoredInTheClear(t *testing.T) {
	s := newStore(t)
	const secret = "tangerine"
	for _, copies := range []int{1, maxInline} {
		r := newRecord(Pending)
		r.Scope, r.Fingerprint, r.Note, r.Decider = Scope{secret, secret, secret}, secret, secret, secret
		parts := Parts{[]byte(secret), []byte(secret), newContent(t, s, bytes.Repeat([]byte(secret), copies))}
		e := Event{Type: secret, Actor: secret, Detail: secret, Paths: []string{secret}}
		update(t, s, func(tx *Tx) { must(t, tx.Add(r, parts, e)) })
	}
	files := append(contentFiles(t, s), s.path)
	equal(t, len(files), 2)
	for _, path := range files {
		if bytes.Contains(readFile(t, path), []byte(secret)) {
			t.Errorf("%s holds plaintext", path)
		}
	}
}
