package trash

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/internal/fsys"
)

// A Slot describes one job in the trash.
type Slot struct {
	Token Token
	// Origin is the job that this one undoes or redoes, however indirectly, or
	// else Token. Undoes is the token that the undo was asked for.
	Origin, Undoes Token
	// InEffect says whether any of the origin's changes stood after this job.
	InEffect bool
	Created  time.Time
	Note     json.RawMessage
	Dir      string // holds the manifest
	Entries  []Entry
	// Err matches ErrUnfinished, ErrPurged (a purge has begun) or ErrUnreadable.
	// With the last, only Token and Dir are set.
	Err error
}

// An Entry is one file, link or tree that a job dealt with: moved if it has
// both From and To, sent to the trash with From alone, and created or restored
// with To alone.
type Entry struct {
	From, To string
	Type     string // "file", "dir", "link" or "special"
	Files    int
	Bytes    int64
	// Item is where the trash keeps From, or "". Only List sets it.
	Item string
}

func (s *session) describe(m *manifest) *Slot {
	slot := &Slot{
		Token: m.Token, Origin: m.Origin, Undoes: m.Undoes, InEffect: m.InEffect,
		Created: m.Created, Note: m.Note, Dir: s.slotOf(m.Token),
	}
	switch m.phase {
	case taking, placing:
		slot.Err = ErrUnfinished
	case purging:
		slot.Err = ErrPurged
	case done:
	}
	for _, c := range m.reported() {
		slot.Entries = append(slot.Entries, Entry{From: string(c.From), To: string(c.To), Type: c.Type, Files: c.Files, Bytes: c.Bytes})
	}
	for i, c := range m.reported() {
		if c.CopyOf != nil {
			slot.Entries[i].From = string(m.Changes[*c.CopyOf].From)
		}
	}
	return slot
}

func (m *manifest) reported() []*change {
	return slices.DeleteFunc(slices.Clone(m.Changes), (*change).incidental)
}

// List describes every slot, oldest first, with what it still holds.
func (t *Trash) List(ctx context.Context) ([]Slot, error) {
	s, err := t.begin()
	if err != nil {
		return nil, err
	}
	defer s.end()
	names, err := s.names()
	if err != nil {
		return nil, err
	}
	var slots []Slot
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if token := Token(name); token.valid() {
			slots = append(slots, s.list(token))
		}
	}
	slices.SortFunc(slots, func(a, b Slot) int { return a.Created.Compare(b.Created) })
	return slots, nil
}

func (s *session) names() ([]string, error) {
	home, err := s.dirs.Open(s.home)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	return home.Names()
}

func (s *session) list(token Token) Slot {
	s.dirs.Trim()
	m, err := s.load(s.slotOf(token), token)
	if err != nil {
		if !errors.Is(err, ErrUnreadable) {
			err = fmt.Errorf("%w: %w", ErrUnreadable, err)
		}
		return Slot{Token: token, Dir: s.slotOf(token), Err: err}
	}
	slot := s.describe(m)
	for i, c := range m.reported() {
		if c.To != "" {
			continue
		}
		if _, kept, _ := s.exists(s.abs(c.Item)); kept {
			slot.Entries[i].Item = s.abs(c.Item)
		}
	}
	return *slot
}

// Purge unlinks slots for good. Give it all the jobs of one origin together.
// It touches none of them if one is unfinished or unreadable.
//
// It marks each slot durably before it unlinks anything, and calls job.Commit
// once the space is free, so it works on a full disk. If it is interrupted,
// call it again. The job's Token and Note are not used.
func (t *Trash) Purge(ctx context.Context, job Job, tokens []Token) error {
	s, err := t.begin()
	if err != nil {
		return err
	}
	defer s.end()
	family, err := s.loadAll(tokens)
	if err != nil {
		return err
	}
	for _, m := range family {
		if err := s.mark(m, purging); err != nil {
			return err
		}
	}
	for _, m := range family {
		if err := s.empty(ctx, m, job.Progress); err != nil {
			return err
		}
	}
	if err := job.commit(); err != nil {
		return err
	}
	for _, m := range family {
		if err := s.scrap(m); err != nil {
			return err
		}
	}
	return nil
}

// loadAll reads the manifests of finished jobs.
func (s *session) loadAll(tokens []Token) ([]*manifest, error) {
	var all []*manifest
	for _, token := range tokens {
		if !token.valid() {
			return nil, fmt.Errorf("%q is not a token", token)
		}
		s.dirs.Trim()
		m, err := s.load(s.slotOf(token), token)
		if err != nil {
			return nil, err
		}
		if m.phase == taking || m.phase == placing {
			return nil, fmt.Errorf("%s was %w", token, ErrUnfinished)
		}
		all = append(all, m)
	}
	return all, nil
}

// empty unlinks all that a job's slots hold but its manifest.
func (s *session) empty(ctx context.Context, m *manifest, meter fsys.Meter) error {
	if err := s.removeSlots(ctx, m.Token, m.Slots, meter); err != nil {
		return err
	}
	slot, err := s.dirs.Open(s.slotOf(m.Token))
	if err != nil {
		return err
	}
	names, err := slot.Names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if name != string(purging) {
			if err := slot.RemoveAll(ctx, name, meter); err != nil {
				return err
			}
		}
	}
	return nil
}

// Sweep removes what interrupted jobs staged and never used.
func (t *Trash) Sweep() error {
	s, err := t.begin()
	if err != nil {
		return err
	}
	defer s.end()
	names, err := s.names()
	for _, name := range names {
		if token, ok := strings.CutSuffix(name, scrapSuffix); ok && Token(token).valid() {
			err = errors.Join(err, s.removeScrap(Token(token)))
		}
	}
	return err
}
