package cli

import (
	"context"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/view"
)

// recordsPerChange is the most that one line stands for: requested, granted, approved and executed.
const recordsPerChange = 4

// keepFound drops the records that are not about text.
func keepFound(ctx context.Context, r inbox.Reviewer, entries []governor.LogEntry, text string) ([]governor.LogEntry, error) {
	requests, err := r.List(ctx, governor.ListOptions{Find: text})
	if err != nil {
		return nil, err
	}
	found := map[governor.ID]bool{}
	for _, req := range requests {
		found[req.ID] = true
	}
	search := view.NewSearch(text)
	return slices.DeleteFunc(entries, func(e governor.LogEntry) bool {
		refusal := e.ID == "" && (search.Text(e.Detail) || slices.ContainsFunc(e.Paths, search.Text))
		return !found[e.ID] && !refusal
	}), nil
}

// changesOf makes one line of each change: the steps that led up to an outcome are left out.
func changesOf(entries []governor.LogEntry) []governor.LogEntry {
	var changes []governor.LogEntry
	later := map[governor.ID]bool{}
	for _, e := range slices.Backward(entries) {
		leadsUp := slices.Contains([]string{"requested", "observed", "granted", "approved"}, e.Event)
		if !leadsUp || !later[e.ID] {
			changes = append(changes, e)
		}
		if e.Event != "refused" {
			later[e.ID] = true
		}
	}
	slices.Reverse(changes)
	return changes
}

// describeChanges adds each record's request, cut down to the operations that were asked about.
func describeChanges(ctx context.Context, r inbox.Reviewer, entries []governor.LogEntry, path, find string) ([]render.LoggedChange, error) {
	requests, err := requestsOf(ctx, r, entries)
	if err != nil {
		return nil, err
	}
	search := view.NewSearch(find)
	changes := make([]render.LoggedChange, len(entries))
	for i, entry := range entries {
		req := requests[entry.ID]
		named := entry.Paths // a partial undo names its own
		if len(named) == 0 && path != "" {
			named = []string{paths.Real(path)}
		}
		wanted := slices.DeleteFunc(slices.Clone(req.Ops), func(e governor.Effect) bool {
			involves := func(name string) bool { return paths.Overlap(e.Path, name) || e.To != "" && paths.Overlap(e.To, name) }
			return len(named) > 0 && !slices.ContainsFunc(named, involves) || !search.Effect(e, req.Roots)
		})
		changes[i] = render.LoggedChange{LogEntry: entry}
		if len(wanted) > 0 {
			req.Ops = wanted
		} else if len(named) > 0 { // the file had another name then, so the record's own summary is shown
			continue
		}
		changes[i].Request = req
	}
	return changes, nil
}

func requestsOf(ctx context.Context, r inbox.Reviewer, entries []governor.LogEntry) (map[governor.ID]governor.Request, error) {
	const fewRecords = 100 // for more, one list is quicker than a look-up for each
	requests := map[governor.ID]governor.Request{}
	if len(entries) > fewRecords {
		all, err := r.List(ctx, governor.ListOptions{})
		for _, req := range all {
			requests[req.ID] = req
		}
		return requests, err
	}
	for _, e := range entries {
		if _, known := requests[e.ID]; known || e.Summary == "" { // which means that it has no request
			continue
		}
		req, err := r.Status(ctx, e.ID)
		if err != nil {
			return nil, err
		}
		requests[e.ID] = req
	}
	return requests, nil
}
