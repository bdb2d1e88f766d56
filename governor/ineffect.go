package governor

import (
	"context"
	"slices"

	"github.com/filegov/filegov/internal/fsys"
	"github.com/filegov/filegov/pending"
)

// InEffectOptions adjust InEffect.
type InEffectOptions struct {
	// Run selects the requests of one run of an agent.
	Run string
	// InRootOf selects those in the root that holds this absolute path, if one does.
	InRootOf string
	Limit    int
}

// InEffect returns the requests that can be undone, in the order to undo them: latest first.
func (r *Reviewer) InEffect(ctx context.Context, opts InEffectOptions) (requests []Request, err error) {
	root := r.g.rootOf(opts.InRootOf)
	selected := func(e Effect) bool { return root == "" || e.Touches(root) }
	err = r.g.view(ctx, func(tx *pending.Tx) error {
		return r.each(tx, StatusExecuted, func(rec pending.Record) (bool, error) {
			if rec.Purged || opts.Run != "" && rec.Scope.Run != opts.Run {
				return true, nil
			}
			found, err := load(tx, rec)
			req, err := found.result(err)
			// A command that had no files at risk left nothing to undo.
			if slices.ContainsFunc(req.Ops, selected) {
				requests = append(requests, req)
			}
			return opts.Limit == 0 || len(requests) < opts.Limit, err
		})
	})
	return requests, explain(err)
}

// rootOf returns the innermost root, named or saved, that holds dir, or "".
func (g *Governor) rootOf(dir string) (innermost string) {
	if dir == "" {
		return ""
	}
	dir = fsys.RealPath(dir)
	for _, root := range realPaths(union(g.opts.Roots, g.opts.SavedRoots)) {
		if fsys.Within(root, dir) && len(root) > len(innermost) {
			innermost = root
		}
	}
	return innermost
}
