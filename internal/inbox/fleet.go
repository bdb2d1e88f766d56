package inbox

import (
	"context"
	"time"
)

// A Fleet is a Reviewer that gathers the requests of many machines.
type Fleet interface {
	Reviewer
	Machines(context.Context) ([]Machine, error)
}

// A Machine is one member of a Fleet.
type Machine struct {
	Name, Org string
	HeardAt   *time.Time // nil if it has never called
	Away      bool
	// WentBackAt is when its audit log was last found to have been restored or replaced, if ever.
	WentBackAt *time.Time
	Queued     int // decisions that it has yet to carry out
}
