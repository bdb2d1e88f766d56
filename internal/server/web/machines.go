package web

import (
	"net/http"
	"slices"

	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/view"
)

type machinesPage struct {
	listing
	Rows        []inbox.Machine
	Total, Away int
}

func (v *visit) machines() error {
	fleet, ok := v.reviewer.(inbox.Fleet)
	if !ok {
		return errNoSuchPage
	}
	f, err := v.filter()
	if err != nil {
		return err
	}
	all, err := fleet.Machines(v.r.Context())
	if err != nil {
		return err
	}
	page := machinesPage{listing: listing{frame: v.titled("Machines"), Filter: f}, Total: len(all)}
	for _, m := range all {
		if m.Away {
			page.Away++
		}
	}
	search := view.NewSearch(f.Find)
	all = slices.DeleteFunc(all, func(m inbox.Machine) bool { return !search.Text(m.Name) })
	page.Rows = pageOf(v, &page.listing, all)
	render(v.w, http.StatusOK, "machines", page)
	return nil
}
