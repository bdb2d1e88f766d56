package trash

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A Slot describes one job in the trash.
type Slot struct {
	Token Token
	// Origin is the job that this one undoes or redoes, however indirectly, or
	// else Token.
	Origin Token
	// InEffect says whether any of the origin's changes stood after this job.
	InEffect bool
	Created  time.Time
	Note     json.RawMessage
	Dir      string // holds the manifest
	Entries  []Entry
	// Err matches ErrUnfinished, ErrPurged (a purge has begun), ErrUnreachable or
	// ErrUnreadable. With the last, only Token, Created and Dir are set.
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
	// Item is where the trash keeps From, or "". Missing says that it should
	// keep it, but does not. Only List sets these.
	Item    string
	Missing bool
}

func (s *session) describe(m *manifest) *Slot {
	slot := &Slot{
		Token: m.Token, Origin: m.Origin, InEffect: m.InEffect,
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
	s := t.begin()
	defer s.end()
	names, err := s.names()
	if err != nil {
		return nil, err
	}
	var slots []Slot
	var jobs []*manifest
	reversed := map[Token][]int{}
	for _, name := range names {
		token := Token(name)
		if err := ctx.Err(); err != nil {
			return nil, err
		} else if !wellFormed(token) {
			continue
		}
		s.dirs.Trim()
		m, err := s.load(s.slotOf(token), token)
		if err != nil {
			slots = append(slots, s.unreadable(token, err))
			continue
		}
		jobs = append(jobs, m)
		for earlier, indexes := range m.Reverses {
			reversed[earlier] = append(reversed[earlier], indexes...)
		}
	}
	for _, m := range jobs {
		slots = append(slots, s.contents(m, reversed[m.Token]))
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

func (s *session) unreadable(token Token, err error) Slot {
	if !errors.Is(err, ErrUnreadable) {
		err = fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	st, _, _ := s.exists(s.slotOf(token))
	return Slot{Token: token, Created: time.Unix(0, st.Mtime).UTC(), Dir: s.slotOf(token), Err: err}
}

// contents describes a job with what its slots hold, given which of its changes have been undone.
func (s *session) contents(m *manifest, reversed []int) Slot {
	restored := map[*change]bool{}
	for _, index := range reversed {
		if index >= 0 && index < len(m.Changes) {
			restored[m.Changes[index]] = true
		}
	}
	slot := s.describe(m)
	for i, c := range m.reported() {
		if c.To != "" {
			continue
		}
		s.dirs.Trim()
		item := s.abs(c.Item)
		if _, kept, _ := s.exists(item); kept {
			slot.Entries[i].Item = item
		} else if !restored[c] && m.phase == done {
			slot.Entries[i].Missing = true
			if _, err := s.dirs.Open(paths.Parent(item)); err != nil {
				slot.Err = fmt.Errorf("%s is %w", paths.Parent(item), ErrUnreachable)
			}
		}
	}
	return *slot
}
