package pending

import (
	"encoding/binary"
	"iter"
	"slices"
)

// An Order is a request's place in history, as the Seqs of audit records.
// Unlike times, they never run backwards.
type Order struct {
	Seq     uint64   // at which it was added
	JobSeqs []uint64 // at which it gained each of its Tokens
}

// Order returns a request's place in history.
func (tx *Tx) Order(id ID) (Order, error) {
	r, err := tx.find(id)
	if err != nil {
		return Order{}, err
	}
	return Order{r.Seq, slices.Clone(r.JobSeqs)}, nil
}

// A Job is one finished change to the disk: a request's execution, an undo or a redo.
type Job struct {
	// Seq is that of the audit record at which it finished.
	Seq    uint64
	Token  Token
	Record Record
}

// Jobs yields a Job for each of every record's Tokens, newest first.
func (tx *Tx) Jobs() iter.Seq2[Job, error] {
	return func(yield func(Job, error) bool) {
		for key, err := range tx.table.keys(jobIndex) {
			var r *row
			if err == nil {
				r, err = tx.follow(key)
			}
			if err != nil {
				yield(Job{}, err)
				return
			}
			i := ^binary.BigEndian.Uint64([]byte(key[len(jobIndex)+numberSize:]))
			if !yield(Job{r.JobSeqs[i], r.Tokens[i], r.export()}, nil) {
				return
			}
		}
	}
}

// InRun yields the records, of any org and agent, whose Scope.Run or LinkedRun
// is run, starting with the last added. No record is in the run "".
func (tx *Tx) InRun(run string) iter.Seq2[Record, error] {
	return tx.records(tx.store.keys.runPrefix(run))
}

// InRoot yields the records that have exactly root among their Roots, starting
// with the last added.
func (tx *Tx) InRoot(root string) iter.Seq2[Record, error] {
	return tx.records(tx.store.keys.rootPrefix(root))
}

// Runs yields each run that has a record, in no useful order.
func (tx *Tx) Runs() iter.Seq2[string, error] {
	return tx.names(runIndex, (*row).runs, tx.store.keys.runPrefix)
}

// Roots yields each root that has a record, in no useful order.
func (tx *Tx) Roots() iter.Seq2[string, error] {
	return tx.names(rootIndex, func(r *row) []string { return r.Roots }, tx.store.keys.rootPrefix)
}

// names yields the names in an index. That holds only their hashes, so it reads
// the first record under each hash for the name, and skips the others.
func (tx *Tx) names(index string, namesOf func(*row) []string, prefixOf func(string) string) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		for from := index; ; {
			key, err := tx.table.first(index, from)
			if key == "" && err == nil {
				return
			}
			var r *row
			if err == nil {
				r, err = tx.follow(key)
			}
			if err != nil {
				yield("", err)
				return
			}
			prefix := key[:len(key)-numberSize]
			for _, name := range namesOf(r) {
				if prefixOf(name) != prefix {
					continue
				}
				if !yield(name, nil) {
					return
				}
				break
			}
			from = prefix + descending(0)
		}
	}
}
