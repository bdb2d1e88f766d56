package web

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/filegov/filegov/governor"
)

const warningsPerPage = 20

type requestPage struct {
	frame
	Req          row
	Self         string // the page's address
	Problem      *problem
	Effects      effectsView
	Diffs        diffsView
	Warnings     []governor.Warning
	WarningPager pager
	// LeftElsewhere counts the operations that were left out on other pages.
	LeftElsewhere int
	// Backlog leads on to another request, once this one is decided.
	Backlog governor.Backlog
}

func (v *visit) request() error { return v.showRequest(v.id(), nil) }

// requestOrPrefix also leads from the first digits of an id, as the command prints them, to its request.
func (v *visit) requestOrPrefix() error {
	err := v.request()
	if !errors.Is(err, governor.ErrNotFound) && !errors.Is(err, governor.ErrInvalid) {
		return err
	}
	id, _, findErr := v.reviewer.Find(v.r.Context(), string(v.id()))
	if findErr != nil || id == v.id() {
		return cmp.Or(findErr, err)
	}
	http.Redirect(v.w, v.r, v.frame.Base+requestPath(id), http.StatusSeeOther)
	return nil
}

// showRequest shows a request as it stands, below the problem with it if there is one.
func (v *visit) showRequest(id governor.ID, p *problem) error {
	diff, diffPage := v.number("diff"), v.number("diff_page")
	pastFirstPage := diff > diffsPerPage || diff == 0 && diffPage > 1
	review, err := v.reviewer.Review(v.r.Context(), id, governor.ReviewOptions{All: pastFirstPage})
	if err != nil {
		return err
	}
	groups := groupsOf(review.Ops)
	var left leftOut
	if canLeaveOut(review.Request) && id == v.id() {
		if left, err = parseLeftOut(v.r.PostForm, len(review.Ops), len(groups)); err != nil {
			return err
		}
	}
	// Addresses start from self, since a problem is shown at the address of the action that failed.
	self := v.frame.Base + requestPath(id)
	page := requestPage{
		frame: v.titled(review.Summary()), Req: row{review.Request}, Self: self, Problem: p,
		Effects:      viewEffects(self, review.Request, groups, left, v.number("group"), v.number("page")),
		Diffs:        viewDiffs(self, review, diff, diffPage),
		WarningPager: paginate("warning", len(review.Warnings), warningsPerPage, v.number("warning_page"), self+"?warning_page=", "#warnings"),
	}
	page.Warnings = review.Warnings[page.WarningPager.From:page.WarningPager.To]
	page.LeftElsewhere = len(left.indexes(groups))
	if review.Status != governor.StatusPending {
		if page.Backlog, err = v.reviewer.Backlog(v.r.Context()); err != nil {
			return err
		}
	}
	status := http.StatusOK
	if p != nil {
		status = p.status
	}
	render(v.w, status, "request", page)
	return nil
}
