package governor

import (
	"context"
	"io"
	"slices"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/diff"
	"github.com/filegov/filegov/internal/text/secrets"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
)

// maxDiffs is how many diffs a Review has unless all are asked for.
const maxDiffs = 20

// ReviewOptions adjust Review.
type ReviewOptions struct {
	// Reveal leaves values that look like secrets unmasked.
	Reveal bool
	// All computes a diff for every overwrite, not only the first 20.
	All bool
}

// A Review is all that a person needs to decide on a request. It holds file
// content: never give it to the agent.
type Review struct {
	Request
	// Diffs are there while the request is pending; its content is dropped after.
	Diffs []Diff `json:"diffs,omitempty"`
	// OmittedDiffs counts those left out without ReviewOptions.All.
	OmittedDiffs int `json:"omitted_diffs,omitempty"`
}

// A Diff is what one overwrite changes in a file.
type Diff struct {
	Path string `json:"path"`
	// Text is the hunks of a unified diff, masked, and safe to print. If there
	// are none, Note says why.
	Text    string `json:"diff"`
	Note    string `json:"note,omitempty"`
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
}

// Review returns a request with its diffs, and with the warnings that only a reviewer gets.
func (r *Reviewer) Review(ctx context.Context, id ID, opts ReviewOptions) (Review, error) {
	var req *stored
	var open *sealed
	defer func() { open.close() }()
	err := r.g.view(ctx, func(tx *pending.Tx) (err error) {
		if req, err = get(tx, r.sees, id); err == nil && req.Status == StatusPending {
			open, err = loadSealed(tx, req)
		}
		return err
	})
	var review Review
	if review.Request, err = req.result(err); err != nil {
		return Review{}, err
	}
	masked := 0
	if !opts.Reveal {
		review.ExactContent, masked = secrets.Mask(review.ExactContent)
	}
	if open != nil {
		n, err := r.g.addDiffs(ctx, &review, open, opts)
		if masked += n; err != nil {
			return Review{}, explain(err)
		}
		r.g.warnOfUnsavedRoots(&review)
	}
	if masked > 0 {
		review.warn(newWarning("secrets_masked", "masked %s that may be secret; `files show --reveal %.10s` shows everything", words.Count(masked, "value"), id))
	}
	return review, nil
}

func (r *Review) warn(w Warning) { r.Warnings = append(slices.Clip(r.Warnings), w) }

func (g *Governor) warnOfUnsavedRoots(review *Review) {
	known := g.opts.SavedRoots
	if !g.opts.ProjectFiles { // an embedder has no config to save roots in
		known = union(known, g.opts.Roots)
	}
	known = paths.RealAll(known)
	for _, root := range review.Roots {
		if !slices.Contains(known, root) {
			review.warn(newWarning("unsaved_root", "%q is not a saved root; whoever made the request named it", root))
		}
	}
}

// addDiffs returns how many values it masked.
func (g *Governor) addDiffs(ctx context.Context, review *Review, req *sealed, opts ReviewOptions) (masked int, err error) {
	if review.RunByHost || !slices.ContainsFunc(review.Ops, func(e Effect) bool { return e.Op == OpOverwrite }) {
		return 0, nil
	}
	p, err := req.unseal()
	if err != nil {
		return 0, err
	}
	// A file that has been protected since is not read, even for a reviewer.
	pol, refusal := g.sealedPolicy(req, p)
	for i, f := range req.seal.Facts {
		switch {
		case f.Content == nil:
		case len(review.Diffs) == maxDiffs && !opts.All:
			review.OmittedDiffs++
		case refusal != nil:
			review.Diffs = append(review.Diffs, Diff{Path: p.Ops[i].Path, Note: asError(refusal).Message})
		case ctx.Err() != nil:
			return 0, ctx.Err()
		default:
			d, n, err := pol.diff(p.Ops[i], f, req.content, opts.Reveal)
			if err != nil {
				return 0, err
			}
			review.Diffs, masked = append(review.Diffs, d), masked+n
		}
	}
	return masked, nil
}

func (p *policy) diff(e Effect, f fact, content io.ReaderAt, reveal bool) (d Diff, masked int, err error) {
	d.Path = e.Path
	if max(e.Bytes, e.ReplacedBytes) > diff.MaxSize {
		d.Note = "too large to compare: " + words.Size(e.ReplacedBytes) + " becomes " + words.Size(e.Bytes)
		return d, 0, nil
	}
	after, err := io.ReadAll(f.Content.reader(content))
	if err != nil {
		return d, 0, err
	}
	var before []byte
	if f.Base != "" {
		if before, err = p.readHead(f.Base, diff.MaxSize+1); fsys.IsAbsent(err) {
			d.Note = "the file is gone, so the request is stale"
		} else if err != nil {
			d.Note = asError(err).Message
		}
		if err != nil {
			return d, 0, nil
		}
	}
	result := diff.Unified(before, after, reveal)
	d.Text, d.Added, d.Removed = result.Text, result.Added, result.Removed
	switch {
	case result.Binary:
		d.Note = "binary: " + words.Size(int64(len(before))) + " becomes " + words.Size(e.Bytes)
	case result.TooLarge:
		d.Note = "too large to compare"
	case d.Text == "" && f.Base == "":
		d.Note = "a new, empty file"
	case d.Text == "":
		d.Note = "the content stays the same"
	}
	if reveal {
		return d, 0, nil
	}
	return d, result.Masked, nil
}
