package pending

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"testing"

	"github.com/filegov/filegov/pending/internal/pages"
)

// From bbolt's file format.
const (
	pageSize     = pages.Size
	headerSize   = 16
	branchPage   = 0x01
	freelistPage = 0x10
	firstPage    = 2
)

func flipped(data []byte, bit int) []byte {
	data = bytes.Clone(data)
	data[bit/8] ^= 1 << (bit % 8)
	return data
}

// A specimen is a small store with every kind of entry, to damage many ways.
type specimen struct {
	*Store
	records []Record
	image   []byte // the file, up to its last page in use
	live    []int  // the pages in use
}

func newSpecimen(t testing.TB) *specimen {
	s := &specimen{Store: scratchStore(t)}
	for i := range 12 {
		r := newRecord(Pending)
		add(t, s.Store, r, Parts{noise(1, 40*i*i), []byte("seal"), newContent(t, s.Store, []byte("content"))})
		if i%3 == 0 {
			r.Working = NewToken()
			update(t, s.Store, func(tx *Tx) { must(t, step(tx, &r, []Status{Running, Denied}[i%2])) })
		}
		s.records = append(s.records, r)
	}
	view(t, s.Store, func(tx *Tx) {
		p := tx.table.pages
		_, err := p.CheckAll()
		must(t, err)
		s.image = readFile(t, s.path)[:p.Count()*pageSize]
		for id := range p.Count() {
			if p.InUse(id) {
				s.live = append(s.live, int(id))
			}
		}
	})
	return s
}

// read reads everything, fails the test on a record that is wrong, and returns
// an error for anything short of a complete answer.
func (s *specimen) read(t testing.TB, tx *Tx) error {
	var failures []error
	note := func(err error) {
		if err != nil && !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrNotFound) {
			t.Fatalf("unexpected kind of error: %v", err)
		}
		failures = append(failures, err)
	}
	for i, want := range s.records {
		got, err := tx.Get(want.ID)
		if note(err); err == nil && !reflect.DeepEqual(got, want) {
			t.Fatalf("read the wrong record %+v", got)
		}
		preview, err := tx.Preview(want.ID)
		if note(err); err == nil && !bytes.Equal(preview, noise(1, 40*i*i)) {
			t.Fatal("read the wrong preview")
		}
		_, err = tx.Latest(want.Fingerprint)
		note(err)
		if want.Status.live() {
			_, err = tx.Seal(want.ID)
			note(err)
			_, err = tx.Content(want.ID)
			note(err)
		}
	}
	for _, err := range tx.Events() {
		note(err)
	}
	due, err := tx.Due(noon.AddDate(1, 0, 0))
	note(err)
	working, err := tx.Working()
	note(err)
	if len(due) != 8 || len(working) != 4 {
		note(ErrNotFound)
	}
	return errors.Join(failures...)
}

func (s *specimen) write(tx *Tx) error {
	for r, err := range tx.Records(Pending) {
		if err == nil {
			err = step(tx, &r, Expired)
		}
		if err != nil {
			return err
		}
	}
	return tx.Add(newRecord(Pending), Parts{Preview: make([]byte, 9000)}, Event{})
}

// try puts image through Check, View and Update, and returns Check's verdict.
// Whatever the other two stumble on, Check must have found.
func (s *specimen) try(t testing.TB, image []byte) error {
	t.Helper()
	f, err := os.OpenFile(s.path, os.O_WRONLY, 0)
	must(t, err)
	_, err = f.Write(image)
	must(t, errors.Join(err, f.Truncate(int64(len(image))), f.Close()))

	checked := s.Check(t.Context())
	viewed := s.View(t.Context(), func(tx *Tx) error { return s.read(t, tx) })
	updated := s.Update(t.Context(), s.write)
	if checked == nil {
		must(t, errors.Join(viewed, updated, s.Check(t.Context())))
		return nil
	}
	wantError(t, checked, ErrDamaged, s.path)
	if viewed != nil && !errors.Is(viewed, ErrNotFound) {
		wantError(t, viewed, ErrDamaged)
	}
	if updated != nil && !errors.Is(updated, ErrNotFound) {
		wantError(t, updated, ErrDamaged)
	}
	if updated != nil && !bytes.Equal(readFile(t, s.path), image) {
		t.Fatal("a failed update changed the file")
	}
	return checked
}

