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
}

// A trashRow is one file or tree, and the request that put it there.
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
	}
	render(v.w, http.StatusOK, "trash", page)
	return nil
}
