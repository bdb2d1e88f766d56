package trash

// Rewinding several origins to the start
//
// It is usually enough to reverse the steps that stand, newest first. That fails
// once a request has been undone out of order. Say that three requests took a
// file from v0 to v3, and the first was then undone by force, which brought v0
// back. Reversing only the other two would end at v1.
//
// So an origin whose undo reached across overlapping work of another is
// tangled, and all its layers are reversed, its undos too. Here that means: v3
// comes back, then v2, v1 and v0. A step that reverses one which no longer stood
// is an echo. Echoes are redone with their job, but are no part of what a request
// has in effect, and are not reported.

import (
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

func (h *history) rewind(ctx context.Context, targets []Target, force bool) (*Undo, error) {
	byLayer := map[*layer]selection{}
	wanted := map[Token]bool{}
	for _, target := range targets {
		wanted[target.Origin] = true
		for _, sel := range h.standing(target.Origin) {
			byLayer[sel.layer] = sel
		}
	}
	for _, l := range h.tangledLayers() {
		if wanted[l.Origin] {
			byLayer[l] = withEchoes(l, byLayer[l])
		}
	}
	chosen := make([]selection, 0, len(byLayer))
	for _, sel := range byLayer {
		chosen = append(chosen, sel)
	}
	undo, err := h.plan(ctx, chosen, force)
	if _, blocked := errors.AsType[*ConflictError](err); blocked && !anyInEffect(chosen) {
		return &Undo{Repeated: true}, nil
	} else if err != nil {
		return nil, err
	}
	if !undo.Repeated {
		undo.m.Rewind = !undo.InEffect
	}
	return undo, nil
}

// withEchoes widens a selection, which may be empty, to all of l's steps.
func withEchoes(l *layer, standing selection) selection {
	sel := selection{layer: l, inEffect: standing.inEffect, echoes: map[int]bool{}}
	for i := range l.Steps {
		sel.steps = append(sel.steps, i)
		sel.echoes[i] = true
	}
	for _, i := range standing.steps {
		delete(sel.echoes, i)
	}
	return sel
}

// tangledLayers returns the layers of tangled origins, without those that cancel out.
func (h *history) tangledLayers() []*layer {
	if !slices.ContainsFunc(h.layers, (*layer).isUndo) {
		return nil
	}
	live := &liveLayers{byID: map[layerID]*layer{}, at: map[string][]*layer{}, under: map[string][]*layer{}}
	tangled := map[Token]bool{}
	for _, l := range h.layers {
		if l.job.Rewind { // it left the origin as if that had never run
			for _, earlier := range h.families[l.Origin] {
				delete(live.byID, earlier.id())
			}
			delete(tangled, l.Origin)
			continue
		}
		if l.Echo || slices.ContainsFunc(l.Steps, func(c *change) bool { return c.Echo }) || live.crossedBy(l, h) {
			tangled[l.Origin] = true
		}
		if undone := live.cancelledBy(l, h.families[l.Origin]); undone != nil && !tangled[l.Origin] {
			delete(live.byID, undone.id())
		} else {
			live.add(l)
		}
	}
	return slices.DeleteFunc(slices.Clone(h.layers), func(l *layer) bool { return !tangled[l.Origin] || !live.has(l) })
}

// liveLayers indexes, by path, the layers that have not been cancelled by an exact undo.
type liveLayers struct {
	byID      map[layerID]*layer
	at, under map[string][]*layer // oldest first
}

func (live *liveLayers) has(l *layer) bool { return live.byID[l.id()] != nil }

func (live *liveLayers) add(l *layer) {
	live.byID[l.id()] = l
	for _, path := range l.touched() {
		live.at[path] = append(live.at[path], l)
		for dir := range paths.Ancestors(path) {
			below := live.under[dir]
			if len(below) > 0 && below[len(below)-1] == l {
				break
			}
			live.under[dir] = append(below, l)
		}
	}
}

// crossedBy reports whether another origin changed any of undo's paths between
// the layer that undo reverses and undo itself.
func (live *liveLayers) crossedBy(undo *layer, h *history) bool {
	if !undo.isUndo() {
		return false
	}
	reversed := h.jobs[undo.Reverses[0].Job]
	if reversed == nil {
		return false
	}
	since := reversed.layers()[undo.Reverses[0].Layer].place
	between := func(layers []*layer) bool {
		for _, l := range slices.Backward(layers) {
			if l.place <= since {
				break
			}
			if l.Origin != undo.Origin && live.has(l) {
				return true
			}
		}
		return false
	}
	for _, path := range undo.touched() {
		if between(live.at[path]) || between(live.under[path]) {
			return true
		}
		for dir := range paths.Ancestors(path) {
			if between(live.at[dir]) {
				return true
			}
		}
	}
	return false
}

// cancelledBy returns the live layer that undo takes back exactly, or nil.
func (live *liveLayers) cancelledBy(undo *layer, family []*layer) *layer {
	if len(undo.Reverses) != 1 || undo.Partial || undo.Forced {
		return nil
	}
	undone := live.byID[undo.Reverses[0].layerID]
	// An undo of a live layer has moved that layer's items, so it must stay with it.
	if undone == nil || undone.isUndo() && live.byID[undone.Reverses[0].layerID] != nil {
		return nil
	}
	// So must one that came after a partial undo of the same layer.
	for _, other := range family {
		if other.place > undone.place && live.has(other) {
			return nil
		}
	}
	return undone
}
