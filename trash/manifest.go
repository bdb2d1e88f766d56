package trash

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"time"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

const formatVersion = 1

// A phase is how far a job has got. It is the name of the manifest's file, so
// that changing it is one rename and works on a full disk.
type phase string

const (
	taking  phase = "manifest.taking.json"
	placing phase = "manifest.placing.json"
	done    phase = "manifest.json"
	purging phase = "manifest.purging.json"
)

// scrapSuffix marks a slot that holds nothing of the user's: one that is still
// being staged, or one that has been rolled back.
const scrapSuffix = ".scrap"

// A manifest is the journal of one job. It is written once.
type manifest struct {
	Format  int       `json:"format"`
	Token   Token     `json:"token"`
	Origin  Token     `json:"origin"`           // the first job of its family: itself, unless it is an undo
	Undoes  Token     `json:"undoes,omitempty"` // the token that the undo was asked for
	Partial bool      `json:"partial,omitempty"`
	Created time.Time `json:"created_at"`
	// InEffect says whether any of the origin's changes stands after this job.
	InEffect bool            `json:"in_effect"`
	Note     json.RawMessage `json:"note,omitempty"`
	Roots    []paths.Text    `json:"roots"`
	Slots    []paths.Text    `json:"slots,omitempty"` // on other mounts
	// Local says that no item is in the home trash, even on its mount.
	Local bool `json:"local,omitempty"`
	// Reverses lists, by job, the changes that this one takes back.
	Reverses map[Token][]int `json:"reverses,omitempty"`
	Dirs     []dirTime       `json:"dirs,omitempty"`
	Changes  []*change       `json:"changes"` // last, for encode

	phase  phase
	marked int64 // when it entered that phase, by the disk's clock
}

// A change moves one entry through the slot: from From, Restores or nowhere (it
// is staged), by way of Item, to To or nowhere (it stays in the trash).
type change struct {
	From     paths.Text `json:"from,omitempty"`
	Restores paths.Text `json:"restores,omitempty"` // an item of an earlier slot
	Item     paths.Text `json:"item"`
	To       paths.Text `json:"to,omitempty"`
	likeness
	// Parent marks a directory that was made only to hold something.
	Parent bool `json:"parent,omitempty"`
	// Aside marks an entry that only steps aside while its directory is swapped.
	Aside bool `json:"aside,omitempty"`
	// Saved marks an item that is a copy of From, which was left in place.
	Saved bool `json:"saved,omitempty"`
	// CopyOf is the change that trashes what this one copies to another mount.
	CopyOf *int `json:"copy_of,omitempty"`
	// Replaces is the change whose From this one is exchanged with.
	Replaces *int `json:"replaces,omitempty"`

	stage stager // makes the item, if it is staged
	// copied says that the entry was copied, so all of it must arrive unchanged.
	copied bool
}

// A likeness is enough to tell whether an entry is still the one that was moved.
type likeness struct {
	Type    string `json:"type"`
	Files   int    `json:"files"`
	Bytes   int64  `json:"bytes"`
	ModTime int64  `json:"mtime_ns"`
	Inode   uint64 `json:"inode"`
	Content string `json:"digest,omitempty"`
	// Deep says that Content covers every byte. It is so for what a job made
	// itself, which a rollback unlinks if it is unchanged.
	Deep bool `json:"deep,omitempty"`
}

// A dirTime is the mtime that a directory had before the job changed its entries.
type dirTime struct {
	Path    paths.Text `json:"path"`
	Inode   uint64     `json:"inode"`
	ModTime int64      `json:"mtime_ns"`
}

func likenessOf(s fsys.State) likeness {
	return likeness{fsys.TypeName(s.Mode), s.Files, s.Bytes, s.ModTime, s.Inode, s.Content, false}
}

func (l likeness) isDir() bool { return l.Type == fsys.TypeName(fs.ModeDir) }

