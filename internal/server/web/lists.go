package web

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/operation"
	"github.com/filegov/filegov/internal/text/view"
)

const (
	rowsPerPage = 100
	rowColumns  = 100 // of a summary in a list
)

var pastStatuses = []governor.Status{
	governor.StatusGranted, governor.StatusRunning, governor.StatusExecuted, governor.StatusUndone, governor.StatusDenied,
	governor.StatusCancelled, governor.StatusExpired, governor.StatusStale, governor.StatusFailed, governor.StatusDamaged,
}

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

// A listing is what the pages of lists have in common.
type listing struct {
	frame
	Filter *filter
	// Newer and Older are the neighbouring pages' numbers, or 0.
	Newer, Older int
}

// pageOf returns the part of all that was asked for, and notes its neighbours.
func pageOf[Item any](v *visit, l *listing, all []Item) []Item {
	number := max(v.number("page"), 1)
	end := number * rowsPerPage
	l.Newer = number - 1
	if len(all) > end {
		l.Older = number + 1
	}
	return all[min(end-rowsPerPage, len(all)):min(end, len(all))]
}

type listPage struct {
	listing
	Rows []row
	// Pending is the total in the inbox.
	Pending int
}

// list returns the page that was asked for, latest change first.
func (v *visit) list(title string, statuses ...governor.Status) (listPage, error) {
	f, err := v.filter(statuses...)
	if err != nil {
		return listPage{}, err
	}
	opts := f.options()
	opts.Limit = max(v.number("page"), 1)*rowsPerPage + 1
	opts.CheckStale = true
	requests, err := v.reviewer.List(v.r.Context(), opts)
	if err != nil {
		return listPage{}, err
	}
	slices.Reverse(requests)
	slices.SortStableFunc(requests, func(a, b governor.Request) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	page := listPage{listing: listing{frame: v.titled(title), Filter: f}}
	for _, req := range pageOf(v, &page.listing, requests) {
		page.Rows = append(page.Rows, row{req})
		f.offer(req.Scope, req.Roots)
		if f.IsFleet && !slices.Contains(f.Machines, req.Machine) {
			f.Machines = append(f.Machines, req.Machine)
		}
	}
	return page, nil
}

func (v *visit) inbox() error {
	page, err := v.list("Inbox", governor.StatusPending)
	if err != nil {
		return err
	}
	backlog, err := v.reviewer.Backlog(v.r.Context())
	if err != nil {
		return err
	}
	page.Pending = backlog.Pending
	slices.Reverse(page.Rows) // arrivals then join at the end, where they move nothing
	render(v.w, http.StatusOK, "inbox", page)
	return nil
}

func (v *visit) history() error {
	page, err := v.list("History", pastStatuses...)
	if err == nil {
		render(v.w, http.StatusOK, "history", page)
	}
	return err
}
