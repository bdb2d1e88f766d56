package observe

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
)

const (
	// abandonedAfter is when any event closes a call. Its host may have been killed.
	abandonedAfter = time.Hour
	// forgottenAfter is how long a late after-event, or a background command, is reckoned with.
	forgottenAfter = 12 * time.Hour
	// maxRemembered bounds each list that nothing else would empty.
	maxRemembered = 64
)

// A notebook is what one event in a root must tell the next.
type notebook struct {
	Calls []*call `cbor:"1,keyasint,omitempty"` // oldest first
	// Background has the runs that left a command running.
	Background []reminder `cbor:"2,keyasint,omitempty"`
	// Untold has the records with the warning "unasked" that a run has yet to hear of.
	Untold []reminder `cbor:"3,keyasint,omitempty"`
	// Head is where git's HEAD stood at the last checkpoint.
	Head ledger.Head `cbor:"4,keyasint,omitempty"`
	// Job is set while filegov itself changes the root.
	Job *job `cbor:"5,keyasint,omitempty"`
	// Runs has the runs that have worked in the root lately.
	Runs []reminder `cbor:"6,keyasint,omitempty"`
	// Taken has the paths from which each run has removed what it had not made.
	Taken []reminder `cbor:"7,keyasint,omitempty"`
}

// A reminder is something to keep in mind for a run, for a while.
type reminder struct {
	Scope   scope    `cbor:"1,keyasint,omitempty"`
	Since   int64    `cbor:"2,keyasint,omitempty"`
	Request model.ID `cbor:"3,keyasint,omitempty"`
	// Head is where git's HEAD stood before the run's first call.
	Head  ledger.Head `cbor:"4,keyasint,omitempty"`
	Paths []string    `cbor:"5,keyasint,omitempty"`
}

type scope = model.Scope

// A call is a tool call that has begun, and whose own after-event has not come.
type call struct {
	ID      string `cbor:"1,keyasint,omitempty"`
	Scope   scope  `cbor:"2,keyasint,omitempty"`
	Command string `cbor:"3,keyasint,omitempty"`
	Started int64  `cbor:"4,keyasint,omitempty"`
	// It may write Anywhere, or else only at Paths.
	Anywhere bool     `cbor:"5,keyasint,omitempty"`
	Paths    []string `cbor:"6,keyasint,omitempty"`
	Consent  Consent  `cbor:"7,keyasint,omitempty"`

	// Closed says that another event has taken it to be over.
	Closed bool `cbor:"8,keyasint,omitempty"`
	// Strays are the records with no run that were made since. They are its own
	// if its after-event comes after all.
	Strays []stray `cbor:"9,keyasint,omitempty"`
	// Overlapped says that a call of another run was open at the same time.
	Overlapped bool `cbor:"10,keyasint,omitempty"`
	// Enclosure marks the call that stands for a whole sandbox. No event closes
	// it while its process lives.
	Enclosure bool `cbor:"11,keyasint,omitempty"`
}

// Consent is what a call was allowed or granted to do.
type Consent struct {
	// By is the rule or the person.
	By string `cbor:"1,keyasint,omitempty"`
	// Grant is the running request that is to become the call's record.
	Grant model.ID `cbor:"2,keyasint,omitempty"`
	// Removes are the paths that it may delete, move away or replace.
	Removes []string `cbor:"3,keyasint,omitempty"`
	// Snapshot has the paths that a snapshot holds, and a record must leave out.
	Snapshot []string `cbor:"4,keyasint,omitempty"`
	// CommandRule names the rule that allows its commands whatever they do, if one does.
	CommandRule string `cbor:"5,keyasint,omitempty"`
	// IfRun takes the place of all this once the call has run, which its host lets it do only if a person agrees.
	IfRun *Consent `cbor:"6,keyasint,omitempty"`
	// Arrivals are the paths to which it moves what its run has not made.
	Arrivals []string `cbor:"7,keyasint,omitempty"`
}

// makerOf returns the name by which an index knows a run.
func makerOf(s scope) string {
	if s.Run == "" {
		return ""
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q %q %q", s.Org, s.Agent, s.Run))
	return fmt.Sprintf("%x", sum[:8])
}

func age(since int64) time.Duration { return time.Since(time.Unix(0, since)) }

// newest returns the latest call that matches, or nil.
func (n *notebook) newest(match func(*call) bool) *call {
	for _, c := range slices.Backward(n.Calls) {
		if match(c) {
			return c
		}
	}
	return nil
}

func (n *notebook) enclosure() *call { return n.newest(func(c *call) bool { return c.Enclosure }) }

// scopeFor returns the run that a hook's event belongs to: the sandbox's, if one is open.
func (n *notebook) scopeFor(s scope) scope {
	if e := n.enclosure(); e != nil {
		return e.Scope
	}
	return s
}

// noteRun remembers that a run works in the root. The time is renewed only now
// and then, so that an idle turn writes nothing.
func (n *notebook) noteRun(s scope) {
	isRecent := func(r reminder) bool { return r.Scope == s && age(r.Since) < time.Hour }
	if s.Run == "" || slices.ContainsFunc(n.Runs, isRecent) {
		return
	}
	renewed := reminder{Scope: s, Since: time.Now().UnixNano(), Head: n.firstHead(s)}
	n.Runs = slices.DeleteFunc(n.Runs, func(r reminder) bool { return r.Scope == s })
	n.Runs = append(n.Runs, renewed)
}

// noteFirstCall remembers where HEAD stands, unless the run has made a call before.
// A call that only commits leaves no record that could say so.
func (n *notebook) noteFirstCall(s scope) {
	for i := range n.Runs {
		if r := &n.Runs[i]; r.Scope == s && r.Head == (ledger.Head{}) {
			r.Head = n.Head
		}
	}
}

// firstHead returns what noteFirstCall remembered, or zero.
func (n *notebook) firstHead(s scope) ledger.Head {
	for _, r := range n.Runs {
		if r.Scope == s {
			return r.Head
		}
	}
	return ledger.Head{}
}

func (n *notebook) remove(c *call) {
	n.Calls = slices.DeleteFunc(n.Calls, func(other *call) bool { return other == c })
}

// prune forgets what is too old, or too much.
func (n *notebook) prune() {
	surplus := len(n.Calls) - maxRemembered
	n.Calls = slices.DeleteFunc(n.Calls, func(c *call) bool {
		if !c.Closed {
			return false
		}
		surplus--
		return surplus >= 0 || age(c.Started) > forgottenAfter || len(c.Strays) > maxRemembered
	})
	for _, list := range []*[]reminder{&n.Background, &n.Untold, &n.Runs, &n.Taken} {
		recent := (*list)[max(0, len(*list)-maxRemembered):]
		*list = slices.DeleteFunc(recent, func(r reminder) bool { return age(r.Since) > forgottenAfter })
	}
}
