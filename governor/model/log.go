package model

import "time"

// A LogEntry is one record of the audit log. Its strings are raw: escape them
// before they reach a terminal.
type LogEntry struct {
	Seq  uint64    `json:"seq"`
	Time time.Time `json:"time"`
	// Event is a Status that a request entered, or one of requested, observed,
	// approved, refused, partly_undone, redone, undo_failed, save_failed, repaired,
	// purged and root_moved.
	Event       string   `json:"event"`
	Actor       string   `json:"actor"` // a person, a rule, an agent, or gate, clock or recovery
	Scope       Scope    `json:"scope"`
	ID          ID       `json:"id,omitempty"`
	Fingerprint string   `json:"fingerprint,omitempty"`
	UndoToken   Token    `json:"undo_token,omitempty"`
	Detail      string   `json:"detail,omitempty"`
	Paths       []string `json:"paths,omitempty"`   // of a refusal or a partial undo
	Summary     string   `json:"summary,omitempty"` // of the request; with LogOptions.Path, of what it does there

	// On a hub, Machine names whose record it is, and MachineSeq is its Seq there.
	// The hub's own have no MachineSeq: queued, unqueued, not_carried_out, log_went_back and machine_left.
	Machine    string `json:"machine,omitempty"`
	MachineSeq uint64 `json:"machine_seq,omitempty"`
}

// LogOptions adjust Log.
type LogOptions struct {
	// Path selects the history of one absolute path, with what lies above or below
	// it, and under the names that it had before.
	Path string
	// Agent and Run select by scope.
	Agent, Run string
	// Limit keeps only the latest so many.
	Limit int
}

// MaxEvents is the most records that one call of Events returns.
const MaxEvents = 1000

// EventsOptions adjust Events.
type EventsOptions struct {
	// After is the Seq of the last record that the caller has. Zero starts at the first.
	After uint64
	// Wait is how long to wait for a record, if there is none yet.
	Wait time.Duration
	// Limit keeps only the first so many. It cannot raise MaxEvents.
	Limit int
}

// Private reports whether the record is about a change that no agent was seen
// to make, such as a person's own edit. Those never leave the machine.
func (e LogEntry) Private() bool { return e.Scope.Org == "" && e.ID != "" && e.Event != "refused" }