func TestTruncatedStore(t *testing.T) {
	s := newSpecimen(t)
	must(t, s.try(t, s.image))
	for size := 0; size < len(s.image); size += pageSize / 2 {
		wantError(t, s.try(t, s.image[:size]), ErrDamaged, "cut short")
	}
}

func TestZeroedOrGarbagePage(t *testing.T) {
	s := newSpecimen(t)
	wantError(t, s.try(t, make([]byte, len(s.image))), ErrDamaged)
	for _, id := range s.live {
		for _, page := range [][]byte{make([]byte, pageSize), noise(byte(id), pageSize), bytes.Repeat([]byte{0xff}, pageSize)} {
			for _, spared := range []int{0, 10} { // with its id and kind, a page gets further
				image := bytes.Clone(s.image)
				copy(image[id*pageSize+spared:], page[spared:])
				if err := s.try(t, image); err == nil && spared == 0 && page[0] == 0xff {
					t.Errorf("garbage in page %d went unnoticed", id)
				}
			}
		}
	}
}

func TestFlippedBits(t *testing.T) {
	s, random := newSpecimen(t), rand.New(rand.NewPCG(5, 6))
	noticed := 0
	for i := range 600 {
		// Most flips go where a page keeps its structure.
		reach := []int{headerSize, 128, pageSize}[i%3]
		bit := s.live[random.IntN(len(s.live))]*pageSize*8 + random.IntN(reach*8)
		if s.try(t, flipped(s.image, bit)) != nil {
			noticed++
		}
	}
	if noticed < 300 {
		t.Errorf("only %d of 600 flips hit anything", noticed)
	}
}

func FuzzDamage(f *testing.F) {
	s := newSpecimen(f)
	f.Add(uint16(4), uint16(12), []byte{0xff, 0xff, 0xff, 0x7f})
	f.Add(uint16(7), uint16(8), []byte{freelistPage, 0, 0xff, 0xff})
	f.Fuzz(func(t *testing.T, page, offset uint16, patch []byte) {
		image := bytes.Clone(s.image)
		copy(image[s.live[int(page)%len(s.live)]*pageSize+int(offset)%pageSize:], patch)
		_ = s.try(t, image) // try makes the assertions
	})
}

// Left to bbolt, this overflows the stack.
func TestPageThatIsItsOwnChild(t *testing.T) {
	s := newSpecimen(t)
	branches := 0
	for _, id := range s.live {
		image := bytes.Clone(s.image)
		if page := image[id*pageSize:]; binary.NativeEndian.Uint64(page) == uint64(id) && binary.NativeEndian.Uint16(page[8:]) == branchPage {
			binary.NativeEndian.PutUint64(page[headerSize+8:], uint64(id))
			wantError(t, s.try(t, image), ErrDamaged, "two uses")
			branches++
		}
	}
	equal(t, branches > 0, true)
}

// Left to bbolt, this reopens a request that was decided.
func TestBadMetaPageIsNotAStepBack(t *testing.T) {
	s := newSpecimen(t)
	for id := range firstPage {
		writeFile(t, s.path, flipped(s.image, (id*pageSize+headerSize+48)*8))
		wantError(t, s.View(t.Context(), nothing), ErrDamaged, "header")
	}
}

func TestFlippedFormatStampIsDamageNotKeyOrVersion(t *testing.T) {
	s := scratchStore(t)
	image, stamp := readFile(t, s.path), formatStamp(formatVersion, s.keys.check)
	for bit := range len(stamp) * 8 {
		writeFile(t, s.path, bytes.ReplaceAll(image, stamp, flipped(stamp, bit)))
		wantError(t, s.View(t.Context(), nothing), ErrDamaged, "checksum")
	}
}

