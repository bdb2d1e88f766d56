package hook

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

// A message goes into a model's context, so each part of it is bounded.
const (
	maxShown    = 2000 // bytes of exact_content
	maxLine     = 500
	maxListed   = 10
	maxWarnings = 4
)

// A message is lines of text. Each is escaped, so that nothing in a command or a name can pose as a field.
type message []string

func (m *message) add(limit int, format string, args ...any) {
	*m = append(*m, shorten(escape.Line(fmt.Sprintf(format, args...)), limit))
}

func (m message) String() string { return strings.Join(m, "\n") }

// shorten keeps both ends of a long text: the last words of a path or an error often say the most.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	head := text[:limit/2]
	tail := text[len(text)-limit/4:]
	return fmt.Sprintf("%s[… %d bytes left out …]%s", strings.ToValidUTF8(head, ""), len(text)-len(head)-len(tail), strings.ToValidUTF8(tail, ""))
}

func blocked(call governor.Call, req governor.Request) string {
	m := message{"[T3_BLOCKED] This call needs the user's approval. It has not run, and no file has changed."}
	m.add(maxShown, "exact_content: %s", cmp.Or(req.ExactContent, call.Content))
	m.add(maxLine, "fingerprint: %s", req.Fingerprint)
	m = append(m, "would_lose:")
	m.addLosses(req)
	if len(req.Ops) > maxListed {
		m.add(maxLine, "  … %s in all; the user can list them with `files show --all %s`", words.Count(len(req.Ops), "operation"), req.ID)
	}
	// They are shown in reverse, since an earlier denial and its reason come last.
	warnings := otherWarnings(req)
	slices.Reverse(warnings)
	for _, w := range warnings[:min(len(warnings), maxWarnings)] {
		m.add(maxShown, "warning: %s", w.Message)
	}
	if len(warnings) > maxWarnings {
		m.add(maxLine, "warning: %d in all; the user can list them with `files show --all %s`", len(warnings), req.ID)
	}
	if req.RunByHost {
		m = append(m, "retry: yes, once the user has approved. Send this same call again, unchanged; the approval is good for one run, for a short time.")
	} else {
		m = append(m, "retry: no. Approval makes the change itself, so do not run this call again.")
	}
	m.add(maxLine, "next: relay these fields to the user verbatim, then stop. They decide with `files approve %.10s` or `files deny %.10[1]s`. "+
		"Do not run those yourself, and do not work around this block.", req.ID)
	m.add(maxLine, "approval_id: %s", req.ID)
	return m.String()
}

// question is what the host's own prompt shows to the person, below the call.
func question(req governor.Request) string {
	m := message{"filegov: this would lose"}
	m.addLosses(req)
	if len(req.Ops) > maxListed {
		m.add(maxLine, "  … %s in all", words.Count(len(req.Ops), "operation"))
	}
	warnings := otherWarnings(req)
	for _, w := range warnings[:min(len(warnings), maxWarnings)] {
		m.add(maxLine, "warning: %s", w.Message)
	}
	if len(req.Ops) > 0 {
		m = append(m, "These files are saved: `files undo` brings them back.")
	}
	return m.String()
}

// isLoss reports whether a warning stands for files that cannot be listed, and so belongs among the losses.
func isLoss(w governor.Warning) bool { return w.Code == "unlisted" }

func otherWarnings(req governor.Request) []governor.Warning {
	return slices.DeleteFunc(slices.Clone(req.Warnings), isLoss)
}

// addLosses lists the first of what a request puts at risk.
func (m *message) addLosses(req governor.Request) {
	for _, w := range req.Warnings {
		if isLoss(w) {
			m.add(maxLine, "  %s", w.Message)
		}
	}
	if slices.ContainsFunc(req.Warnings, func(w governor.Warning) bool { return w.Code == "beyond_undo" }) {
		*m = append(*m, "  whatever this command itself discards: filegov cannot list or save that")
	}
	for _, e := range req.Ops[:min(len(req.Ops), maxListed)] {
		if e.Op == governor.OpMove && !e.Replaces {
			m.add(maxLine, "  nothing but a name: %s", view.Loss(e))
		} else {
			m.add(maxLine, "  %s", view.Loss(e))
		}
	}
}

func refused(e *governor.Error) string {
	var m message
	m.add(maxShown, "[REFUSED] %s", e.Message)
	if len(e.Problems) > 1 {
		for _, p := range e.Problems[:min(len(e.Problems), maxListed)] {
			m.add(maxLine, "  %s", p.Message)
		}
	}
	if len(e.Problems) > maxListed {
		m.add(maxLine, "  … %d in all", len(e.Problems))
	}
	m.add(maxLine, "code: %s", e.Code)
	m.add(maxLine, "next: %s", cmp.Or(e.Hint, "try the call again"))
	return append(m, "The call has not run, and there is nothing to approve. Do not work around this; if the step above does not fit, tell the user.").String()
}
