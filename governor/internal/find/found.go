package find

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/media"
)

const maxNotes = 10

// Find returns the totals of a search, and one page of its entries or groups.
func (r *Files) Find(ctx context.Context, opts model.FindOptions) (model.Found, error) {
	groupOf, err := grouping(opts.GroupBy)
	if err != nil {
		return model.Found{}, err
	}
	pol, err := r.Settings.Current()
	if err != nil {
		return model.Found{}, failure.Explain(err)
	}
	defer pol.Close()
	selection, err := Select(ctx, pol, opts.Dir, opts.Match, Options{Dates: opts.GroupBy == "month"})
	if err != nil {
		return model.Found{}, failure.Explain(err)
	}

	found := model.Found{
		Total:     len(selection.Matches),
		Protected: selection.Protected,
		Unread:    len(selection.Unread),
		Notes:     selection.Unread[:min(len(selection.Unread), maxNotes)],
	}
	for _, m := range selection.Matches {
		found.Bytes += m.Size
	}
	if groupOf != nil {
		found.Groups, found.NextCursor = page(groups(selection.Matches, groupOf), opts, func(g model.FoundGroup) string { return g.Name })
		return found, nil
	}
	matches, cursor := page(selection.Matches, opts, func(m Match) string { return m.Path })
	found.NextCursor = cursor
	found.Entries = make([]model.FoundEntry, len(matches))
	for i, m := range matches {
		found.Entries[i] = m.entry()
	}
	return found, nil
}

// grouping returns the function that names a match's group, or nil for no groups.
func grouping(by string) (func(Match) string, error) {
	switch by {
	case "":
		return nil, nil
	case "folder":
		return func(m Match) string { return paths.Parent(m.Path) }, nil
	case "kind":
		return func(m Match) string { return string(media.KindOf(m.Path)) }, nil
	case "extension":
		return func(m Match) string { return cmp.Or(media.Extension(m.Path), "(none)") }, nil
	case "month":
		return func(m Match) string { return m.Date.Format("2006-01") }, nil
	}
	return nil, failure.Invalid("group by folder, kind, extension or month", "matches cannot be grouped by %q", by)
}

func groups(matches []Match, groupOf func(Match) string) []model.FoundGroup {
	byName := map[string]model.FoundGroup{}
	for _, m := range matches {
		name := groupOf(m)
		sum := byName[name]
		byName[name] = model.FoundGroup{Name: name, Total: sum.Total + 1, Bytes: sum.Bytes + m.Size}
	}
	all := slices.AppendSeq([]model.FoundGroup{}, maps.Values(byName))
	slices.SortFunc(all, func(a, b model.FoundGroup) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// page cuts a page out of sorted items. Its cursor is the last name, not a
// position, so that files which go between two pages make it skip nothing.
func page[Item any](items []Item, opts model.FindOptions, nameOf func(Item) string) (_ []Item, next []byte) {
	start := sort.Search(len(items), func(i int) bool { return nameOf(items[i]) > string(opts.Cursor) })
	items = items[start:]
	if opts.Limit <= 0 || len(items) <= opts.Limit {
		return items, nil
	}
	return items[:opts.Limit], []byte(nameOf(items[opts.Limit-1]))
}

func (m Match) entry() model.FoundEntry {
	entry := model.FoundEntry{
		Path: m.Path, PathBase64: paths.RawIfNotUTF8(m.Path),
		Type: fsys.TypeName(m.Mode), Bytes: m.Size,
		ModTime: time.Unix(0, m.mtime).UTC().Truncate(time.Second),
		SameAs:  m.SameAs, SameAsBase64: paths.RawIfNotUTF8(m.SameAs),
	}
	if m.isTaken {
		entry.Taken = m.Date
	}
	return entry
}
