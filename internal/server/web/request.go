package web

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
)

const (
	warningsPerPage = 20
	maxListed       = 200 // of the operations that were left out, are back or stay
)

type requestPage struct {
	frame
	Req          row
	Self         string // the page's address
	Notice       *notice
	Find         string
	CanSearch    bool
	Effects      effectsView
	Diffs        diffsView
	Warnings     []governor.Warning
	WarningPager pager
	Overlaps     []governor.ID
	Part         *row
	LeftOut      sample
	Back, Stays  sample
	Decision     decision
	// Waiting leads on, once this request is decided: to the oldest, since later ones may build on it.
	Waiting []governor.Request
}

// NoticeAsks reports whether the notice has a button, which then takes the place of the outcome's own.
func (p requestPage) NoticeAsks() bool {
	return p.Notice != nil && (p.Notice.Force != nil || p.Notice.Together != "")
}

// A decision is the state of a pending request's form.
type decision struct {
	CanApprove bool
	// Stale lists the operations that no longer hold, which are always left out.
	// StaleGroups has the group of each, for the script that counts.
	Stale, StaleGroups string
	LeftOut            int // all told
	LeftElsewhere      int // ticked on other pages
	Reason             string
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
	return v.goTo(requestPath(id))
}

// backToRequest serves the address that a decision leaves in the browser, if it is opened again.
func (v *visit) backToRequest() error { return v.goTo(requestPath(v.id())) }

// showRequest shows a request as it stands, below a notice if there is one.
func (v *visit) showRequest(id governor.ID, n *notice) error {
	diff, diffPage, find := v.number("diff"), v.number("diff_page"), v.find()
	pastFirstPage := diff > diffsPerPage || diff == 0 && diffPage > 1
	review, err := v.reviewer.Review(v.r.Context(), id, governor.ReviewOptions{All: pastFirstPage, Find: find})
	if err != nil {
		return err
	}
	v.served(id)
	// Addresses start from self, since a notice is shown at the address of the action that it is about.
	self := v.frame.Base + requestPath(id)
	page := requestPage{
		frame: v.titled(review.Summary()), Req: row{review.Request}, Self: self, Notice: n, Find: find,
		Overlaps: review.Overlaps, LeftOut: sampleOf(review.LeftOut, review.Request, maxListed),
		Back: sampleOf(review.Back, review.Request, maxListed), Stays: sampleOf(review.Stays, review.Request, maxListed),
		Diffs: viewDiffs(withFind(self, find), review, diff, diffPage),
	}
	warnings := page.Req.Outcome().Warnings
	page.WarningPager = paginate("warning", len(warnings), warningsPerPage, v.number("warning_page"), self+"?warning_page=", "#warnings")
	page.Warnings = warnings[page.WarningPager.From:page.WarningPager.To]
	if review.Part != nil {
		page.Part = &row{*review.Part}
		review.Ops = review.Part.Ops
	}
	if err := v.addPlan(&page, newPlan(review, self)); err != nil {
		return err
	}
	if review.Status != governor.StatusPending || review.Queued != "" {
		page.Waiting, err = v.waiting(governor.ListOptions{})
		if err != nil {
			return err
		}
	}
	status := http.StatusOK
	if n != nil {
		status = n.status
	}
	render(v.w, status, "request", page)
	return nil
}

func (v *visit) addPlan(page *requestPage, p *plan) (err error) {
	_, canDraw := v.reviewer.(thumbnailer)
	p.pictures = canDraw && p.Status == governor.StatusPending
	var draft url.Values
	if p.ID == v.id() {
		draft = v.draft()
	}
	if view.CanLeaveOut(p.Request) {
		p.left, err = parseLeftOut(draft, len(p.Ops), len(p.groups))
		if err != nil {
			return err
		}
	}
	d := decision{CanApprove: view.CanApprove(p.Review), Stale: p.stale.String(), Reason: draft.Get("reason")}
	var staleGroups strings.Builder
	leftOut := p.left.all(p.groups)
	for _, place := range p.StaleOps {
		leftOut[place-1] = true
		fmt.Fprint(&staleGroups, p.groupOf[place-1], " ")
	}
	d.LeftOut = len(leftOut)
	d.StaleGroups = staleGroups.String()
	page.CanSearch = len(p.Ops) > maxUngrouped || page.Find != ""
	page.Effects = p.page(page.Find, v.number("group"), v.number("page"))
	// Laying out the page took each tick that has a checkbox on it, so these are on other pages.
	d.LeftElsewhere = len(p.left.all(p.groups))
	page.Decision = d
	return nil
}

// withFind returns the start of an address that keeps a search, ready for more parameters.
func withFind(address, find string) string {
	if find == "" {
		return address + "?"
	}
	return address + "?find=" + url.QueryEscape(find) + "&"
}
