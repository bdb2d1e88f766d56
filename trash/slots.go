package trash

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/internal/disk/digest"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A Slot describes one job in the trash, or one origin's share of it.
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
	Roots    []string
	Entries  []Entry
	// Err matches ErrUnfinished, ErrPurged (a purge has begun), ErrUnreachable or
	// ErrUnreadable. With the last, only Token, Created and Dir are set.
	Err error
}

// An Entry is one file, link or tree that a job dealt with: moved if it has
// both From and To, sent to the trash with From alone, and created or restored
// with To alone. If From and To are the same, its mode was changed.
type Entry struct {
	From, To string
	Type     string // "file", "dir", "link" or "special"
	Files    int
	Bytes    int64
	// Copied says that the move was to another mount. The original has an entry of its own.
	Copied bool
	// Digest is the SHA-256, in hex, of a file of up to 4 MiB.
	Digest string
	// Item is where the trash keeps From, or "". Missing says that it should
	// keep it, but does not. Only List and Check set these.
	Item    string
	Missing bool
	// InStore says that From is kept in the content store. Item is then a file's
	// content or, for anything else, the slot whose manifest describes it.
	InStore bool
	// Altered says that the item is no longer as the job left it. Only Check sets it.
	Altered bool
}

// describe describes a whole job.
func (s *session) describe(m *manifest) *Slot {
	slot := s.header(m)
	for _, l := range m.layers() {
		for _, c := range l.reported(m.onlyEchoes()) {
			slot.Entries = append(slot.Entries, l.entry(c))
		}
	}
	return slot
}

// describeShare describes what a job did for one origin.
func (s *session) describeShare(m *manifest, origin Token) *Slot {
	slot := s.header(m)
	slot.Origin = origin
	for _, l := range m.layers() {
		if l.Origin != origin {
			continue
		}
		slot.InEffect = l.InEffect
		for _, c := range l.reported(m.onlyEchoes()) {
			slot.Entries = append(slot.Entries, l.entry(c))
		}
	}
	return slot
}

func (s *session) header(m *manifest) *Slot {
	slot := &Slot{Token: m.Token, Origin: m.Origin, InEffect: m.InEffect, Created: m.Created, Note: m.Note, Dir: s.slotOf(m.Token)}
	for _, root := range m.Roots {
		slot.Roots = append(slot.Roots, string(root))
	}
	switch m.phase {
	case taking, placing:
		slot.Err = ErrUnfinished
	case purging:
		slot.Err = ErrPurged
	case done:
	}
	return slot
}

// onlyEchoes reports whether echoes are all that the job has to show for itself.
func (m *manifest) onlyEchoes() bool {
	return !slices.ContainsFunc(m.layers(), func(l *layer) bool { return !l.Echo })
}

// reported returns the steps that a person would want to hear of.
func (l *layer) reported(echoes bool) []*change {
	return slices.DeleteFunc(slices.Clone(l.Steps), func(c *change) bool { return c.incidental() || c.Echo && !echoes })
}

func (l *layer) entry(c *change) Entry {
	e := Entry{From: string(c.From), To: string(c.To), Type: c.Type, Files: c.Files, Bytes: c.Bytes}
	if c.Type == fsys.TypeName(0) && c.Bytes <= digest.HashLimit {
		e.Digest = c.Content
	}
	if c.CopyOf != nil {
		e.From = string(l.Steps[*c.CopyOf].From)
		e.Copied = true
	}
	return e
}

// List describes every slot, oldest first, with what it still holds. A job that
// undid several origins is listed once for each, with that origin's items.
func (t *Trash) List(ctx context.Context) ([]Slot, error) { return t.list(ctx, false) }

// Check is List, and also compares each item with its manifest, which takes a walk of it.
func (t *Trash) Check(ctx context.Context) ([]Slot, error) { return t.list(ctx, true) }

func (t *Trash) list(ctx context.Context, check bool) ([]Slot, error) {
	s := t.begin()
	defer s.end()
	jobs, slots, err := s.loadEvery(ctx)
	if err != nil {
		return nil, err
	}
	h := s.newHistory()
	for _, m := range jobs {
		h.jobs[m.Token] = m
		for _, l := range m.layers() {
			h.add(l)
		}
	}
	var checker *planner
	if check {
		checker = newPlanner(ctx, h, nil, nil)
	}
	for _, m := range jobs {
		slots = append(slots, h.sharesOf(m, checker)...)
	}
	slices.SortStableFunc(slots, func(a, b Slot) int { return a.Created.Compare(b.Created) })
	return slots, ctx.Err()
}

