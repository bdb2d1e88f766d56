package ledger

import (
	"encoding/json"
	"time"

	"github.com/filegov/filegov/governor/internal/uptime"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A Note is what a manifest says of its request, so that the record can be rebuilt.
type Note struct {
	ID          model.ID    `json:"id"`
	Scope       model.Scope `json:"scope"`
	Fingerprint string      `json:"fingerprint"`
	Created     time.Time   `json:"created_at"`
	DecidedBy   string      `json:"decided_by,omitempty"`
	Observed    bool        `json:"observed,omitempty"`
	// Uptime is when the job ran, by a clock that cannot be set.
	Uptime uptime.Reading `json:"uptime,omitzero"`
	// Outcomes are what an undo does to each of its requests, for recovery to record.
	Outcomes map[model.ID]outcome `json:"outcomes,omitempty"`
}

type outcome struct {
	InEffect bool   `json:"in_effect"`
	Event    string `json:"event,omitempty"`
}

func noteFor(shares []Share) Note {
	rec := shares[0].Record
	note := Note{ID: rec.ID, Scope: rec.Scope, Fingerprint: rec.Fingerprint, Created: rec.Created.UTC(), DecidedBy: rec.Decider, Observed: rec.Observed}
	note.Uptime = uptime.Now()
	note.Outcomes = map[model.ID]outcome{}
	for _, s := range shares {
		if len(s.Record.Tokens) > 0 {
			note.Outcomes[s.Record.ID] = outcome{s.InEffect, s.Event.Type}
		}
	}
	return note
}

// NoteOf returns a slot's note, or the zero note if the slot is unreadable or
// was not made by a Governor.
func NoteOf(slot trash.Slot) (n Note) {
	_ = json.Unmarshal(slot.Note, &n)
	return n
}

// InEffect reports whether any of a request's changes stood after the job in slot.
func (n Note) InEffect(id model.ID, slot trash.Slot) bool {
	if o, ok := n.Outcomes[id]; ok {
		return o.InEffect
	}
	return slot.InEffect
}

// EventPartlyUndone is the audit event of an undo that leaves some of a request in effect.
const EventPartlyUndone = "partly_undone"

// IsPartial reports whether the job was an undo of only some of a request's paths.
func (n Note) IsPartial(id model.ID) bool { return n.Outcomes[id].Event == EventPartlyUndone }

// outcomeFor returns what the job in slot did to rec, and the type of its audit record.
func (n Note) outcomeFor(rec pending.Record, slot trash.Slot) (inEffect bool, event string) {
	inEffect = n.InEffect(rec.ID, slot)
	event = n.Outcomes[rec.ID].Event
	if event == "" && inEffect && rec.Status == model.StatusUndone { // format 1 noted no outcomes
		event = "redone"
	}
	return inEffect, event
}
