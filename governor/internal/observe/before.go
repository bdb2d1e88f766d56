package observe

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A Prepared call has its checkpoint, and can be opened if it is to run. It is
// also the policy's source of origins.
type Prepared struct {
	observer *Observer
	scope    scope
	call     model.Call
	paths    []string // real, and all that the call names
	roots    []*preparedRoot
}

type preparedRoot struct {
	path  string
	maker string
	index *checkpoint.Index
	began time.Time
}

// Preview returns the origins as the last checkpoints have them, and takes none.
// The call cannot be opened.
func (o *Observer) Preview(s scope, c model.Call) *Prepared {
	p := &Prepared{observer: o, scope: s, call: c}
	if c.Reach == model.ReachNone || len(o.settings.Roots) == 0 {
		return p
	}
	named := slices.Clone(c.Writes)
	for _, op := range slices.Concat(c.AtRisk, c.Searched) {
		named = append(named, op.Path, cmp.Or(op.To, op.Path))
	}
	p.paths = realEnds(named)
	places := p.paths
	if c.Reach != model.ReachPaths {
		places = append(slices.Clip(places), paths.Real(cmp.Or(c.Dir, "/")))
	}
	roots := o.rootsAt(places)
	// An agent that steps out of its project, as into /tmp, can still reach back.
	if len(roots) == 0 && c.Reach != model.ReachPaths {
		roots = o.rootsOfRun(s)
	}
	for _, root := range roots {
		p.roots = append(p.roots, &preparedRoot{path: root, maker: makerOf(s)})
	}
	return p
}

// rootsOfRun returns the roots in which a run has worked lately.
func (o *Observer) rootsOfRun(s scope) []string {
	return slices.DeleteFunc(o.Roots(), func(root string) bool {
		v := &visit{Observer: o, path: root}
		return v.load() != nil || !slices.ContainsFunc(v.Runs, func(r reminder) bool { return r.Scope == s })
	})
}

// realEnds returns each path's own entry and, if that is a link, where it leads.
func realEnds(named []string) (ends []string) {
	resolver := paths.Resolver{}
	for _, path := range named {
		path = filepath.Clean(path)
		ends = append(ends, resolver.OfEntry(path), resolver.Of(path))
	}
	slices.Sort(ends)
	return slices.Compact(ends)
}

// Prepare durably checkpoints all that the call may change, and closes the
// run's earlier calls.
func (o *Observer) Prepare(ctx context.Context, s scope, c model.Call) (*Prepared, error) {
	if c.Reach != model.ReachNone && c.Reach != model.ReachPaths {
		if err := o.checkNotMoved(paths.Real(cmp.Or(c.Dir, "/"))); err != nil {
			return nil, err
		}
	}
	p := o.Preview(s, c)
	roots := p.roots
	p.roots = nil
	for _, r := range roots {
		r.began = time.Now()
		err := o.visitAll(ctx, []string{r.path}, func(v *visit) error {
			err := v.advance(event{scope: v.scopeFor(s), whole: c.Reach != model.ReachPaths, paths: p.paths})
			if err != nil {
				return err
			}
			r.maker = makerOf(v.scopeFor(s))
			p.roots = append(p.roots, r)
			r.index, err = v.root.Index()
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return p, nil
}

// rootOf returns nil if path is in none of the call's roots.
func (p *Prepared) rootOf(path string) *preparedRoot {
	for _, r := range p.roots {
		if paths.Within(r.path, path) {
			return r
		}
	}
	return nil
}

// indexOf returns a nil index if there is none, or it cannot be read. Nothing is then known of path.
func (p *Prepared) indexOf(path string) (index *checkpoint.Index, maker string) {
	r := p.rootOf(path)
	if r == nil {
		return nil, ""
	}
	if r.index == nil {
		r.index, _ = p.observer.store.Read(r.path)
	}
	return r.index, r.maker
}

// Covers reports whether a real path is in a root that is checkpointed for the call.
func (p *Prepared) Covers(path string) bool { return p.rootOf(path) != nil }

// MadeByRun reports whether all at or below a real path was created by the run,
// and changed by nobody else.
func (p *Prepared) MadeByRun(path string) bool {
	index, maker := p.indexOf(path)
	return index.MadeBy(maker, path)
}

// HoldsMoved reports whether something at or below a real path was moved there.
func (p *Prepared) HoldsMoved(path string) bool {
	index, _ := p.indexOf(path)
	return index.HoldsMoved(path)
}

// Holds reports whether the call will be recorded, and the record could bring
// back all that is at those real paths.
func (p *Prepared) Holds(atRisk []string) bool {
	return len(p.roots) > 0 && !slices.ContainsFunc(atRisk, func(path string) bool {
		index, _ := p.indexOf(path)
		_, inGit := gitDirOf(path)
		return !index.Holds(path) || inGit
	})
}

// Open durably notes that the call is about to run.
func (p *Prepared) Open(ctx context.Context, consent Consent) error {
	// The root in which the call has most to do comes first, and gets its grant.
	roots := slices.Clone(p.roots)
	if i := slices.IndexFunc(roots, func(r *preparedRoot) bool { return overlapsAny(p.paths, r.path) }); i > 0 {
		roots[0], roots[i] = roots[i], roots[0]
	}
	for _, r := range roots {
		c := &call{
			ID:       p.call.ID,
			Command:  ledger.KeptCommand(p.call.Content),
			Started:  r.began.UnixNano(),
			Anywhere: p.call.Reach != model.ReachPaths,
			Consent:  consent,
		}
		if !c.Anywhere {
			c.Paths = p.paths
		}
		err := p.observer.visit(ctx, r.path, func(v *visit) error {
			c.Scope = v.scopeFor(p.scope)
			// Some hosts give equal calls one id. The next after-event is this call's.
			v.Calls = slices.DeleteFunc(v.Calls, func(old *call) bool { return old.Closed && old.ID == c.ID && old.Scope == c.Scope })
			v.Calls = append(v.Calls, c)
			v.noteRun(p.scope)
			v.noteFirstCall(p.scope)
			return nil
		})
		if err != nil {
			return err
		}
		consent.Grant = ""
	}
	return nil
}
