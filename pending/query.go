package pending

import (
	"cmp"
	"encoding/binary"
	"iter"
	"slices"
	"strings"
	"time"
)

// Get returns a request's record, or ErrNotFound.
func (tx *Tx) Get(id ID) (Record, error) {
	r, err := tx.find(id)
	if err != nil {
		return Record{}, err
	}
	return r.export(), nil
}

// Match yields the records whose id starts with prefix or, if prefix starts
// with "U-", that have such a token in Tokens or Working. Each comes once.
func (tx *Tx) Match(prefix string) iter.Seq2[Record, error] {
	if strings.HasPrefix(idPrefix, prefix) {
		prefix = idPrefix
	}
	return func(yield func(Record, error) bool) {
		named := strings.HasPrefix(prefix, idPrefix) || strings.HasPrefix(prefix, tokenPrefix)
		if !named || len(prefix) > len(idPrefix)+nameDigits {
			return
		}
		seen := map[ID]bool{}
		for r, err := range tx.records(prefix) {
			if !seen[r.ID] && !yield(r, err) {
				return
			}
			seen[r.ID] = true
		}
	}
}

// Latest returns the record last added with a fingerprint, or ErrNotFound.
func (tx *Tx) Latest(fingerprint string) (Record, error) {
	for r, err := range tx.records(tx.store.keys.fingerprintPrefix(fingerprint)) {
		return r, err
	}
	return Record{}, errorf(ErrNotFound, "no request has the fingerprint %q", fingerprint)
}

// Records yields the records in a status, starting with the last to enter it.
// It reads each only when asked, and the loop may call Put. Like every
// iterator of a Tx, it ends after yielding an error.
func (tx *Tx) Records(status Status) iter.Seq2[Record, error] {
	return tx.records(statusPrefix(status))
}

// Working returns the records that have a journal in progress, newest first.
func (tx *Tx) Working() ([]Record, error) {
	var working []Record
	for r, err := range tx.records(workingIndex) {
		if err != nil {
			return nil, err
		}
		working = append(working, r)
	}
	return working, nil
}

// Due returns the pending and granted records whose Expires is not after now,
// earliest first.
func (tx *Tx) Due(now time.Time) ([]Record, error) {
	var due []Record
	for r, err := range tx.records(dueIndex) {
		if err != nil {
			return nil, err
		}
		if r.Expires.After(now) {
			break
		}
		due = append(due, r)
	}
	return due, nil
}

// records yields the records behind the index entries that start with prefix.
func (tx *Tx) records(prefix string) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		for key, err := range tx.table.keys(prefix) {
			var r *row
			if err == nil {
				r, err = tx.follow(key)
			}
			if err != nil {
				yield(Record{}, err)
				return
			}
			if !yield(r.export(), nil) {
				return
			}
		}
	}
}

func (tx *Tx) find(id ID) (*row, error) {
	if tx.latest != nil && tx.latest.ID == id {
		return tx.latest, tx.table.err
	}
	if wellFormed(string(id), idPrefix) {
		for key, err := range tx.table.keys(string(id)) {
			if err != nil {
				return nil, err
			}
			return tx.follow(key)
		}
	}
	return nil, cmp.Or(tx.table.err, errorf(ErrNotFound, "there is no request %q", id))
}

// follow returns the row that an index entry points to. Entries are not
// authenticated, so the row must vouch for this one.
func (tx *Tx) follow(key string) (*row, error) {
	if len(key) <= numberSize {
		return nil, tx.damaged("an index entry is malformed")
	}
	r, err := tx.row(^binary.BigEndian.Uint64([]byte(key[len(key)-numberSize:])))
	if err != nil {
		return nil, err
	}
	// The status index is tried first, as a search walks all of it and the other keys are costly to make.
	if key != r.statusKey() && !slices.Contains(r.indexKeys(tx.store.keys), key) {
		return nil, tx.damaged("an index entry does not match request %s", r.ID)
	}
	tx.latest = r
	return r, nil
}
