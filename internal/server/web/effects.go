package web

import (
	"fmt"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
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

func groupsOf(ops []governor.Effect) []group {
	type key struct {
		op       governor.OpKind
		path, to string
		replaces bool // a group puts these first, so twins keep their order only if they agree in it
	}
	places := make(map[key][]int, len(ops))
	for i, e := range ops {
		k := key{e.Op, e.Path, e.To, e.Replaces}
		places[k] = append(places[k], i)
	}
	var groups []group
	for _, g := range governor.GroupEffects(ops) {
		indexes := make([]int, len(g.Ops))
		for i, e := range g.Ops {
			k := key{e.Op, e.Path, e.To, e.Replaces}
			indexes[i], places[k] = places[k][0], places[k][1:]
		}
		groups = append(groups, group{g, indexes})
	}
	return groups
}

// effectsView is the part of a plan that one page shows.
type effectsView struct {
	Ops    []opView // of a small plan, in its own order
	Groups []groupView
	Pager  pager
	// Whole is the address of the overview, when one group is shown alone.
	Whole string
	// OtherOps and OtherGroups carry what was left out on other pages.
	OtherOps, OtherGroups string
}

type groupView struct {
	governor.Group
	Index   int
	Name    string
	Shown   []opView
	All     string // the address of all its operations, if Shown is only the first
	Open    bool
	Choice  bool
	LeftOut bool
}

type opView struct {
	governor.Effect
	Index                 int
	Name, ToName, ViaName string
	Resizes               bool // its size before and after are both known
	Choice                bool // it can be left out
	LeftOut               bool
}

// canLeaveOut reports whether part of req can be approved without the rest.
func canLeaveOut(req governor.Request) bool {
	return req.Status == governor.StatusPending && !req.RunByHost && len(req.Ops) > 1
}

// viewEffects lays out a page of the overview, or of one group if only counts
// it from 1. It takes from left what gets a checkbox. self is the request's address.
func viewEffects(self string, req governor.Request, groups []group, left leftOut, only, page int) effectsView {
	viewOps := func(indexes []int) (ops []opView) {
		for _, i := range indexes {
			e := req.Ops[i]
			ops = append(ops, opView{
				Effect: e, Index: i, Name: shorten(req, e.Path), ToName: shorten(req, e.To), ViaName: shorten(req, e.Via),
				Resizes: e.Op == governor.OpOverwrite && e.Replaces && !req.RunByHost,
				Choice:  canLeaveOut(req), LeftOut: left.ops.take(i),
			})
		}
		return ops
	}
	viewGroup := func(i, from, to int) groupView {
		g := groups[i]
		return groupView{Group: g.Group, Index: i, Name: shorten(req, g.Dir), Shown: viewOps(g.indexes[from:to]), Choice: canLeaveOut(req), LeftOut: left.groups.take(i)}
	}

	var view effectsView
	switch {
	case len(req.Ops) <= maxUngrouped:
		for i := range req.Ops {
			view.Ops = append(view.Ops, viewOps([]int{i})...)
		}
	case only >= 1 && only <= len(groups):
		view.Pager = paginate("operation", len(groups[only-1].Ops), opsPerPage, page, self+fmt.Sprintf("?group=%d&page=", only), "")
		view.Groups = []groupView{viewGroup(only-1, view.Pager.From, view.Pager.To)}
		view.Groups[0].Open, view.Whole = true, self+fmt.Sprintf("?page=%d", (only-1)/groupsPerPage+1)
	default:
		view.Pager = paginate("group", len(groups), groupsPerPage, page, self+"?page=", "")
		share := opsPerPage
		if len(req.Ops) > opsPerPage {
			share /= view.Pager.To - view.Pager.From
		}
		for i := view.Pager.From; i < view.Pager.To; i++ {
			g := viewGroup(i, 0, min(share, len(groups[i].Ops)))
			if len(g.Shown) < len(g.Ops) {
				g.All = self + fmt.Sprintf("?group=%d", i+1)
			}
			view.Groups = append(view.Groups, g)
		}
	}
	view.OtherOps, view.OtherGroups = left.ops.String(), left.groups.String()
	return view
}

// shorten spells a path from the request's root, if it has only one.
func shorten(req governor.Request, path string) string {
	if len(req.Roots) == 1 && path != "" {
		if rel, _ := paths.Rel(req.Roots[0], path); rel != "" {
			return rel
		}
	}
	return path
}
