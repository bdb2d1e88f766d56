// Package runs shows a reviewer what runs have done: a summary of each, and the
// net change that one of them, or one request, has made.
package runs

import (
	"cmp"
	"context"
	"iter"
	"slices"

	"github.com/filegov/filegov/governor/internal/history"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A Viewer reads the runs that one reviewer may see.
type Viewer struct {
	ledger *ledger.Ledger
	who    ledger.Authority
	wanted func(path string) bool // nil for every file
}

// New returns a Viewer for who.
func New(l *ledger.Ledger, who ledger.Authority) *Viewer { return &Viewer{ledger: l, who: who} }

// Only returns a Viewer whose Diff compares only the files that wanted, asked once for each, accepts.
func (v *Viewer) Only(wanted func(path string) bool) *Viewer {
	return &Viewer{ledger: v.ledger, who: v.who, wanted: wanted}
}

// A group is the records of one run in one root, latest first.
type group struct {
	run, root string
	records   []pending.Record
	latest    uint64 // the place in history of the first of them
}

// List returns a summary of each run in each of its roots, oldest first.
func (v *Viewer) List(ctx context.Context, opts model.RunsOptions) ([]model.Run, error) {
	list := []model.Run{}
	err := v.ledger.View(ctx, func(tx *pending.Tx) error {
		groups, err := v.groups(tx, opts)
		if err != nil {
			return err
		}
		if opts.Limit > 0 {
			groups = groups[max(0, len(groups)-opts.Limit):]
		}
		for _, g := range groups {
			run, err := v.summary(tx, g)
			if err != nil {
				return err
			}
			list = append(list, run)
		}
		return nil
	})
	return list, failure.Explain(err)
}

// groups returns the groups that opts select, oldest first.
func (v *Viewer) groups(tx *pending.Tx, opts model.RunsOptions) (groups []*group, err error) {
	here := v.ledger.Settings.RootOf(opts.InRootOf)
	for root, err := range tx.Roots() {
		if err != nil {
			return nil, err
		}
		if here != "" && !paths.Overlap(here, root) {
			continue
		}
		byRun := map[string]*group{}
		for rec, err := range v.ran(tx.InRoot(root)) {
			if err != nil {
				return nil, err
			}
			// The host's session is the run that a person knows, whatever run its MCP server named.
			run := cmp.Or(rec.LinkedRun, rec.Scope.Run)
			if run == "" {
				continue
			}
			if byRun[run] == nil {
				order, err := tx.Order(rec.ID)
				if err != nil {
					return nil, err
				}
				byRun[run] = &group{run: run, root: root, latest: order.Seq}
				groups = append(groups, byRun[run])
			}
			byRun[run].records = append(byRun[run].records, rec)
		}
	}
	groups = slices.DeleteFunc(groups, func(g *group) bool { return opts.Agent != "" && g.scope().Agent != opts.Agent })
	slices.SortStableFunc(groups, func(a, b *group) int { return cmp.Compare(a.latest, b.latest) })
	return groups, nil
}

// ran yields those of the records that have run, and that the reviewer may see.
func (v *Viewer) ran(records iter.Seq2[pending.Record, error]) iter.Seq2[pending.Record, error] {
	return func(yield func(pending.Record, error) bool) {
		for rec, err := range records {
			if (err != nil || len(rec.Tokens) > 0 && v.who.MayReview(rec.Scope.Org)) && !yield(rec, err) {
				return
			}
		}
	}
}

// scope returns that of the run's own records, rather than of one that was only linked to it.
func (g *group) scope() model.Scope {
	i := slices.IndexFunc(g.records, func(rec pending.Record) bool { return rec.Scope.Run == g.run })
	return g.records[max(i, 0)].Scope
}

func (v *Viewer) summary(tx *pending.Tx, g *group) (model.Run, error) {
	scope := g.scope()
	run := model.Run{
		Run: g.run, Org: scope.Org, Agent: scope.Agent, Root: g.root, Requests: len(g.records),
		StartedAt: g.records[len(g.records)-1].Created, UpdatedAt: g.records[0].Created,
	}
	var inEffect []model.Effect
	for _, rec := range slices.Backward(g.records) {
		if rec.Status == model.StatusUndone {
			run.Undone++
			continue
		}
		stored, err := ledger.Load(tx, rec)
		if err != nil {
			return run, err
		}
		req := stored.Request()
		progress, err := v.progress(stored)
		if err == nil && len(progress.Back) > 0 { // a damaged trash must not hide the runs
			req.Ops = history.EffectsOfRequest(progress.Stays)
		}
		inEffect = append(inEffect, req.Ops...)
		countWarnings(&run, req.Warnings)
	}
	countFiles(&run, view.Net(inEffect))
	return run, nil
}

// progress says how much of a request that is in effect has been undone.
func (v *Viewer) progress(req *ledger.Stored) (trash.Standing, error) {
	if len(req.Tokens) < 2 || req.Purged {
		return trash.Standing{}, nil
	}
	return v.ledger.Trash().Standing(req.Tokens[0], req.Tokens)
}

func countFiles(run *model.Run, effects []model.Effect) {
	for _, e := range effects {
		switch {
		case !paths.Within(run.Root, e.Path) && !paths.Within(run.Root, e.To):
		case e.Op == model.OpDelete:
			run.Deleted += e.Files
		case e.Op == model.OpMove:
			run.Moved += e.Files
		case e.Replaces, e.Op == model.OpChmod:
			run.Changed += e.Files
		case e.Op == model.OpOverwrite, e.Op == model.OpCopy:
			run.Created += e.Files
		}
	}
}

func countWarnings(run *model.Run, warnings []model.Warning) {
	for _, w := range warnings {
		switch w.Code {
		case model.WarnUnasked:
			run.Unasked++
		case model.WarnUnsure:
			run.Unsure++
		}
	}
}
