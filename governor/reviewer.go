package governor

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
)

// A Principal is a person who reviews. With no Orgs and without AllOrgs, they
// have no authority at all.
type Principal struct {
	Name    string // for the audit log
	Orgs    []string
	AllOrgs bool
}

// A Reviewer decides and undoes the requests of its orgs; others are
// ErrForbidden. Never give one to an agent.
type Reviewer struct {
	g    *Governor
	name string
	orgs []string
	all  bool
}

// Reviewer returns a handle that acts as p.
func (g *Governor) Reviewer(p Principal) *Reviewer {
	return &Reviewer{g: g, name: cmp.Or(p.Name, "reviewer"), orgs: slices.Clone(p.Orgs), all: p.AllOrgs}
}

func (r *Reviewer) reviews(org string) bool { return r.all || slices.Contains(r.orgs, org) }

func (r *Reviewer) sees(rec pending.Record) error {
	if !r.reviews(rec.Scope.Org) {
		return newError(CodeForbidden, "ask a reviewer of the request's own org", "request %s belongs to an org that %s does not review", rec.ID, r.name)
	}
	return nil
}

// refused audits an attempt to decide without authority, and returns err.
func (r *Reviewer) refused(ctx context.Context, id ID, err error) error {
	if errors.Is(err, ErrForbidden) {
		r.g.audit(ctx, pending.Event{Type: "refused", Actor: r.name, Request: id, Detail: string(CodeForbidden) + ": " + err.Error()})
	}
	return err
}

// Status returns a request as it stands.
func (r *Reviewer) Status(ctx context.Context, id ID) (Request, error) {
	return r.g.status(ctx, r.sees, id)
}

// Wait is like [Agent.Wait].
func (r *Reviewer) Wait(ctx context.Context, id ID) (Request, error) {
	return r.g.wait(ctx, r.sees, id)
}

// ListOptions adjust List.
type ListOptions struct {
	// Statuses selects requests; if it is empty, all are listed.
	Statuses []Status
	// Limit keeps only so many: those that changed last.
	Limit int
}

var allStatuses = []Status{
	StatusPending, StatusGranted, StatusRunning, StatusExecuted, StatusUndone, StatusDenied,
	StatusCancelled, StatusExpired, StatusStale, StatusFailed, StatusDamaged,
}

// List returns the requests of the reviewer's orgs, oldest first.
func (r *Reviewer) List(ctx context.Context, opts ListOptions) ([]Request, error) {
	if len(opts.Statuses) == 0 {
		opts.Statuses = allStatuses
	}
	for _, status := range opts.Statuses {
		if !slices.Contains(allStatuses, status) {
			return nil, newError(CodeInvalid, "the statuses are "+strings.Join(paths.Retype[string](allStatuses), ", "), "%q is not a status", status)
		}
	}
	var found []*stored
	// Reading keeps to one core, so a long list is decoded meanwhile on another.
	const batch = 256
	var decoders sync.WaitGroup
	decode := func(requests []*stored) {
		for _, req := range requests {
			_, _ = req.preview() // an error comes again below
		}
	}
	err := r.g.view(ctx, func(tx *pending.Tx) error {
		for _, status := range union(nil, opts.Statuses) {
			first := len(found)
			err := r.each(tx, status, func(rec pending.Record) (bool, error) {
				req, err := load(tx, rec)
				if found = append(found, req); len(found)%batch == 0 && opts.Limit == 0 {
					latest := found[len(found)-batch:]
					decoders.Go(func() { decode(latest) })
				}
				return len(found)-first != opts.Limit, err
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
	if decoders.Wait(); err != nil {
		return nil, explain(err)
	}
	if opts.Limit > 0 && len(found) > opts.Limit {
		slices.SortFunc(found, func(a, b *stored) int { return b.Updated.Compare(a.Updated) })
		found = found[:opts.Limit]
	}
	slices.Reverse(found)
	slices.SortStableFunc(found, func(a, b *stored) int { return a.Created.Compare(b.Created) })
	requests := make([]Request, len(found))
	for i := 0; i < len(found) && err == nil; i++ {
		requests[i], err = found[i].request()
	}
	return requests, err
}

// each visits the reviewer's records of one status, latest first, while visit returns true.
func (r *Reviewer) each(tx *pending.Tx, status Status, visit func(pending.Record) (bool, error)) error {
	for rec, err := range tx.Records(status) {
		more := true
		if err == nil && r.reviews(rec.Scope.Org) {
			more, err = visit(rec)
		}
		if err != nil || !more {
			return err
		}
	}
	return nil
}

// Find resolves what a person typed: an id or a token, or four or more of its
// first digits, with or without the "P-" or "U-". For an id, the token is that
// request's own, if it has one.
func (r *Reviewer) Find(ctx context.Context, prefix string) (ID, Token, error) {
	kinds, digits := []string{"P-", "U-"}, strings.ToLower(prefix)
	if kind := strings.ToUpper(prefix[:min(2, len(prefix))]); slices.Contains(kinds, kind) {
		kinds, digits = []string{kind}, digits[2:]
	}
	if len(digits) < 4 || strings.Trim(digits, "0123456789abcdef") != "" {
		return "", "", newError(CodeInvalid, "give an id (P-…) or a token (U-…), or at least four of its first digits", "%q is not an id or a token", prefix)
	}
	var names []string
	var id ID
	var token Token
	refusal := errNoSuch(prefix)
	err := r.g.view(ctx, func(tx *pending.Tx) error {
		for _, kind := range kinds {
			for rec, err := range tx.Match(kind + digits) {
				if err != nil {
					return err
				} else if err := r.sees(rec); err != nil {
					refusal = err
					continue
				}
				id, token = rec.ID, cmp.Or(rec.Tokens...)
				if kind == "P-" {
					names = append(names, string(id))
				}
				for _, t := range rec.Tokens {
					if strings.HasPrefix(string(t), kind+digits) && !slices.Contains(names, string(t)) {
						names, token = append(names, string(t)), t
					}
				}
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return "", "", explain(err)
	case len(names) == 0:
		return "", "", refusal
	case len(names) > 1:
		return "", "", newError(CodeInvalid, "give more digits", "%q is ambiguous: it matches %s", prefix, strings.Join(names, ", "))
	}
	return id, token, nil
}
