package trash

import (
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A layer is what one job did for one origin, in one go: each From is a path
// before the layer, and each To a path after it. A request is one layer, made of
// the changes that the journal carried out. An undo has one for each that it reverses.
type layer struct {
	Origin Token `json:"origin"`
	// Reverses lists the steps of earlier layers that this one takes back.
	Reverses []reversal `json:"reverses,omitempty"`
	// InEffect says whether any of the origin's changes stands after the job.
	InEffect bool `json:"in_effect"`
	// Partial says that it was limited to some paths, or left steps in effect.
	Partial bool `json:"partial,omitempty"`
	// Forced says that it sent later work to the trash.
	Forced bool `json:"forced,omitempty"`
	// Echo says that all of its steps are echoes; see rewind.go.
	Echo bool `json:"echo,omitempty"`
	// Absent lists paths from which it would have removed something that was gone already.
	Absent []paths.Text `json:"absent,omitempty"`
	Steps  []*change    `json:"steps"`

	job   *manifest
	index int // among the job's layers
	place int // in a history
}

// A layerID names a layer for good.
type layerID struct {
	Job   Token `json:"job"`
	Layer int   `json:"layer,omitempty"`
}

// A reversal names some steps of one layer.
type reversal struct {
	layerID
	Steps []int `json:"steps"`
}

// wholeLayer stands in a reversal for a layer as such. A request whose
// operations cancel out has no steps, and yet is in effect until it is undone.
const wholeLayer = -1

func (l *layer) id() layerID { return layerID{l.job.Token, l.index} }

func (l *layer) isUndo() bool { return len(l.Reverses) > 0 }

// layers returns the job's layers in the order in which they happened.
func (m *manifest) layers() []*layer {
	if m.Layers != nil {
		if m.Layers[0].job != m {
			for i, l := range m.Layers {
				l.job = m
				l.index = i
			}
		}
		return m.Layers
	}
	if m.only == nil {
		m.only = &layer{Origin: m.Origin, InEffect: m.InEffect, Partial: m.Partial, Steps: m.Changes, job: m}
		if m.Observed != nil {
			m.only.Steps = m.observedSteps()
		}
		for token, steps := range m.Reverses {
			m.only.Reverses = append(m.only.Reverses, reversal{layerID{Job: token}, steps})
		}
	}
	return []*layer{m.only}
}

// origins returns the origins that the job has layers for.
func (m *manifest) origins() []Token {
	if m.Layers == nil {
		return []Token{m.Origin}
	}
	var origins []Token
	seen := map[Token]bool{}
	for _, l := range m.Layers {
		if !seen[l.Origin] {
			seen[l.Origin] = true
			origins = append(origins, l.Origin)
		}
	}
	return origins
}

// isMove reports whether the step takes an entry from one path to another.
func (c *change) isMove() bool { return c.From != "" && c.To != "" && c.Chmod == nil }

// isStandIn reports whether a step of l puts in place a directory that only
// holds the place of another; see standins.go. Older manifests have no mark for that.
func (l *layer) isStandIn(c *change) bool {
	return c.To != "" && (c.StandIn || c.Parent && c.source() == "" && l.isUndo())
}

// touched returns the paths at which the layer's steps changed something, or would have.
func (l *layer) touched() []string {
	var all []string
	for _, path := range l.Absent {
		all = append(all, string(path))
	}
	for _, c := range l.Steps {
		all = append(all, string(c.From), string(c.To))
	}
	return slices.DeleteFunc(all, func(path string) bool { return path == "" })
}