// resembles is the quick check, from one stat.
func (l likeness) resembles(st fsys.Stat) bool {
	switch {
	case l.Type != fsys.TypeName(st.Mode):
		return false
	case l.isDir(): // some disks number inodes by path
		return l.Inode == st.Inode || l.ModTime == st.Mtime
	}
	return l.Bytes == st.Size && l.ModTime == st.Mtime
}

// equals is the full check.
func (l likeness) equals(now likeness) bool {
	if l.Content != "" && now.Content != "" {
		return l.Type == now.Type && l.Content == now.Content
	}
	return l.Type == now.Type && l.Bytes == now.Bytes && l.ModTime == now.ModTime
}

// source is where the change takes its item from; empty if the item is staged.
func (c *change) source() paths.Text {
	if c.Saved {
		return ""
	}
	return c.From + c.Restores
}

// incidental reports whether the change only serves others.
func (c *change) incidental() bool { return c.Parent || c.Aside }

// The MAC is the last member of the JSON object, and covers every byte before it.
const macOpening = ",\n \"mac\": \""

func (s *session) sign(body []byte) []byte {
	mac := hmac.New(sha256.New, s.key)
	mac.Write(body)
	return fmt.Appendf(nil, "%s%x\"\n}\n", macOpening, mac.Sum(nil))
}

func (s *session) encode(m *manifest) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	header := *m
	header.Changes = nil
	enc.SetIndent("", " ")
	if err := enc.Encode(&header); err != nil {
		return nil, err
	}
	// One change a line: it is quicker than indenting, and grep shows a whole change.
	buf.Truncate(buf.Len() - len("null\n}\n"))
	buf.WriteString("[\n")
	enc.SetIndent("", "")
	for i, c := range m.Changes {
		if i > 0 {
			buf.Truncate(buf.Len() - 1)
			buf.WriteString(",\n")
		}
		buf.WriteString("  ")
		if err := enc.Encode(c); err != nil {
			return nil, err
		}
	}
	buf.WriteString(" ]")
	return append(buf.Bytes(), s.sign(buf.Bytes())...), nil
}

func (s *session) decode(data []byte, token Token) (*manifest, error) {
	end := bytes.LastIndex(data, []byte(macOpening))
	authentic := end >= 0 && hmac.Equal(data[end:], s.sign(data[:end]))
	var m manifest
	err := json.Unmarshal(data, &m)
	switch {
	case m.Format > formatVersion:
		return nil, fmt.Errorf("has format %d, and this filegov reads up to %d", m.Format, formatVersion)
	case err != nil:
		return nil, errors.New("is empty or garbled")
	case !authentic:
		return nil, errors.New("was edited, or written with another key")
	case m.Token != token:
		return nil, fmt.Errorf("belongs to %s", m.Token)
	}
	return &m, nil
}

// load reads the manifest in slot, whatever its phase.
func (s *session) load(slot string, token Token) (*manifest, error) {
	d, err := s.dirs.Open(slot)
	if fsys.IsAbsent(err) {
		return nil, fmt.Errorf("%w: %s is missing", ErrUnreadable, slot)
	} else if err != nil {
		return nil, err
	}
	for _, p := range []phase{done, placing, taking, purging} {
		st, err := d.Stat(string(p))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		data, err := d.ReadFile(string(p))
		if err != nil {
			return nil, err
		}
		m, err := s.decode(data, token)
		if err != nil {
			return nil, fmt.Errorf("%w: %s/%s %w", ErrUnreadable, slot, p, err)
		}
		m.phase, m.marked = p, st.Ctime
		return m, nil
	}
	return nil, fmt.Errorf("%w: %s has no manifest", ErrUnreadable, slot)
}

// mark durably moves the job to another phase.
func (s *session) mark(m *manifest, next phase) error {
	d, err := s.dirs.Open(s.slotOf(m.Token))
	if err != nil {
		return err
	}
	if m.phase != next {
		if err := fsys.Rename(d, string(m.phase), d, string(next)); err != nil {
			return err
		}
		m.phase = next
	}
	return d.Sync()
}
