package trash

import (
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
	Created time.Time `json:"created_at"`
	// InEffect says whether any of the origin's changes stands after this job.
	InEffect bool `json:"in_effect"`
	// Rewind marks an undo that took its origins all the way back.
	Rewind bool            `json:"rewind,omitempty"`
	Note   json.RawMessage `json:"note,omitempty"`
	Roots  []paths.Text    `json:"roots"`
	Slots  []paths.Text    `json:"slots,omitempty"` // on other mounts
	// Local says that no item is in the home trash, even on its mount.
	Local bool `json:"local,omitempty"`
	// Partial and Reverses are as in a layer, for an older undo that has no Layers.
	Partial  bool            `json:"partial,omitempty"`
	Reverses map[Token][]int `json:"reverses,omitempty"`
	Dirs     []dirTime       `json:"dirs,omitempty"`
	Parents  []parentDir     `json:"parents,omitempty"`
	Modes    []modeChange    `json:"modes,omitempty"`

	// The long lists come last, for encode.

	// Observed is what another program did, in a job that did nothing itself.
	Observed []observation `json:"observed,omitempty"`
	// Layers says what an undo means, of which Changes is the net effect.
	Layers []*layer `json:"layers,omitempty"`
	// Changes is what the journal carries out.
	Changes []*change `json:"changes"`

	phase   phase
	marked  int64                 // when it entered that phase, by the disk's clock
	only    *layer                // see layers
	parents map[string]*parentDir // see parentAt

	// An undo that is yet to run also has these.
	resetTimes []dirTime              // to set once all has moved
	standIns   map[Token][]paths.Text // by the origin that has the real directory
}

// A change moves one entry through the slot: from From, Restores or nowhere (it
// is staged), by way of Item, to To or nowhere (it stays in the trash). A step
// of a layer has the same form, but has an Item only if it has no To.
type change struct {
	From     paths.Text `json:"from,omitempty"`
	Restores paths.Text `json:"restores,omitempty"` // an item of an earlier slot, or a path in one
	Item     paths.Text `json:"item,omitempty"`
	To       paths.Text `json:"to,omitempty"`
	fileVersion
	// CopyOf is the change that trashes what this one copies to another mount.
	CopyOf *int `json:"copy_of,omitempty"`
	// Parent marks a directory that was made only to hold something.
	Parent bool `json:"parent,omitempty"`
	// Aside marks an entry that only steps aside while its directory is swapped.
	Aside bool `json:"aside,omitempty"`
	// Saved marks an item that is a copy of From, which was left in place.
	Saved bool `json:"saved,omitempty"`

	// These are set only for a change that the journal carries out.

	// Lodged says that To lies within another item of this job.
	Lodged bool `json:"lodged,omitempty"`
	// copied says that the entry was copied, so all of it must arrive unchanged.
	copied bool
	// Replaces is the change whose From this one is exchanged with.
	Replaces *int `json:"replaces,omitempty"`
	// Owner is the origin that an undo keeps the item for.
	Owner Token `json:"owner,omitempty"`
	// lodging says where a change that is Lodged goes, until items have names.
	lodging *lodging

	stage stager // makes the item, if it is staged
	// near is the last path of an entry that neither comes from a root nor goes to one.
	near string

	// These are set only for a step of a layer.

	StandIn bool `json:"stand_in,omitempty"` // see standins.go
	Echo    bool `json:"echo,omitempty"`     // see rewind.go
	// Part marks an entry that returns from inside a tree.
	Part bool `json:"part,omitempty"`
	// replacesAny says that whatever is at To gives way without Force.
	replacesAny bool
	// Chmod is set if all that the step does is change the mode at To.
	Chmod *modeChange `json:"chmod,omitempty"`
	// Stored describes an item whose content is in the content store.
	Stored []storedEntry `json:"stored,omitempty"`

	// These link steps and changes until items have names; see linkSteps.
	keptBy       int // one more than the index of the change that keeps its item
	restoresStep *change
}

// A lodging is a place within the item of another change.
type lodging struct {
	change int
	rel    string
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
		m.phase = p
		m.marked = st.Ctime
		return m, nil
	}
	return nil, fmt.Errorf("%w: %s has no manifest", ErrUnreadable, slot)
}

// loadAll reads the manifests of finished jobs.
func (s *session) loadAll(tokens []Token) ([]*manifest, error) {
	var all []*manifest
	for _, token := range tokens {
		if !wellFormed(token) {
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
