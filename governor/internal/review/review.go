package review

import (
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/secrets"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
)

// Reviews prepares requests for one reviewer to decide on.
type Reviews struct {
	ledger *ledger.Ledger
	who    ledger.Authority
}

// New returns the Reviews of who.
func New(l *ledger.Ledger, who ledger.Authority) *Reviews { return &Reviews{l, who} }

// Review returns a request with its diffs and evidence, and with the warnings that only a reviewer gets.
func (v *Reviews) Review(ctx context.Context, id model.ID, opts model.ReviewOptions) (model.Review, error) {
	req, err := load(ctx, v.ledger, v.who, id)
	if err != nil {
		return model.Review{}, err
	}
	defer req.Close()
	review := model.Review{Request: req.Request()}
	masked := 0
	review.ExactContent = req.Command()
	if !opts.Reveal {
		review.ExactContent, masked = secrets.Mask(review.ExactContent)
	}
	if err := v.addParts(ctx, &review); err != nil {
		return model.Review{}, err
	}
	if review.Status == model.StatusPending {
		if !opts.Brief {
			if err := v.addEvidence(ctx, &review, req); err != nil {
				return model.Review{}, failure.Explain(err)
			}
		}
		inDiffs, err := v.addDiffs(ctx, &review, req, opts)
		if err != nil {
			return model.Review{}, failure.Explain(err)
		}
		masked += inDiffs
		v.warnOfUnsavedRoots(&review)
	}
	if review.UndoToken != "" && !review.Purged {
		v.addPastDiffs(ctx, &review, opts)
	}
	if masked > 0 {
		warn(&review, effects.NewWarning("secrets_masked", "masked %s that may be secret; `files show --reveal %.10s` shows everything", words.Count(masked, "value"), id))
	}
	return review, nil
}

// load reads a request, and its seal if it is pending. The caller closes it.
func load(ctx context.Context, l *ledger.Ledger, who ledger.Authority, id model.ID) (req *ledger.Stored, err error) {
	err = l.View(ctx, func(tx *pending.Tx) (err error) {
		req, err = ledger.Get(tx, who.Authorize, id)
		if err != nil || req.Status != model.StatusPending {
			return err
		}
		return req.LoadSeal(tx)
	})
	if err != nil {
		req.Close()
		return nil, failure.Explain(err)
	}
	return req, nil
}

func (v *Reviews) addEvidence(ctx context.Context, review *model.Review, req *ledger.Stored) (err error) {
	if review.StaleOps, err = recheck(ctx, v.ledger, req, &review.Request); err != nil {
		return err
	}
	if err := v.addOverlaps(ctx, review); err != nil {
		return err
	}
	if pol, err := v.ledger.SealedPolicy(req); err == nil { // else recheck has warned of it
		review.OtherCopies = otherCopies(ctx, pol, *review)
	}
	return ctx.Err()
}

// addParts ties together a request that was approved in part, and that part.
func (v *Reviews) addParts(ctx context.Context, review *model.Review) error {
	switch {
	case review.ReplacedBy != "":
		part, err := v.ledger.Status(ctx, v.who.Authorize, review.ReplacedBy)
		if err != nil {
			return err
		}
		review.Part = &part
		review.LeftOut = effects.Without(review.Ops, part.Ops)
	case review.MadeFrom != "":
		whole, err := v.ledger.Status(ctx, v.who.Authorize, review.MadeFrom)
		if errors.Is(err, model.ErrNotFound) { // the store was rebuilt from the trash
			return nil
		} else if err != nil {
			return err
		}
		review.LeftOut = effects.Without(whole.Ops, review.Ops)
	}
	return nil
}

func warn(r *model.Review, w model.Warning) { r.Warnings = append(slices.Clip(r.Warnings), w) }

func (v *Reviews) warnOfUnsavedRoots(review *model.Review) {
	known := v.ledger.Settings.SavedRoots
	if !v.ledger.Settings.ProjectFiles { // an embedder has no config to save roots in
		known = policy.Union(known, v.ledger.Settings.Roots)
	}
	known = paths.RealAll(known)
	for _, root := range review.Roots {
		if !slices.ContainsFunc(known, func(dir string) bool { return paths.Within(dir, root) }) {
			warn(review, effects.NewWarning("unsaved_root", "%q is not a saved root; whoever made the request named it", root))
		}
	}
}
