package runs

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/diff"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// Diff returns the net change of one request or one run.
func (v *Viewer) Diff(ctx context.Context, opts model.DiffOptions) (model.Changes, error) {
	changes := model.Changes{Requests: []model.ID{}, Roots: []string{}, Files: []model.FileChange{}, Warnings: []model.Warning{}}
	var requests []*ledger.Stored
	var finished map[model.ID]time.Time
	err := v.ledger.View(ctx, func(tx *pending.Tx) (err error) {
		if changes.Run, requests, err = v.choose(tx, opts); err != nil {
			return err
		}
		finished, err = finishTimes(tx, requests)
		return err
	})
	if err != nil {
		return changes, failure.Explain(err)
	}
	net, err := newNet(ctx, v.ledger, requests, finished)
	if err != nil {
		return changes, failure.Explain(err)
	}
	for _, req := range requests {
		changes.Requests = append(changes.Requests, req.ID)
		changes.Roots = policy.Union(changes.Roots, req.Preview.Roots)
		if req.Purged {
			changes.Warnings = append(changes.Warnings, effects.NewWarning("purged", "%s was purged, so its changes are not shown", req.ID))
			continue
		}
		var progress trash.Standing // a request that is named is shown whole
		if opts.ID == "" {
			progress, err = v.progress(req)
			if err != nil {
				return changes, failure.Explain(err)
			}
		}
		if err := net.add(req, progress.Back); err != nil {
			return changes, failure.Explain(err)
		}
	}
	return changes, failure.Explain(v.compare(ctx, &changes, net, opts.Reveal))
}

// choose returns the requests that opts name, oldest first.
func (v *Viewer) choose(tx *pending.Tx, opts model.DiffOptions) (run string, requests []*ledger.Stored, err error) {
	if opts.ID != "" {
		req, err := ledger.Get(tx, v.who.Authorize, opts.ID)
		switch {
		case opts.Run != "":
			return "", nil, failure.Invalid("give one or the other", "a run and a request conflict")
		case err == nil && len(req.Tokens) == 0:
			err = failure.New(model.CodeConflict, "`files show "+string(req.ID)+"` says what it asks for", "request %s is %s, so it has changed nothing", req.ID, req.Status)
		}
		return "", []*ledger.Stored{req}, err
	}
	run = opts.Run
	if run == "" {
		groups, err := v.groups(tx, model.RunsOptions{InRootOf: opts.InRootOf, Agent: opts.Agent})
		if err != nil {
			return "", nil, err
		}
		if len(groups) == 0 {
			return "", nil, failure.New(model.CodeNotFound, "name a request instead; `files log` lists them", "no run has changed anything here")
		}
		run = groups[len(groups)-1].run
	}
	known := false
	for rec, err := range v.ran(tx.InRun(run)) {
		if err != nil {
			return "", nil, err
		}
		known = true
		if rec.Status == model.StatusUndone {
			continue
		}
		req, err := ledger.Load(tx, rec)
		if err != nil {
			return "", nil, err
		}
		requests = append(requests, req)
	}
	if !known {
		return "", nil, failure.New(model.CodeNotFound, "`files runs` lists the runs", "the run %q has changed nothing", run)
	}
	slices.SortStableFunc(requests, func(a, b *ledger.Stored) int { return cmp.Compare(a.JobSeqs[0], b.JobSeqs[0]) })
	return run, requests, nil
}

// compare fills in the files of a net change.
func (v *Viewer) compare(ctx context.Context, changes *model.Changes, net *net, reveal bool) error {
	terms := v.ledger.Settings.CurrentTerms()
	terms.Roots = changes.Roots
	pol, err := v.ledger.Settings.ForTerms(terms)
	if err != nil {
		return err
	}
	defer pol.Close()
	if err := pol.CheckKnown(changes.Roots...); err != nil { // what it protects is not known
		return err
	}
	masked := 0
	var doubtful []string
	for _, t := range net.transitions() {
		if err := ctx.Err(); err != nil {
			return err
		}
		if v.wanted != nil && !v.wanted(t.path()) {
			continue
		}
		if t.doubtful {
			doubtful = append(doubtful, t.path())
			continue
		}
		if file, n, differs := t.compare(t.isProtected(pol.Gate), reveal); differs {
			changes.Files = append(changes.Files, file)
			masked += n
		}
	}
	if len(doubtful) > 0 {
		changes.Warnings = append(changes.Warnings, effects.NewWarning("altered", "left out %s that may have been added or changed afterwards, such as %q", words.Count(len(doubtful), "file"), doubtful[0]))
	}
	if masked > 0 {
		changes.Warnings = append(changes.Warnings, effects.NewWarning("secrets_masked", "masked %s that may be secret; --reveal shows everything", words.Count(masked, "value")))
	}
	return nil
}

// isProtected reports whether the file is protected at either of its places.
func (t *transition) isProtected(gate *confine.Gate) bool {
	isRefused := func(path string, v *version) bool {
		if v == nil {
			return false
		}
		_, err := gate.Admit(path, confine.Entry{Mode: v.mode, Size: v.size})
		return errors.Is(err, confine.ErrProtected) || errors.Is(err, confine.ErrOutside)
	}
	return isRefused(t.from, t.before) || isRefused(t.to, t.after)
}

func (t *transition) compare(protected, reveal bool) (file model.FileChange, masked int, differs bool) {
	file = model.FileChange{Diff: model.Diff{Path: t.path()}, OldMode: t.before.gitMode(), NewMode: t.after.gitMode()}
	switch {
	case t.before == nil:
		file.Status = model.FileCreated
	case t.after == nil:
		file.Status = model.FileDeleted
	case t.from != t.to:
		file.Status = model.FileMoved
		file.From = t.from
	default:
		file.Status = model.FileChanged
	}
	differs = file.Status != model.FileChanged || file.OldMode != file.NewMode
	if t.before.isKnownToEqual(t.after) {
		return file, 0, differs
	}
	if protected {
		file.Note = "protected, so its content is not shown"
		return file, 0, true
	}
	before, haveBefore := t.before.read()
	after, haveAfter := t.after.read()
	switch {
	case !haveBefore:
		file.Note = t.before.whyUnread("old")
	case !haveAfter:
		file.Note = t.after.whyUnread("new")
	case before.Exists && after.Exists && before.Size <= diff.MaxSize && before.Size == after.Size && slices.Equal(before.Content, after.Content):
		return file, 0, differs
	default:
		file.Diff, masked = diff.Compare(file.Path, before, after, reveal)
	}
	return file, masked, true
}
