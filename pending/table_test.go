package pending

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.etcd.io/bbolt"
)

// Vetting that refused a sound file would lock its owner out, so this drives
// bbolt through deep trees, splits, merges and shrinking back to nothing.
func TestVettingAcceptsWhateverBboltWrites(t *testing.T) {
	path := filepath.Join(t.TempDir(), "db")
	must(t, createTable(path))
	random, present := rand.New(rand.NewPCG(3, 4)), map[string]bool{}
	for round := range 120 {
		table, err := openTable(path, true, time.Second)
		must(t, err)
		start, shrinking := random.IntN(1500), round/20%2 == 1
		for i := range random.IntN(500) {
			key := fmt.Sprintf("%04d", (start+i)%1500)
			key += strings.Repeat("k", int(key[3]-'0')*40)
			if shrinking || random.IntN(4) == 0 {
				must(t, table.delete(key))
				delete(present, key)
			} else {
				must(t, table.put(key, make([]byte, random.IntN(4<<random.IntN(13)))))
				present[key] = true
			}
		}
		equal(t, collect(t, table.keys("")), slices.Sorted(maps.Keys(present)))
		must(t, table.commit())
		table.close()

		table, err = openTable(path, false, time.Second)
		must(t, err)
		keys, err := table.checkAll()
		table.close()
		must(t, err)
		equal(t, keys, len(present))
	}
}

func TestFileCutDuringATransactionIsDamage(t *testing.T) {
	s := scratchStore(t)
	r := add(t, s, newRecord(Pending), Parts{Preview: noise(1, chunkSize)})
	whole := readFile(t, s.path)
	err := s.Update(t.Context(), func(tx *Tx) error {
		_, err := tx.Preview(r.ID) // vets the pages, so that the next read faults
		must(t, err)
		must(t, os.Truncate(s.path, 0))
		_, err = tx.Preview(r.ID)
		wantError(t, err, ErrDamaged, "cannot be read")
		return nil
	})
	wantError(t, err, ErrDamaged)
	writeFile(t, s.path, whole)
	add(t, s, newRecord(Pending), Parts{})
}

func TestAnotherProgramHasTheFileOpen(t *testing.T) {
	s := newStore(t)
	db, err := bbolt.Open(s.path, 0, nil)
	must(t, err)
	defer db.Close()
	opts := optionsOf(s)
	opts.Timeout = 10 * time.Millisecond
	impatient, err := Open(opts)
	must(t, err)
	wantError(t, impatient.View(t.Context(), nothing), ErrBusy, "another program")
}
