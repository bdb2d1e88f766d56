package pending

import (
	"slices"
	"time"

	"github.com/filegov/filegov/internal/disk/codec"
)

// A row is a Record as it is stored.
type row struct {
	Record
	Entered    uint64   `cbor:"1,keyasint,omitempty"` // the Seq of the event that set its status
	HasContent bool     `cbor:"2,keyasint,omitempty"`
	CreatedAt  instant  `cbor:"7,keyasint"`
	ExpiresAt  instant  `cbor:"8,keyasint"`
	UpdatedAt  instant  `cbor:"9,keyasint"`
	JobSeqs    []uint64 `cbor:"16,keyasint,omitempty"` // see Order
	Seq        uint64   `cbor:"-"`                     // of the event that added it, and part of its key
}

// An instant is Unix seconds and nanoseconds. CBOR's own forms of a time lose
// either the nanoseconds or the years past 9999.
type instant [2]int64

func instantOf(t time.Time) instant { return instant{t.Unix(), int64(t.Nanosecond())} }

func (i instant) time() time.Time { return time.Unix(i[0], i[1]).UTC() }

func (r *row) encode() []byte {
	r.CreatedAt = instantOf(r.Created)
	r.ExpiresAt = instantOf(r.Expires)
	r.UpdatedAt = instantOf(r.Updated)
	return codec.Encode(r)
}

// restoreTimes finishes the decoding of a row.
func (r *row) restoreTimes() {
	r.Created = r.CreatedAt.time()
	r.Expires = r.ExpiresAt.time()
	r.Updated = r.UpdatedAt.time()
}

func (tx *Tx) row(seq uint64) (*row, error) {
	r := &row{Seq: seq}
	err := tx.getValue(recordKey(seq), nil, label{"request number", seq}, r)
	r.restoreTimes()
	return r, err
}

// export returns a record that the caller is free to change.
func (r *row) export() Record {
	record := r.Record
	record.Tokens = slices.Clone(r.Tokens)
	record.Roots = slices.Clone(r.Roots)
	return record
}

// numberJobs sets JobSeqs. A token that old has keeps its Seq, and a new one gets seq.
func (r *row) numberJobs(old *row, seq uint64) {
	r.JobSeqs = nil
	for _, token := range r.Tokens {
		if i := slices.Index(old.Tokens, token); i >= 0 {
			r.JobSeqs = append(r.JobSeqs, old.JobSeqs[i])
		} else {
			r.JobSeqs = append(r.JobSeqs, seq)
		}
	}
}

func (r *row) statusKey() string {
	return statusPrefix(r.Status) + descending(r.Entered) + descending(r.Seq)
}

func (r *row) jobKey(i int) string {
	return jobIndex + descending(r.JobSeqs[i]) + descending(uint64(i)) + descending(r.Seq)
}

// indexKeys returns every index entry that follows from the row.
func (r *row) indexKeys(k *keyring) []string {
	n := descending(r.Seq)
	keys := []string{string(r.ID) + n, r.statusKey()}
	if r.Fingerprint != "" {
		keys = append(keys, k.fingerprintPrefix(r.Fingerprint)+n)
	}
	if r.Status.expires() {
		keys = append(keys, duePrefix(r.Expires)+n)
	}
	if r.Working != "" {
		keys = append(keys, workingIndex+n)
	}
	for _, t := range r.allTokens() {
		keys = append(keys, string(t)+n)
	}
	return append(keys, r.historyKeys(k)...)
}

// historyKeys returns the row's entries in the indexes by job, run and root.
func (r *row) historyKeys(k *keyring) (keys []string) {
	for i := range r.Tokens {
		keys = append(keys, r.jobKey(i))
	}
	for _, run := range r.runs() {
		keys = append(keys, k.runPrefix(run)+descending(r.Seq))
	}
	for _, root := range r.Roots {
		keys = append(keys, k.rootPrefix(root)+descending(r.Seq))
	}
	return keys
}

func (r *row) runs() []string {
	return slices.DeleteFunc([]string{r.Scope.Run, r.LinkedRun}, func(run string) bool { return run == "" })
}
