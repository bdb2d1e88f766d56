package model

import "time"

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
