package web

import (
	"strconv"

	"github.com/filegov/filegov/internal/text/words"
)

// A pager is one page of a long list.
type pager struct {
	Noun           string
	From, To       int // a half-open range, from 0
	Total          int
	Previous, Next string // the neighbouring pages' addresses, if there are any
}

// paginate returns the page with that number, or the nearest one. The address
// of a page is prefix, its number and suffix.
func paginate(noun string, total, perPage, page int, prefix, suffix string) pager {
	last := max(1, (total+perPage-1)/perPage)
	page = min(max(page, 1), last)
	p := pager{Noun: noun, From: (page - 1) * perPage, To: min(page*perPage, total), Total: total}
	if page > 1 {
		p.Previous = prefix + strconv.Itoa(page-1) + suffix
	}
	if page < last {
		p.Next = prefix + strconv.Itoa(page+1) + suffix
	}
	return p
}

// Partial reports whether there are other pages.
func (p pager) Partial() bool { return p.To-p.From < p.Total }

// Range returns the page's place in the list, as in "51–100".
func (p pager) Range() string { return words.Number(p.From+1) + "–" + words.Number(p.To) }