// loadEvery reads every manifest, and describes the slots whose manifest it cannot read.
func (s *session) loadEvery(ctx context.Context) (jobs []*manifest, unreadable []Slot, err error) {
	names, err := s.names()
	if err != nil {
		return nil, nil, err
	}
	for _, name := range names {
		token := Token(name)
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		} else if !wellFormed(token) {
			continue
		}
		s.dirs.Trim()
		if m, err := s.load(s.slotOf(token), token); err != nil {
			unreadable = append(unreadable, s.unreadable(token, err))
		} else {
			jobs = append(jobs, m)
		}
	}
	return jobs, unreadable, nil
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

// sharesOf describes a job for each of its origins, with what its slots hold.
func (h *history) sharesOf(m *manifest, checker *planner) (shares []Slot) {
	byOrigin := map[Token]*Slot{}
	for _, l := range m.layers() {
		slot := byOrigin[l.Origin]
		if slot == nil {
			slot = h.header(m)
			slot.Origin = l.Origin
			slot.InEffect = l.InEffect
			byOrigin[l.Origin] = slot
		}
		for i, c := range l.Steps {
			if !c.incidental() && (!c.Echo || c.To == "" && !c.isPassing()) {
				h.addEntry(slot, l, i, checker)
			}
		}
	}
	for _, c := range m.Changes {
		// An undo that moved something to another mount keeps the original.
		if m.Layers != nil && c.CopyOf != nil {
			original := m.Changes[*c.CopyOf]
			slot := byOrigin[cmp.Or(original.Owner, m.Origin)]
			if _, kept, _ := h.exists(h.abs(original.Item)); kept && slot != nil {
				slot.Entries = append(slot.Entries, Entry{From: string(original.From), Type: original.Type, Files: original.Files, Bytes: original.Bytes, Item: h.abs(original.Item)})
			}
		}
	}
	for _, origin := range m.origins() {
		slot := byOrigin[origin]
		purged := len(byOrigin) > 1 && h.jobs[origin] == nil && !slices.ContainsFunc(slot.Entries, func(e Entry) bool { return e.Item != "" })
		if !purged {
			shares = append(shares, *slot)
		}
	}
	return shares
}

func (c *change) isPassing() bool { return strings.Contains(string(c.Item), "/"+passingItem) }

func (h *history) addEntry(slot *Slot, l *layer, i int, checker *planner) {
	c := l.Steps[i]
	e := l.entry(c)
	defer func() { slot.Entries = append(slot.Entries, e) }()
	if len(c.Stored) > 0 && c.To == "" && l.job.Observed != nil {
		e.InStore = true
		e.Item = h.storedAt(l, c.Stored[0].Version)
	}
	if c.To != "" || c.isPassing() {
		return
	}
	h.dirs.Trim()
	item := h.abs(c.Item)
	expected := !h.reversed[l.id()][i] && l.job.phase == done
	if _, kept, _ := h.exists(item); kept {
		e.Item = item
		e.Altered = expected && checker != nil && checker.isAltered(l, c)
	} else if expected {
		e.Missing = true
		if _, err := h.dirs.Open(paths.Parent(item)); err != nil {
			slot.Err = fmt.Errorf("%s is %w", paths.Parent(item), ErrUnreachable)
		}
	}
}

// storedAt returns where an observed version is kept, or "" if it is not.
func (h *history) storedAt(l *layer, v *savedVersion) string {
	if !v.Mode.IsRegular() {
		return h.slotOf(l.job.Token)
	}
	path := h.contentPath(v)
	if _, err := os.Lstat(path); err != nil {
		return ""
	}
	return path
}

// isAltered reports whether an item is known to differ from what its step left.
func (p *planner) isAltered(l *layer, c *change) bool {
	n, _ := p.item(l, c)
	if n == nil {
		return false
	}
	_, intact, err := p.checkItem(l, c, n)
	return err == nil && !intact
}
