package web

import (
	"net/http"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
)

const rowsPerPage = 100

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
		f.Machines = appendNew(f.Machines, req.Machine)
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
	decided := slices.DeleteFunc(view.Statuses(), func(status governor.Status) bool { return status == governor.StatusPending })
	page, err := v.list("History", decided...)
	if err != nil {
		return err
	}
	render(v.w, http.StatusOK, "history", page)
	return nil
}

// fleetLimit bounds what waiting returns on a hub, where a hundred thousand may be pending.
const fleetLimit = 1000

// waiting returns the pending requests that are still to be decided, oldest first.
func (v *visit) waiting(opts governor.ListOptions) ([]governor.Request, error) {
	opts.Statuses = []governor.Status{governor.StatusPending}
	if v.frame.IsFleet {
		opts.Limit = fleetLimit
	}
	requests, err := v.reviewer.List(v.r.Context(), opts)
	return slices.DeleteFunc(requests, func(req governor.Request) bool { return req.Queued != "" }), err
}
