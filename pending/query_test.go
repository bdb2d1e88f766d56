package pending

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestMatch(t *testing.T) {
	s := newStore(t)
	pad := func(name string) string { return name + strings.Repeat("0", 34-len(name)) }
	a, b := newRecord(Executed), newRecord(Executed)
	a.ID, a.Tokens = ID(pad("P-ab12")), []Token{Token(pad("U-cd11")), Token(pad("U-cd12"))}
	b.ID, b.Working = ID(pad("P-ab13")), Token(pad("U-cd2"))
	a.Working = a.Tokens[1]
	add(t, s, a, Parts{})
	add(t, s, b, Parts{})
	view(t, s, func(tx *Tx) {
		for prefix, want := range map[string][]Record{
			"": {a, b}, "P-ab1": {a, b}, "P-ab13": {b}, string(a.ID): {a},
			"U-cd": {a, b}, "U-cd1": {a}, "U-cd2": {b},
			"P-cd": nil, "U-ab": nil, "L": nil, "-": nil, string(a.ID) + "\xff": nil,
		} {
			equal(t, collect(t, tx.Match(prefix)), want)
		}
		for _, id := range []ID{"", "P-ab12", ID(a.Tokens[0]), NewID()} {
			_, err := tx.Get(id)
			wantError(t, err, ErrNotFound)
			_, err = tx.Preview(id)
			wantError(t, err, ErrNotFound)
			_, err = tx.Seal(id)
			wantError(t, err, ErrNotFound)
			_, err = tx.Content(id)
			wantError(t, err, ErrNotFound)
		}
		_, err := tx.Latest("unknown")
		wantError(t, err, ErrNotFound)
	})
}

func TestLoopMayChangeWhatItLists(t *testing.T) {
	s := newStore(t)
	update(t, s, func(tx *Tx) {
		for range 300 {
			must(t, tx.Add(newRecord(Pending), Parts{}, Event{}))
		}
	})
	update(t, s, func(tx *Tx) {
		for r, err := range tx.Records(Pending) {
			must(t, err)
			must(t, step(tx, &r, Expired))
		}
		equal(t, len(collect(t, tx.Records(Pending))), 0)
		equal(t, len(collect(t, tx.Records(Expired))), 300)
	})
}

func TestChangingAReturnedRecordChangesNothingStored(t *testing.T) {
	s := newStore(t)
	r := newRecord(Executed)
	r.Tokens = []Token{NewToken()}
	add(t, s, r, Parts{})
	update(t, s, func(tx *Tx) {
		got, err := tx.Get(r.ID)
		must(t, err)
		got.Tokens[0] = NewToken()
		must(t, tx.Put(Executed, got, Event{}))
		equal(t, collect(t, tx.Match(string(r.Tokens[0]))), nil)
	})
}

// A model is the store as a plain list, in the order of entering a status.
type model struct {
	records []Record
	latest  map[string]ID
}

func (m *model) where(keep func(Record) bool) (kept []Record) {
	for _, r := range slices.Backward(m.records) {
		if keep(r) {
			kept = append(kept, r)
		}
	}
	return kept
}

func (m *model) change(t *testing.T, tx *Tx, random *rand.Rand) {
	if len(m.records) == 0 || random.IntN(3) == 0 {
		r := newRecord(Pending)
		r.Fingerprint, r.Scope.Run = r.Fingerprint[:1], r.Fingerprint[1:2]
		r.Expires = []time.Time{{}, noon.Add(-1), noon, noon.Add(1), noon.AddDate(1000, 0, 0)}[random.IntN(5)]
		must(t, tx.Add(r, Parts{Seal: noise(1, random.IntN(2*chunkSize))}, Event{Time: noon}))
		m.records, m.latest[r.Fingerprint] = append(m.records, r), r.ID
		return
	}
	i := random.IntN(len(m.records))
	r := m.records[i]
	next, _ := r.Status.successors()
	if len(next) == 0 {
		return
	}
	if r.Working == "" {
		r.Working = NewToken()
	} else {
		r.Tokens, r.Working = append(r.Tokens, r.Working), ""
	}
	must(t, step(tx, &r, next[random.IntN(len(next))]))
	m.records = append(slices.Delete(m.records, i, i+1), r)
}

func (m *model) compare(t *testing.T, tx *Tx) {
	byID := func(records []Record) []Record {
		return slices.SortedFunc(slices.Values(records), func(a, b Record) int { return strings.Compare(string(a.ID), string(b.ID)) })
	}
	for _, status := range []Status{Pending, Granted, Running, Executed, Denied, Stale} {
		equal(t, collect(t, tx.Records(status)), m.where(func(r Record) bool { return r.Status == status }))
	}
	working, err := tx.Working()
	must(t, err)
	equal(t, byID(working), byID(m.where(func(r Record) bool { return r.Working != "" })))
	due, err := tx.Due(noon)
	must(t, err)
	equal(t, byID(due), byID(m.where(func(r Record) bool {
		return (r.Status == Pending || r.Status == Granted) && !r.Expires.After(noon)
	})))
	for fingerprint, id := range m.latest {
		r, err := tx.Latest(fingerprint)
		must(t, err)
		equal(t, r.ID, id)
	}
}

func TestQueriesAgreeWithAModel(t *testing.T) {
	s, random := newStore(t), rand.New(rand.NewPCG(1, 2))
	m := model{latest: map[string]ID{}}
	for range 20 {
		update(t, s, func(tx *Tx) {
			for range random.IntN(60) {
				m.change(t, tx, random)
			}
			m.compare(t, tx)
		})
	}
	view(t, s, func(tx *Tx) { m.compare(t, tx) })
}
