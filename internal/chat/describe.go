package chat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/secrets"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

// titleRoom is kept in each item for its title, and the line breaks around it.
const titleRoom = 40

// compose returns the message about requests, each of which gets an equal part of room.
func compose(requests []governor.Review, room int, k key) Message {
	message := make(Message, len(requests))
	for i, req := range requests {
		text, approvable := describe(req).within(room/len(requests) - titleRoom)
		item := Item{Title: title(req.Request), Text: text}
		number := ""
		if len(requests) > 1 {
			number = fmt.Sprintf(" %d", i+1)
			item.Title = fmt.Sprintf("%d. %s", i+1, item.Title)
		}
		for _, action := range actions(req, approvable) {
			item.Buttons = append(item.Buttons, Button{action, action.label() + number, k.sign(orderFor(action, req), req.Fingerprint)})
		}
		message[i] = item
	}
	return message
}

func title(req governor.Request) string {
	switch {
	case req.Queued != "":
		return "Decision queued"
	case req.Status == governor.StatusPending:
		return "Waiting for you"
	case isUnasked(req):
		return "Changed without asking"
	}
	return fmt.Sprintf("Request %.20s", req.Status)
}

func actions(review governor.Review, approvable bool) []Action {
	req := review.Request
	switch {
	case req.Queued != "":
		return nil
	case holdsInPart(review) && approvable:
		return []Action{ApproveRest, Deny}
	case req.Status == governor.StatusPending && approvable:
		return []Action{Approve, Deny}
	case req.Status == governor.StatusPending:
		return []Action{Deny}
	case req.Status == governor.StatusExecuted && view.Reversal(req) != "":
		return []Action{Undo}
	}
	return nil
}

// holdsInPart reports whether some operations are stale, and the rest can be approved.
func holdsInPart(review governor.Review) bool {
	return len(review.StaleOps) > 0 && view.CanApprove(review)
}

func staleCount(review governor.Review) string {
	return fmt.Sprintf("files have changed, which stops %s of its %s", words.Number(len(review.StaleOps)), words.Count(len(review.Ops), "operation"))
}

// splitStale returns the operations that a press would run, and those that it would leave out.
func splitStale(review governor.Review) (run, leftOut []governor.Effect) {
	if !holdsInPart(review) {
		return review.Ops, nil
	}
	stale := make([]bool, len(review.Ops))
	for _, place := range review.StaleOps {
		stale[place-1] = true
	}
	for i, e := range review.Ops {
		if stale[i] {
			leftOut = append(leftOut, e)
		} else {
			run = append(run, e)
		}
	}
	return run, leftOut
}

func isUnasked(req governor.Request) bool {
	return req.Status == governor.StatusExecuted && slices.ContainsFunc(req.Warnings, func(w governor.Warning) bool { return w.Code == governor.WarnUnasked })
}

// A description is all that a chat may say of a request, as lines that are safe to print.
type description struct {
	id      governor.ID
	pending bool
	head    []string // the outcome, the agent and the totals
	// command and losses must be shown whole for Approve to be offered.
	command, losses []string
	others          []string // the rest of the effects
	warnings        []string
	reason          []string
	// withheld says that approval would run a call that holds file content, which no chat is shown.
	withheld bool
}

func describe(review governor.Review) description {
	req := review.Request
	d := description{id: req.ID, pending: req.Status == governor.StatusPending}
	outcome := view.OfRequest(req)
	if !d.pending || req.Queued != "" {
		d.head = append(d.head, outcome.Title+".")
	}
	if outcome.Note != "" {
		d.head = append(d.head, "because: "+withoutTokens(masked(outcome.Note), req.ID))
	}
	d.head = append(d.head, escape.Line(origin(req)))
	run, leftOut := splitStale(review)
	groups := governor.GroupEffects(run)
	if len(leftOut) > 0 {
		d.head = append(d.head, staleCount(review), "the rest: "+view.Tally(groups))
	} else if len(run) > 1 {
		d.head = append(d.head, "in all: "+view.Tally(groups))
	}
	if req.ExactContent != "" {
		call, hasContent := view.WithoutContent(req.ExactContent)
		d.command = []string{"command: " + masked(call)}
		d.withheld = hasContent && req.RunByHost
	}
	spell := view.FromRoot(req.Roots)
	for _, e := range leftOut {
		d.others = append(d.others, "no longer holds: "+e.Describe(spell).String())
	}
	for _, g := range groups {
		for _, e := range g.Ops {
			line := e.Describe(spell).String()
			if e.Op == governor.OpDelete || e.To != "" && e.Replaces {
				d.losses = append(d.losses, line)
			} else {
				d.others = append(d.others, line)
			}
		}
	}
	for _, w := range eachKindFirst(outcome.Warnings) {
		d.warnings = append(d.warnings, "warning: "+withoutTokens(escape.Line(w.Message), req.ID))
	}
	if req.Reason != "" {
		d.reason = []string{"the agent's reason: " + masked(req.Reason)}
	}
	return d
}

func origin(req governor.Request) string {
	from := "from " + req.Scope.Agent
	if req.Machine != "" {
		from += " on " + req.Machine
	}
	if len(req.Roots) == 0 {
		return from
	}
	return from + ", in " + strings.Join(req.Roots, " and ")
}

// eachKindFirst keeps a hundred warnings of one kind from pushing out the only one of another.
func eachKindFirst(warnings []governor.Warning) []governor.Warning {
	var first, rest []governor.Warning
	for _, w := range warnings {
		if slices.ContainsFunc(first, func(other governor.Warning) bool { return other.Code == w.Code }) {
			rest = append(rest, w)
		} else {
			first = append(first, w)
		}
	}
	return append(first, rest...)
}

func masked(s string) string {
	s, _ = secrets.Mask(s)
	return escape.Line(s)
}

var undoToken = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`U-[0-9a-f]{32}`) })

// withoutTokens names the request in place of its tokens. `files undo` takes either.
func withoutTokens(s string, id governor.ID) string {
	return undoToken().ReplaceAllLiteralString(s, string(id))
}
