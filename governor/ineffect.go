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
	// Dir selects those in the root that holds this absolute path, if one does.
	Dir string
	// Path selects those that changed this absolute path, or something above or below it.
	Path  string
	Limit int
}

// InEffect returns the requests that can be undone, in the order to undo them: latest first.
func (r *Reviewer) InEffect(ctx context.Context, opts InEffectOptions) (requests []Request, err error) {
	var paths []string
	if opts.Path != "" {
		paths = append(paths, realEntry(opts.Path))
	}
	if root := r.g.rootOf(opts.Dir); root != "" {
		paths = append(paths, root)
	}
	err = r.g.view(ctx, func(tx *pending.Tx) error {
		return r.each(tx, StatusExecuted, func(rec pending.Record) (bool, error) {
			if rec.Purged || opts.Run != "" && rec.Scope.Run != opts.Run {
				return true, nil
			}
			found, err := load(tx, rec)
			req, err := found.result(err)
			// A command that had no files at risk left nothing to undo.
			if len(req.Ops) > 0 && !slices.ContainsFunc(paths, func(path string) bool { return !req.touches(path) }) {
				requests = append(requests, req)
			}
			return opts.Limit == 0 || len(requests) < opts.Limit, err
		})
	})
	return requests, explain(err)
}

func (req Request) touches(path string) bool {
	return slices.ContainsFunc(req.Ops, func(e Effect) bool { return e.touches(path) })
}

// rootOf returns the innermost root, named or saved, that holds dir, or "".
func (g *Governor) rootOf(dir string) (innermost string) {
	if dir == "" {
		return ""
	}
	dir = realPath(dir)
	for _, root := range realPaths(union(g.opts.Roots, g.opts.SavedRoots)) {
		if fsys.Within(root, dir) && len(root) > len(innermost) {
			innermost = root
		}
	}
	return innermost
}
