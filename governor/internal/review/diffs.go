package review

import (
	"context"
	"io"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/runs"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/diff"
	"github.com/filegov/filegov/internal/text/view"
)

// maxDiffs is how many diffs a Review has unless all are asked for.
const maxDiffs = 20

// addDiffs compares what a pending request would write with the files. It returns how many values it masked.
func (v *Reviews) addDiffs(ctx context.Context, review *model.Review, req *ledger.Stored, opts model.ReviewOptions) (masked int, err error) {
	if review.RunByHost {
		return 0, nil
	}
	search, stale := view.NewSearch(opts.Find), staleSet(*review)
	for i, f := range req.Seal.Preconditions {
		e := review.Ops[i]
		// A version that is not kept is part of a later diff of the same file.
		if f.Content == nil || !f.Content.Kept() || !search.Effect(e, review.Roots) {
			continue
		}
		if len(review.Diffs) == maxDiffs && !opts.All {
			review.OmittedDiffs++
			continue
		}
		// A file that has been protected since is not read, even for a reviewer.
		pol, refusal := v.ledger.SealedPolicy(req)
		d, inDiff := model.Diff{Path: e.Path}, 0
		switch {
		case ctx.Err() != nil:
			return 0, ctx.Err()
		case refusal != nil:
			d.Note = failure.From(refusal).Message
		case stale[i]: // a diff would count the later edits as the agent's
			d.Note = "not compared, as the request is stale"
		default:
			d, inDiff, err = diffOf(pol, e, f, req.Content, opts.Reveal)
			if err != nil {
				return 0, err
			}
		}
		review.Diffs = append(review.Diffs, d)
		masked += inDiff
	}
	return masked, nil
}

// addPastDiffs adds what a request that has run did to the files that it wrote, for as
// long as the trash keeps the versions. If they cannot be read, the rest is still worth showing.
func (v *Reviews) addPastDiffs(ctx context.Context, review *model.Review, opts model.ReviewOptions) {
	search := view.NewSearch(opts.Find)
	writes := slices.DeleteFunc(slices.Clone(review.Ops), func(e model.Effect) bool { return e.Op != model.OpOverwrite })
	if len(writes) == 0 {
		return
	}
	written, shown := effects.NewPathSet(writes), 0
	wanted := func(path string) bool {
		if !written.Covers(path) || !search.Path(path, review.Roots) {
			return false
		}
		shown++
		return shown <= maxDiffs || opts.All
	}
	changes, err := runs.New(v.ledger, v.who).Only(wanted).Diff(ctx, model.DiffOptions{ID: review.ID, Reveal: opts.Reveal})
	if err != nil {
		review.Diffs = []model.Diff{{Path: writes[0].Path, Note: "not compared: " + failure.From(err).Message}}
		return
	}
	for _, file := range changes.Files {
		review.Diffs = append(review.Diffs, file.Diff)
	}
	if !opts.All {
		review.OmittedDiffs = max(0, shown-maxDiffs)
	}
	review.Warnings = view.MergeWarnings(review.Warnings, changes.Warnings)
}

func diffOf(p *policy.Policy, e model.Effect, f simulate.Precondition, content io.ReaderAt, reveal bool) (d model.Diff, masked int, err error) {
	before := diff.File{Exists: f.Base != "", Size: e.ReplacedBytes}
	after := diff.File{Exists: true, Size: e.Bytes}
	if max(before.Size, after.Size) <= diff.MaxSize {
		after.Content, err = io.ReadAll(f.Content.Reader(content))
		if err != nil {
			return d, 0, err
		}
		if before.Exists {
			before.Content, err = p.ReadHead(f.Base, diff.MaxSize+1)
			before.Size = int64(len(before.Content))
		}
	}
	switch {
	case fsys.IsAbsent(err):
		return model.Diff{Path: e.Path, Note: "the file is gone, so the request is stale"}, 0, nil
	case err != nil:
		return model.Diff{Path: e.Path, Note: failure.From(err).Message}, 0, nil
	}
	d, masked = diff.Compare(e.Path, before, after, reveal)
	return d, masked, nil
}
