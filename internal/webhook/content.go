package webhook

import (
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/view"
)

// withoutContent returns a record without the file text that a hooked call may
// hold. The audit log keeps the start of such a call, but stays on the machine.
func withoutContent(e governor.LogEntry) governor.LogEntry {
	if call, isCall := strings.CutPrefix(e.Summary, "run "); isCall {
		call, _ = view.WithoutContent(call)
		e.Summary = "run " + call
	}
	switch e.Event {
	case "approved": // in the host's own dialog, which leaves the call as the detail
		e.Detail, _ = view.WithoutContent(e.Detail)
	case "refused":
		e.Detail = refusalWithoutCall(e.Detail)
	}
	return e
}

// refusalWithoutCall drops the whole call, which may be too malformed to tell
// where its content starts. Only the gate and the rules refuse without quoting
// from it, so of another refusal the code alone is left.
func refusalWithoutCall(detail string) string {
	why, _, hasCall := strings.Cut(detail, "; the call was ")
	code, _, _ := strings.Cut(why, ":")
	if hasCall && !failure.ByPolicy(governor.Code(code)) {
		return code
	}
	return why
}
