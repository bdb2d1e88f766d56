package trash

import (
	"context"
	"io/fs"
	"slices"

	"github.com/filegov/filegov/internal/disk/digest"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/tree"
)

// A planner plays the inverses of layers on a virtual tree. The tree holds the
// trash as well as the roots, so restoring an item is one more move.
type planner struct {
	*history
	ctx  context.Context
	disk *disk
	tree *tree.Tree[nodeData]
	// origins are those being undone. Later work is what any other has done.
	origins map[Token]bool
	chosen  map[layerID]bool
	// lost are saved versions that an earlier try found to have no content.
	lost map[*savedVersion]bool

	m      *manifest
	shares map[Token]*Share
	order  []*Share
	found  map[string]bool
	// overridden pairs each conflict with the node that it sent to the trash.
	overridden []override
	clashes    []Conflict // that Force cannot settle
	roots      map[paths.Text]bool
	items      itemIndex
	later      *laterWork
	timed      map[*node]bool // directories whose mtime may go back
	// played counts the layers of each job that have been reversed, and incomplete says if one was only in part.
	played     map[*manifest]int
	incomplete map[*manifest]bool
	chmodded   []*node
}

type override struct {
	Conflict
	share *Share
	node  *node // nil if nothing goes to the trash for it
}

// A node is an entry of the virtual tree.
type node = tree.Node[nodeData]

type nodeData struct {
	// saved is set for an entry that is to be made from the content store.
	saved *savedVersion
	// keeper is the job that has that version as an item.
	keeper *manifest
	// made describes a directory that is to be made as a stand-in.
	made    *dirModel
	standIn bool
	listed  bool // all its entries on the disk have nodes
	// step is the last one that moved the node, and layer holds that step.
	step  *change
	layer *layer
	// mode and modTime are set if they are to change.
	mode    *fs.FileMode
	modTime *int64
	// unlocked marks a read-only directory that is writable while the job runs.
	unlocked bool
	// measured is the entry on the disk, without the paths in measuredWithout.
	measured        *digest.State
	measuredWithout int
}

func newPlanner(ctx context.Context, h *history, chosen []selection, lost map[*savedVersion]bool) *planner {
	p := &planner{
		history: h, ctx: ctx, lost: lost, m: &manifest{}, disk: &disk{dirs: &h.dirs, stats: map[string]fsys.Stat{}},
		origins: map[Token]bool{}, chosen: map[layerID]bool{}, shares: map[Token]*Share{}, found: map[string]bool{}, roots: map[paths.Text]bool{}, items: newItemIndex(),
		timed: map[*node]bool{}, played: map[*manifest]int{}, incomplete: map[*manifest]bool{},
	}
	p.tree = tree.New[nodeData](p.disk)
	for _, sel := range chosen {
		p.origins[sel.Origin] = true
		p.chosen[sel.id()] = true
	}
	return p
}

// plan reverses the chosen steps. The result is Repeated if there is nothing to do.
func (h *history) plan(ctx context.Context, chosen []selection, force bool) (*Undo, error) {
	slices.SortFunc(chosen, func(a, b selection) int { return b.place - a.place })
	// Whether the content of a saved version is needed shows only at the end,
	// since an older one may take its place. If one is missing, start again.
	lost := map[*savedVersion]bool{}
	for {
		p := newPlanner(ctx, h, chosen, lost)
		for _, sel := range chosen {
			if err := p.reverse(sel); err != nil {
				return nil, err
			}
		}
		if !p.noteLostContent() {
			return p.finish(force)
		}
	}
}

// finish turns the played tree into a plan, unless conflicts forbid it.
func (p *planner) finish(force bool) (*Undo, error) {
	for _, share := range p.order {
		for _, path := range share.Lost {
			p.overridden = append(p.overridden, override{Conflict{Path: path, Reason: "is beyond undo: no copy of it is kept", Stays: true}, share, nil})
		}
	}
	var conflicts []Conflict
	for _, o := range p.overridden {
		// What an echo sent to the trash may have come back since.
		if o.node == nil || p.tree.Path(o.node) == "" {
			conflicts = append(conflicts, o.Conflict)
			o.share.Conflicts = append(o.share.Conflicts, o.Conflict)
		}
	}
	if len(p.clashes) > 0 {
		return nil, &ConflictError{Conflicts: p.clashes, Final: true}
	}
	if err := p.difference(); err != nil {
		return nil, err
	}
	idle := len(p.m.Changes)+len(p.m.Modes) == 0 && !slices.ContainsFunc(p.m.Layers, func(l *layer) bool { return !l.Echo })
	switch {
	case len(conflicts) > 0 && (idle || !force):
		return nil, &ConflictError{Conflicts: conflicts, Final: idle}
	case idle:
		return &Undo{Repeated: true, Found: p.found}, nil
	}
	return p.summarize(), nil
}

// summarize adds the new layers to the history, to learn what stands after them.
func (p *planner) summarize() *Undo {
	m := p.m
	m.Token = "next" // until the job has one
	for _, l := range m.layers() {
		p.add(l)
	}
	undo := &Undo{Shares: p.order, Found: p.found, m: m}
	for _, share := range p.order {
		standing := p.standing(share.Origin)
		share.InEffect = anyInEffect(standing)
		share.Stays = p.entriesOf(standing)
		m.InEffect = m.InEffect || share.InEffect
		undo.Snapshot = undo.Snapshot || share.Snapshot
		undo.Suspects = append(undo.Suspects, share.Suspects...)
		for _, c := range share.Conflicts {
			if c.Stays {
				undo.Gone = append(undo.Gone, c.Path)
			}
		}
	}
	echoes := m.onlyEchoes()
	for _, l := range m.Layers {
		share := p.shares[l.Origin]
		share.Recorded = true
		l.InEffect = share.InEffect
		if l.Echo && !echoes {
			continue
		}
		share.Redoes = p.redoes(l)
		if share.Entries == nil {
			share.Entries = []Entry{}
		}
		for _, c := range l.reported(echoes) {
			share.Entries = append(share.Entries, l.entry(c))
		}
	}
	m.Origin = m.Layers[0].Origin
	m.Token = ""
	undo.Slot = *p.describe(m)
	undo.Dir = ""
	return undo
}

func (p *planner) shareOf(origin Token) *Share {
	if p.shares[origin] == nil {
		p.shares[origin] = &Share{Origin: origin}
		p.order = append(p.order, p.shares[origin])
	}
	return p.shares[origin]
}

// checkRoots makes sure that the roots in which sel's steps lie are still there.
// Otherwise every entry in them would pass for gone.
func (p *planner) checkRoots(sel selection) error {
	first := p.jobs[sel.Origin]
	if first == nil {
		first = sel.job
	}
	p.m.Local = p.m.Local || first.Local
	for _, root := range first.Roots {
		if p.roots[root] {
			continue
		}
		p.dirs.Trim()
		_, err := p.dirs.Open(string(root))
		if err == nil {
			p.roots[root] = true
			p.m.Roots = append(p.m.Roots, root)
			continue
		}
		if !fsys.IsAbsent(err) {
			return err
		}
		needed := sel.only
		if len(needed) == 0 {
			needed = sel.touched()
		}
		if slices.ContainsFunc(needed, func(path string) bool { return paths.Within(string(root), path) }) {
			return &RootError{Root: string(root)}
		}
	}
	return nil
}