// entries edits stored values as a program without the key could.
type entries struct {
	*testing.T
	*table
}

func (e entries) value(key string) []byte {
	value, found, err := e.get(nil, chunkKey(key, 0))
	must(e, err)
	equal(e, found, true)
	return value
}
func (e entries) set(key string, value []byte) { must(e, e.put(chunkKey(key, 0), value)) }
func (e entries) remove(key string)            { must(e, e.delete(chunkKey(key, 0))) }
func (e entries) swap(a, b string) {
	first, second := e.value(a), e.value(b)
	e.set(a, second)
	e.set(b, first)
}

func TestVerifyNamesTheBadRecord(t *testing.T) {
	s := scratchStore(t)
	audit := func(detail string) {
		update(t, s, func(tx *Tx) { must(t, tx.Audit(Event{Type: "refused", Detail: detail})) })
	}
	audit("1")
	audit("2")
	fork := readFile(t, s.path)
	values := map[string][]byte{}
	view(t, s, func(tx *Tx) { values[headKey] = entries{t, tx.table}.value(headKey) })
	for seq := uint64(3); seq <= 4; seq++ {
		audit("in a copy of the store")
		view(t, s, func(tx *Tx) { values[eventKey(seq)] = entries{t, tx.table}.value(eventKey(seq)) })
	}
	writeFile(t, s.path, fork)
	audit("3")
	audit("4")
	sound := readFile(t, s.path)

	for words, edit := range map[string]func(entries){
		"record 2 was altered":           func(e entries) { e.set(eventKey(2), flipped(e.value(eventKey(2)), 200)) },
		"record 1 is missing":            func(e entries) { e.remove(eventKey(1)) },
		"record 4 is missing":            func(e entries) { e.remove(eventKey(4)) },
		"record 3 was altered":           func(e entries) { e.swap(eventKey(3), eventKey(4)) },
		"record 4 does not follow":       func(e entries) { e.set(eventKey(3), values[eventKey(3)]) },
		"record 3 lies past the end":     func(e entries) { e.set(headKey, values[headKey]) },
		"end of the audit chain is miss": func(e entries) { e.remove(headKey) },
		"record 4 is not the one": func(e entries) {
			e.set(eventKey(3), values[eventKey(3)])
			e.set(eventKey(4), values[eventKey(4)])
		},
	} {
		writeFile(t, s.path, sound)
		update(t, s, func(tx *Tx) {
			records, err := tx.Verify()
			must(t, err)
			equal(t, records, 4)
			edit(entries{t, tx.table})
			_, err = tx.Verify()
			wantError(t, err, ErrDamaged, words)
		})
	}
}

func TestCheckMatchesEntriesToRequests(t *testing.T) {
	s := scratchStore(t)
	a := add(t, s, newRecord(Pending), Parts{Seal: []byte("a")})
	var countOfOne []byte
	count := s.keys.countKey(a.Scope)
	view(t, s, func(tx *Tx) { countOfOne = entries{t, tx.table}.value(count) })
	add(t, s, newRecord(Pending), Parts{Seal: []byte("b")})
	sound := readFile(t, s.path)

	for words, edit := range map[string]func(entries){
		"seal of request number 1 was altered":     func(e entries) { e.swap(sealKey(1), sealKey(2)) },
		"preview of request number 2 was altered":  func(e entries) { e.swap(previewKey(2), sealKey(2)) },
		": request number 1 was altered":           func(e entries) { e.swap(recordKey(1), recordKey(2)) },
		"counted as 1":                             func(e entries) { e.set(count, countOfOne) },
		"belong to no request":                     func(e entries) { must(e, e.put(workingIndex+descending(1), nil)) },
		fmt.Sprintf("%s is missing from an", a.ID): func(e entries) { must(e, e.delete(string(a.ID)+descending(1))) },
	} {
		writeFile(t, s.path, sound)
		update(t, s, func(tx *Tx) { edit(entries{t, tx.table}) })
		wantError(t, s.Check(t.Context()), ErrDamaged, words)
	}
}
