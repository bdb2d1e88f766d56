package trash

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

var errTokenUsed = errors.New("the token has been used before")

// prepare does all that can fail without moving anything: it makes the slots,
// stages new content and writes the manifest, in a slot still marked as scrap.
func (s *session) prepare(ctx context.Context, job Job, m *manifest) error {
	m.Format = formatVersion
	m.Token = job.Token
	m.Note = job.Note
	m.Created = time.Now().UTC()
	p := &preparation{session: s, m: m, ctx: ctx, meter: job.Progress, notKept: job.NotKept, layout: s.layoutOf(m.Changes)}
	defer p.batch.Close()
	defer p.storeDirs.Close()
	steps := []func() error{
		p.openScrap, p.noteDirTimes, p.noteParents, p.assignItems, p.linkSteps,
		p.makeSlots, p.stageAll, p.pairExchanges, p.noteStandIns, p.writeManifest,
	}
	for _, step := range steps {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

type preparation struct {
	*session
	m      *manifest
	ctx    context.Context
	meter  fsys.Meter
	layout layout

	notKept func(path string, cause error)

	batch      fsys.Batch // what has been staged
	storeDirs  fsys.Dirs  // of the content store
	takenBelow map[string]map[string]bool

	scrapSlot string
	slots     map[fsys.Volume]paths.Text
	volumes   map[string]fsys.Volume // by directory
}

func (p *preparation) openScrap() error {
	home, err := p.ensureDir(p.home)
	if err != nil {
		return err
	}
	if used, err := home.Has(string(p.m.Token)); used {
		return errTokenUsed
	} else if err != nil {
		return err
	}
	st, err := home.Stat("")
	if err != nil {
		return err
	}
	p.slots = map[fsys.Volume]paths.Text{}
	p.volumes = map[string]fsys.Volume{}
	if !p.m.Local {
		p.slots[st.Volume] = paths.Text(p.m.Token)
	}
	p.scrapSlot = p.slotOf(p.m.Token) + scrapSuffix
	return home.Mkdir(string(p.m.Token)+scrapSuffix, 0o700)
}

// assignItems gives each change its name in the slot on its own mount.
func (p *preparation) assignItems() error {
	planned := len(p.m.Changes)
	// What is lodged in an item has no destination until that item has a name.
	for _, lodged := range []bool{false, true} {
		for i, c := range p.m.Changes[:planned] {
			if c.Lodged != lodged {
				continue
			}
			if lodged {
				p.m.rewrite(i).To = p.m.Changes[c.lodging.change].Item + "/" + paths.Text(c.lodging.rel)
			}
			if err := p.assignItem(i); err != nil {
				return err
			}
		}
	}
	for i := planned; i < len(p.m.Changes); i++ {
		if err := p.assignItem(i); err != nil {
			return err
		}
	}
	return nil
}

// assignItem names one item. A move between mounts becomes a copy there and a delete here.
func (p *preparation) assignItem(i int) error {
	c := p.m.Changes[i]
	p.dirs.Trim()
	if source := p.abs(c.source()); source != "" && c.To != "" {
		crosses, err := p.crosses(source, p.abs(c.To))
		if err != nil {
			return err
		}
		if crosses {
			if p.takenBelow == nil {
				p.takenBelow = p.layout.takenBelow()
			}
			if err := p.split(i, p.takenBelow[source]); err != nil {
				return err
			}
			c = p.m.Changes[i]
		}
	}
	path := p.abs(cmp.Or(c.To, c.From, c.Restores, paths.Text(c.near)))
	slot := paths.Text(p.m.Token)
	if !paths.Within(p.home, path) {
		var err error
		if slot, err = p.slotFor(path); err != nil {
			return err
		}
	}
	c.Item = slot + "/" + paths.Text(itemName(i, cmp.Or(c.near, path)))
	return nil
}

func (p *preparation) crosses(from, to string) (bool, error) {
	a, err := p.volumeAbove(from)
	if err != nil {
		return false, err
	}
	b, err := p.volumeAbove(to)
	return a != b || p.m.Local && paths.Within(p.home, from), err
}

func (p *preparation) split(i int, skip map[string]bool) (err error) {
	c := p.m.rewrite(i)
	source := p.abs(c.source())
	if c.Restores != "" { // the item is out of a rename's reach, and can stay where it is
		c.Restores = ""
		c.stage = stageCopy(source, skip)
		return nil
	}
	if c.fileVersion, err = p.inspect(p.ctx, source, skip); err != nil {
		return err
	}
	p.m.Changes = append(p.m.Changes, &change{To: c.To, CopyOf: &i, Lodged: c.Lodged, stage: stageCopy(source, skip)})
	c.To = ""
	c.Lodged = false
	c.copied = true
	return nil
}

// itemName is unique in its slot, legal on any disk, and recognisable to a person.
func itemName(i int, path string) string {
	_, name := paths.Split(path)
	plain := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name[:min(len(name), 64)])
	return strconv.Itoa(i) + "-" + strings.TrimRight(plain, ".")
}

// pairExchanges lets one file take another's place in one step, where the disk
// can, so that the path is never missing.
func (p *preparation) pairExchanges() error {
	replaced := map[paths.Text]int{}
	for i, c := range p.m.Changes {
		if c.From != "" && c.To == "" && !c.Saved && !c.copied && !c.isDir() {
			replaced[c.From] = i
		}
	}
	able := map[string]bool{}
	for i, c := range p.m.Changes {
		old, ok := replaced[c.To]
		// Recovery could not tell whether two names of one file had been exchanged.
		if !ok || c.isDir() || c.Inode == p.m.Changes[old].Inode || depthAmong(p.layout.taken, string(c.To))+depthAmong(p.layout.put, string(c.To)) > 0 {
			continue
		}
		slot := paths.Parent(p.staging(c.Item))
		if _, asked := able[slot]; !asked {
			var err error
			if able[slot], err = p.canExchange(slot); err != nil {
				return err
			}
		}
		if able[slot] {
			p.m.rewrite(i).Replaces = new(old)
		}
	}
	return nil
}

func (p *preparation) canExchange(slot string) (bool, error) {
	d, err := p.dirs.Open(slot)
	if err != nil {
		return false, err
	}
	return d.CanExchange()
}

func (p *preparation) writeManifest() error {
	// An item that is both taken and put is absent from the slot before the one
	// and after the other. Only then does recovery need to be told the phase.
	p.m.phase = placing
	for _, c := range p.m.Changes {
		if c.source() != "" && c.To != "" {
			p.m.phase = taking
		}
	}
	for _, slot := range p.m.Slots {
		if err := p.syncDir(string(slot)); err != nil {
			return err
		}
	}
	d, err := p.dirs.Open(p.scrapSlot)
	if err != nil {
		return err
	}
	if err := d.WriteStream(string(p.m.phase), func(w io.Writer) error { return p.encode(w, p.m) }); err != nil {
		return fmt.Errorf("cannot write the manifest: %w", err)
	}
	return d.Sync()
}

// publish gives the prepared slot its token's name. From here on the slot may
// hold the user's files.
func (s *session) publish(m *manifest) error {
	return s.renameSlot(string(m.Token)+scrapSuffix, string(m.Token))
}

func (s *session) renameSlot(from, to string) error {
	home, err := s.dirs.Open(s.home)
	if err != nil {
		return err
	}
	if err := fsys.Rename(home, from, home, to); err != nil {
		return err
	}
	return home.Sync()
}

func (s *session) syncDir(path string) error {
	d, err := s.dirs.Open(path)
	if err != nil {
		return err
	}
	return d.Sync()
}
