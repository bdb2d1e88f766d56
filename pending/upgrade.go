package pending

import (
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/disk/codec/format1"
)

var errFormat1 = errors.New("the store has format 1")

// upgrade brings the store to the present format, unless another process has.
func (s *Store) upgrade(ctx context.Context) error {
	return s.Update(ctx, func(*Tx) error { return nil })
}

// upgrade rewrites a store of format 1. It is one transaction, so a crash
// leaves either format whole.
//
// It neither hides damage nor spreads it: a value that cannot be read is left
// as it is, and a break in the audit chain stays at the same record.
func (tx *Tx) upgrade() error {
	u := &upgrader{tx: tx, finished: map[Token]uint64{}}
	var end head
	plain, err := tx.getSealed(headKey, nil, headLabel)
	if err != nil {
		return err
	}
	if format1.Decode(plain, format1.Head, &end) != nil {
		return tx.damaged("%v is malformed", headLabel)
	}
	for seq := range end.Seq {
		if err := u.event(seq + 1); err != nil {
			return err
		}
	}
	if err := tx.putHead(head{end.Seq, u.relink(end.Link)}); err != nil {
		return err
	}
	for seq := range end.Seq {
		if err := u.request(seq + 1); err != nil {
			return err
		}
	}
	// bbolt splits a page only when it commits, so many inserts out of order take quadratic time.
	slices.Sort(u.newKeys)
	for _, key := range u.newKeys {
		if err := tx.table.put(key, nil); err != nil {
			return err
		}
	}
	return tx.table.put(formatKey, formatStamp(formatVersion, tx.store.keys.check))
}

type upgrader struct {
	tx               *Tx
	oldLink, newLink string           // of the audit record before, in each format
	finished         map[Token]uint64 // the first audit record that names a token
	newKeys          []string         // for the indexes that format 1 lacks
}

// read decodes a value and returns its bytes, or nil if it is absent or damaged.
// A failure of the table itself is kept there, and fails the next write.
func (u *upgrader) read(key string, owner *row, layout format1.Layout, value any) []byte {
	plain, err := u.tx.getSealed(key, owner, label{})
	if err != nil || format1.Decode(plain, layout, value) != nil {
		return nil
	}
	return plain
}

// relink returns the new form of a link to the record before. A wrong one stays wrong.
func (u *upgrader) relink(link string) string {
	if link == u.oldLink {
		return u.newLink
	}
	return "broken"
}

func (u *upgrader) event(seq uint64) error {
	var e chained
	old := u.read(eventKey(seq), nil, format1.Event, &e)
	if old == nil {
		return u.tx.table.err
	}
	if _, seen := u.finished[e.Token]; !seen {
		u.finished[e.Token] = seq
	}
	e.Previous = u.relink(e.Previous)
	plain := codec.Encode(e)
	u.oldLink = mac(u.tx.store.keys.chain, old)
	u.newLink = mac(u.tx.store.keys.chain, plain)
	return u.tx.replaceSealed(eventKey(seq), nil, plain)
}

// request upgrades the request that audit record seq added, if any. Its preview
// and seal are the caller's own bytes, and stay as they are.
func (u *upgrader) request(seq uint64) error {
	r := &row{Seq: seq}
	if u.read(recordKey(seq), nil, format1.Record, r) == nil {
		return u.tx.table.err
	}
	r.restoreTimes()
	last := seq // stands in for a job that was rebuilt from the trash, and has no audit record
	for _, token := range r.Tokens {
		last = max(last, u.finished[token])
		r.JobSeqs = append(r.JobSeqs, last)
	}
	var preview struct {
		Ops   []struct{} `cbor:"2,keyasint"`
		Roots []string   `cbor:"4,keyasint"`
	}
	u.read(previewKey(seq), r, format1.Preview, &preview) // only a governor's preview names roots
	r.Roots = preview.Roots
	if len(r.Roots) == 0 && len(preview.Ops) > 0 { // rebuilt from the trash, so it may work anywhere
		r.Roots = []string{"/"}
	}
	u.newKeys = append(u.newKeys, r.historyKeys(u.tx.store.keys)...)

	var source contentSource
	if u.read(contentKey(seq), r, format1.Content, &source) != nil {
		if err := u.tx.replaceSealed(contentKey(seq), r, codec.Encode(source)); err != nil {
			return err
		}
	}
	return u.tx.replaceSealed(recordKey(seq), nil, r.encode())
}
