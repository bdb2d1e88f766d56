package web

import (
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/media"
	"github.com/filegov/filegov/internal/text/view"
)

// A page shows about opsPerPage operations at most, however large the plan.
const (
	maxUngrouped  = 20
	groupsPerPage = 100
	opsPerPage    = 2000
)

// A group is a governor.Group that knows where its operations are in the plan.
type group struct {
	governor.Group
	indexes []int
}

func groupsOf(ops []governor.Effect) (groups []group) {
	plain := governor.GroupEffects(ops)
	for i, indexes := range view.IndexesIn(ops, plain) {
		groups = append(groups, group{plain[i], indexes})
	}
	return groups
}

// effectsView is the part of a plan that one page shows.
type effectsView struct {
	Ops    []opView // of a small plan or a search, in the plan's order
	Groups []groupView
	Pager  pager
	// Whole is the address of the overview, when only a group or a search is shown.
	Whole string
	// OtherOps and OtherGroups carry what was left out on other pages.
	OtherOps, OtherGroups string
}

type groupView struct {
	governor.Group
	Index       int
	Name, Where string
	Displaced   string
	Shown       []opView
	All         string // the address of all its operations, if Shown is only the first
	Open        bool
	Choice      bool // it can be left out
	LeftOut     bool
}

type opView struct {
	governor.Description
	Op           governor.OpKind
	Index, Group int
	Dir          bool
	Resizes      bool // its size before and after are both known
	Remark       view.Remark
	Pictures     []string // the addresses of its thumbnails
	Choice       bool     // it can be left out
	LeftOut      bool
	Stale        bool
}

// A plan lays out the effects of a review.
type plan struct {
	governor.Review
	self     string // the request's address
	pictures bool   // thumbnails can be had
	groups   []group
	groupOf  []int // by operation
	stale    indexSet
	remarks  view.Remarks
	// left loses each tick that gets a checkbox on this page.
	left leftOut
}

func newPlan(review governor.Review, self string) *plan {
	p := &plan{Review: review, self: self, groups: groupsOf(review.Ops), stale: indexSet{}, remarks: view.RemarksOf(review)}
	p.groupOf = make([]int, len(review.Ops))
	for i, g := range p.groups {
		for _, index := range g.indexes {
			p.groupOf[index] = i
		}
	}
	for _, place := range review.StaleOps {
		p.stale[place-1] = true
	}
	return p
}

// page lays out a page of the operations that match find, or else of the group
// that only counts from 1, or else of the overview.
func (p *plan) page(find string, only, number int) effectsView {
	var out effectsView
	switch {
	case find != "":
		found := p.matching(view.NewSearch(find))
		out.Pager = paginate("operation", len(found), opsPerPage, number, withFind(p.self, find)+"page=", "")
		out.Ops = p.ops(found[out.Pager.From:out.Pager.To])
		out.Whole = p.self + "?page=1"
	case len(p.Ops) <= maxUngrouped:
		out.Ops = p.ops(p.matching(""))
	case only >= 1 && only <= len(p.groups):
		out.Pager = paginate("operation", len(p.groups[only-1].Ops), opsPerPage, number, p.self+fmt.Sprintf("?group=%d&page=", only), "")
		out.Groups = []groupView{p.group(only-1, out.Pager.From, out.Pager.To)}
		out.Groups[0].Open = true
		out.Whole = p.self + fmt.Sprintf("?page=%d", (only-1)/groupsPerPage+1)
	default:
		out.Pager = paginate("group", len(p.groups), groupsPerPage, number, p.self+"?page=", "")
		out.Groups = p.overview(out.Pager.From, out.Pager.To)
	}
	out.OtherOps = p.left.ops.String()
	out.OtherGroups = p.left.groups.String()
	return out
}

func (p *plan) matching(search view.Search) (indexes []int) {
	for i, e := range p.Ops {
		if search.Effect(e, p.Roots) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func (p *plan) overview(from, to int) (groups []groupView) {
	share := opsPerPage
	if len(p.Ops) > opsPerPage {
		share /= to - from
	}
	for i := from; i < to; i++ {
		g := p.group(i, 0, min(share, len(p.groups[i].Ops)))
		if len(g.Shown) < len(g.Ops) {
			g.All = p.self + fmt.Sprintf("?group=%d", i+1)
		}
		groups = append(groups, g)
	}
	return groups
}

func (p *plan) group(i, from, to int) groupView {
	g := p.groups[i]
	name := view.FromRoot(p.Roots)(g.Dir)
	if slices.Equal(p.Roots, []string{g.Dir}) {
		name = "."
	}
	hasCheckbox := view.CanLeaveOut(p.Request) && len(g.Ops) > 1
	return groupView{
		Group: g.Group, Index: i, Name: name, Where: view.Preposition(g.Group), Displaced: view.Displaced(g.Group),
		Shown: p.ops(g.indexes[from:to]), Choice: hasCheckbox, LeftOut: hasCheckbox && p.left.groups.take(i),
	}
}

func (p *plan) ops(indexes []int) (ops []opView) {
	for _, i := range indexes {
		e := p.Ops[i]
		op := viewOp(e, p.Request)
		op.Index = i
		op.Group = p.groupOf[i]
		op.Remark = p.remarks[i]
		op.Stale = p.stale[i]
		op.Choice = view.CanLeaveOut(p.Request) && !op.Stale
		op.LeftOut = p.left.ops.take(i)
		if p.pictures && !op.Stale && e.Type == "file" && media.KindOf(e.Path) == media.Image {
			op.Pictures = p.picturesOf(i)
		}
		ops = append(ops, op)
	}
	return ops
}

func (p *plan) picturesOf(i int) (addresses []string) {
	e := p.Ops[i]
	address := fmt.Sprintf("%s/thumbnails/%d", p.self, i+1)
	if e.Op != governor.OpOverwrite || e.Replaces {
		addresses = append(addresses, address)
	}
	if e.Op == governor.OpOverwrite && !p.RunByHost {
		addresses = append(addresses, address+"?new")
	}
	return addresses
}

func viewOp(e governor.Effect, req governor.Request) opView {
	return opView{
		Description: e.Describe(view.FromRoot(req.Roots)), Op: e.Op, Dir: e.Type == "dir",
		Resizes: e.To == "" && e.Replaces && e.Type == "file" && !req.RunByHost,
	}
}

// A sample is the start of a list of effects that is only there to be read.
type sample struct {
	Ops  []opView
	More int
}

func sampleOf(effects []governor.Effect, req governor.Request, limit int) sample {
	req.Ops = effects // remarks go by their places in the list
	return sampleWith(view.RemarksOf(governor.Review{Request: req}), effects, req, limit)
}

func sampleWith(remarks view.Remarks, effects []governor.Effect, req governor.Request, limit int) sample {
	s := sample{More: max(0, len(effects)-limit)}
	for i, e := range effects[:len(effects)-s.More] {
		op := viewOp(e, req)
		op.Remark = remarks[i]
		s.Ops = append(s.Ops, op)
	}
	return s
}
