package web

import (
	"cmp"
	"net/url"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/operation"
	"github.com/filegov/filegov/internal/text/view"
)

const rowColumns = 100 // of a summary in a list

// A row is a request in a list, or the head of its own page.
type row struct {
	governor.Request
}

// Kind returns the gravest thing that the request does.
func (r row) Kind() string {
	if r.RunByHost && !r.Observed || len(r.Ops) == 0 {
		return "command"
	}
	gravest := r.Ops[0]
	for _, e := range r.Ops {
		if operation.Rank(e.Op) < operation.Rank(gravest.Op) || e.Op == gravest.Op && e.Replaces {
			gravest = e
		}
	}
	return gravest.Verb()
}

// Line is its summary in a list.
func (r row) Line() string { return r.SummaryWithin(rowColumns) }

// Address leads to the request, and in a large plan on to what was searched for.
func (r row) Address(find string) string {
	search := view.NewSearch(find)
	matches := func(e governor.Effect) bool { return search.Effect(e, r.Roots) }
	if find != "" && len(r.Ops) > maxUngrouped && slices.ContainsFunc(r.Ops, matches) {
		return requestPath(r.ID) + "?find=" + url.QueryEscape(find)
	}
	return requestPath(r.ID)
}

// Reversal returns the token that undoes or redoes the request, if there is one.
func (r row) Reversal() governor.Token { return view.Reversal(r.Request) }

// Outcome says what became of the request.
func (r row) Outcome() view.Outcome { return view.OfRequest(r.Request) }

// Stale reports whether it waits for a decision that can no longer be carried out whole.
func (r row) Stale() bool { return view.IsStale(r.Request) }

// Unasked reports whether it did something that a person should have been asked about.
func (r row) Unasked() bool { return view.IsUnasked(r.Request) }

// RunName returns the run that a person knows it by.
func (r row) RunName() string { return cmp.Or(r.LinkedRun, r.Scope.Run) }

// QueuedWord names the decision that waits for the request's machine, if there is one.
func (r row) QueuedWord() string { return view.QueuedWord(r.Request) }

// Tone is the class that colours its status. What is partial or unasked does not get the colour of success.
func (r row) Tone() string {
	switch {
	case r.Outcome().Partial():
		return "warn"
	case r.Status == governor.StatusExecuted && r.Unasked():
		return "bad"
	}
	return string(r.Status)
}

// HasNoEffect reports whether it ended without running, or has all been taken back.
func (r row) HasNoEffect() bool {
	extent := r.Outcome().Extent
	return extent == view.Never || extent == view.Back
}

// EffectsTitle heads the list of its effects, and says whether they happened.
func (r row) EffectsTitle() string {
	switch extent := r.Outcome().Extent; {
	case extent == view.PartlyBack:
		return "What it did at first"
	case r.RunByHost && !r.Observed:
		return "Files at risk"
	case extent == view.Back:
		return "What was undone"
	case r.Observed:
		return "What changed"
	case extent == view.PartRan, extent == view.Never:
		return "What it asked for"
	}
	return "Effects"
}
