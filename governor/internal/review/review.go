package review

import (
	"context"
	"io"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/diff"
	"github.com/filegov/filegov/internal/text/secrets"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
)

// maxDiffs is how many diffs a Review has unless all are asked for.
const maxDiffs = 20

// Review returns a request with its diffs, and with the warnings that only a reviewer gets.
func (v *Reviews) Review(ctx context.Context, id model.ID, opts model.ReviewOptions) (model.Review, error) {
	var req *ledger.Stored
	defer func() { req.Close() }()
	err := v.Ledger.View(ctx, func(tx *pending.Tx) (err error) {
		if req, err = ledger.Get(tx, v.Who.Authorize, id); err == nil && req.Status == model.StatusPending {
			err = req.LoadSeal(tx)
		}
		return err
	})
	var review model.Review
	if review.Request, err = req.Result(err); err != nil {
		return model.Review{}, err
	}
	masked := 0
	review.ExactContent = req.Command()
	if !opts.Reveal {
		review.ExactContent, masked = secrets.Mask(review.ExactContent)
	}
	if req.Status == model.StatusPending {
		n, err := v.addDiffs(ctx, &review, req, opts)
		if masked += n; err != nil {
			return model.Review{}, failure.Explain(err)
		}
		v.warnOfUnsavedRoots(&review)
	}
	if masked > 0 {
		warn(&review, effects.NewWarning("secrets_masked", "masked %s that may be secret; `files show --reveal %.10s` shows everything", words.Count(masked, "value"), id))
	}
	return review, nil
}

func warn(r *model.Review, w model.Warning) { r.Warnings = append(slices.Clip(r.Warnings), w) }

func (v *Reviews) warnOfUnsavedRoots(review *model.Review) {
	known := v.Ledger.Settings.SavedRoots
	if !v.Ledger.Settings.ProjectFiles { // an embedder has no config to save roots in
		known = policy.Union(known, v.Ledger.Settings.Roots)
	}
	known = paths.RealAll(known)
	for _, root := range review.Roots {
		if !slices.Contains(known, root) {
			warn(review, effects.NewWarning("unsaved_root", "%q is not a saved root; whoever made the request named it", root))
		}
	}
}

// addDiffs returns how many values it masked.
func (v *Reviews) addDiffs(ctx context.Context, review *model.Review, req *ledger.Stored, opts model.ReviewOptions) (masked int, err error) {
	if review.RunByHost || !slices.ContainsFunc(review.Ops, func(e model.Effect) bool { return e.Op == model.OpOverwrite }) {
		return 0, nil
	}
	p := &req.Preview
	// A file that has been protected since is not read, even for a reviewer.
	pol, refusal := v.Ledger.SealedPolicy(req)
	for i, f := range req.Seal.Preconditions {
		switch {
		case f.Content == nil, !f.Content.Kept(): // a later diff of the file includes this one
		case len(review.Diffs) == maxDiffs && !opts.All:
			review.OmittedDiffs++
		case refusal != nil:
			review.Diffs = append(review.Diffs, model.Diff{Path: p.Ops[i].Path, Note: failure.From(refusal).Message})
		case ctx.Err() != nil:
			return 0, ctx.Err()
		default:
			d, n, err := diffOf(pol, p.Ops[i], f, req.Content, opts.Reveal)
			if err != nil {
				return 0, err
			}
			review.Diffs, masked = append(review.Diffs, d), masked+n
		}
	}
	return masked, nil
}

func diffOf(p *policy.Policy, e model.Effect, f simulate.Precondition, content io.ReaderAt, reveal bool) (d model.Diff, masked int, err error) {
	before := diff.File{Exists: f.Base != "", Size: e.ReplacedBytes}
	after := diff.File{Exists: true, Size: e.Bytes}
	if max(before.Size, after.Size) <= diff.MaxSize {
		if after.Content, err = io.ReadAll(f.Content.Reader(content)); err != nil {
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

// Reviews prepares requests for one reviewer to decide on.
type Reviews struct {
	Ledger *ledger.Ledger
	Who    ledger.Authority
}
