package web

import (
	"context"
	"net/http"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/view"
)

// A trashLister is a reviewer on the machine that has the trash.
type trashLister interface {
	Trash(context.Context) ([]governor.Trashed, error)
}

type trashPage struct {
	listing
	Rows  []trashRow
	Files int
	Bytes int64
	// HasProblem says that some row on this page may not come back.
	HasProblem bool
}

// A trashRow is one file or tree, and the request that put it there. A request
// with a problem and no file to list has one row with no Name.
type trashRow struct {
	governor.TrashedItem
	Dir, Name string
	Of        *governor.Trashed
}

func (v *visit) trash() error {
	lister, ok := v.reviewer.(trashLister)
	if !ok {
		return errNoSuchPage
	}
	f, err := v.filter()
	if err != nil {
		return err
	}
	kept, err := lister.Trash(v.r.Context())
	if err != nil {
		return err
	}
	page := trashPage{listing: listing{frame: v.titled("Trash"), Filter: f}}
	search := view.NewSearch(f.Find)
	var rows []trashRow
	for i, t := range slices.Backward(kept) {
		if f.Agent != "" && f.Agent != t.Scope.Agent || f.Run != "" && f.Run != t.Scope.Run {
			continue
		}
		// Its paths are known only from the problem's words, and its root not at all.
		if len(t.Items) == 0 && t.Problem != "" && f.Root == "" && search.Text(t.Problem) {
			rows = append(rows, trashRow{Of: &kept[i]})
		}
		for _, item := range t.Items {
			if search.Text(item.Path) && (f.Root == "" || paths.Within(f.root(), item.Path)) {
				dir, name := paths.Split(item.Path)
				rows = append(rows, trashRow{item, dir, name, &kept[i]})
				page.Files += item.Files
				page.Bytes += item.Bytes
			}
		}
	}
	page.Rows = pageOf(v, &page.listing, rows)
	for _, r := range page.Rows {
		f.offer(r.Of.Scope, nil)
		page.HasProblem = page.HasProblem || r.Of.Problem != ""
	}
	render(v.w, http.StatusOK, "trash", page)
	return nil
}
