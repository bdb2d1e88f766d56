//go:build unix

package render

import (
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// onTerminal returns what show prints at 80×24, without colour.
func onTerminal(t *testing.T, show func(*Printer)) string {
	t.Helper()
	master, tty, err := pty.Open()
	filetest.Check(t, err)
	defer master.Close()
	defer tty.Close()
	filetest.Check(t, pty.Setsize(master, &pty.Winsize{Cols: 80, Rows: 24}))
	text, _ := (&Printer{terminal: tty}).Draft(show)
	return text
}

func TestANarrowTableOfRunsStillSaysUnasked(t *testing.T) {
	run := governor.Run{Run: "a-long-name-for-a-run", Agent: "claude", Requests: 4, Created: 10, Changed: 10, Moved: 10, Deleted: 10, Unasked: 1}
	wantText(t, onTerminal(t, func(p *Printer) { p.Runs([]governor.Run{run}) }), "some unasked")
}

func TestAPersonIsNotToldThatAPartlyApprovedRequestIsCancelled(t *testing.T) {
	list := func(p *Printer) {
		p.Requests([]governor.Request{
			{ID: "P-1", Status: governor.StatusCancelled, ReplacedBy: "P-2"},
			{ID: "P-3", Status: governor.StatusPending, Queued: governor.ActionApprove},
		})
	}
	wantText(t, onTerminal(t, list), "partly approved", "approval queued")
	wantText(t, printed(list), "P-1\tcancelled\t", "P-3\tpending, approve queued\t")
}

func TestAReviewOnATerminalIsWordedForAPerson(t *testing.T) {
	review := governor.Review{Request: governor.Request{ID: "P-1", Status: governor.StatusCancelled, ReplacedBy: "P-2", DecidedBy: "ops"}}
	review.Reason = strings.Repeat("word ", 11) + "unbroken"
	show := func(p *Printer) { p.Review(review, false) }
	wantText(t, onTerminal(t, show), "partly approved P-1 by ops", "word\n  unbroken\n")
	wantText(t, printed(show), "cancelled P-1 by ops", review.Reason)
}

func TestTheLogNamesAnAgentInFull(t *testing.T) {
	change := LoggedChange{LogEntry: governor.LogEntry{Event: "executed", Actor: "agent claude", Scope: governor.Scope{Agent: "claude"}, ID: "P-12345678"}}
	wantText(t, onTerminal(t, func(p *Printer) { p.LogChanges([]LoggedChange{change}) }), "P-12345678  claude")
}

func TestALongMovePutsItsDestinationBelow(t *testing.T) {
	name := strings.Repeat("n", 40)
	req := governor.Request{Roots: []string{"/r"}, Ops: []governor.Effect{{Op: governor.OpMove, Path: "/r/" + name, To: "/r/d/" + name}}}
	show := func(p *Printer) { p.Request(req) }
	wantText(t, onTerminal(t, show), name+"\n"+sampleIndent+"→ d/"+name)
	wantText(t, printed(show), name+" → d/"+name)
}
