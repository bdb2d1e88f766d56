package web

import (
	"net/http"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
)

const rowsPerPage = 50

// A row is a request in a list, or the head of its own page.
type row struct {
	governor.Request
}

// Kind returns the gravest thing that the request does.
func (r row) Kind() string {
	if r.RunByHost {
		return "command"
	}
	for _, kind := range []governor.OpKind{governor.OpDelete, governor.OpOverwrite} {
		if slices.ContainsFunc(r.Ops, func(e governor.Effect) bool { return e.Op == kind }) {
			return string(kind)
		}
	}
	return string(governor.OpMove)
}

// Reversal returns the token that undoes or redoes the request, if there is one.
func (r row) Reversal() governor.Token { return view.Reversal(r.Request) }

// Outcome says what became of the request.
func (r row) Outcome() view.Outcome { return view.OfRequest(r.Request) }

type listPage struct {
	frame
	Rows []row
	// Pending is the total in the inbox.
	Pending int
	// Newer and Older are the neighbouring pages' numbers, or 0.
	Newer, Older int
}

// list returns the page that was asked for, latest change first.
func (v *visit) list(title string, statuses ...governor.Status) (listPage, error) {
	number := max(v.number("page"), 1)
	end := number * rowsPerPage
	requests, err := v.reviewer.List(v.r.Context(), governor.ListOptions{Statuses: statuses, Limit: end + 1})
	if err != nil {
		return listPage{}, err
	}
	slices.Reverse(requests)
	slices.SortStableFunc(requests, func(a, b governor.Request) int { return b.UpdatedAt.Compare(a.UpdatedAt) })
	page := listPage{frame: v.titled(title), Newer: number - 1}
	if len(requests) > end {
		page.Older = number + 1
	}
	for _, req := range requests[min(end-rowsPerPage, len(requests)):min(end, len(requests))] {
		page.Rows = append(page.Rows, row{req})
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
	page, err := v.list("History",
		governor.StatusGranted, governor.StatusRunning, governor.StatusExecuted, governor.StatusUndone, governor.StatusDenied,
		governor.StatusCancelled, governor.StatusExpired, governor.StatusStale, governor.StatusFailed, governor.StatusDamaged)
	if err == nil {
		render(v.w, http.StatusOK, "history", page)
	}
	return err
}
