package ledger

import (
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// An Authority is a reviewer's name, and the orgs whose requests they may see.
type Authority struct {
	Name    string
	Orgs    []string
	AllOrgs bool
}

// MayReview reports whether the reviewer has authority in org.
func (who Authority) MayReview(org string) bool { return who.AllOrgs || slices.Contains(who.Orgs, org) }

// Authorize refuses a request of another org.
func (who Authority) Authorize(rec pending.Record) error {
	if !who.MayReview(rec.Scope.Org) {
		return failure.New(model.CodeForbidden, "ask a reviewer of the request's own org", "request %s belongs to an org that %s does not review", rec.ID, who.Name)
	}
	return nil
}

// Each visits the reviewer's records of one status, latest first, while visit returns true.
func (who Authority) Each(tx *pending.Tx, status model.Status, visit func(pending.Record) (bool, error)) error {
	for rec, err := range tx.Records(status) {
		more := true
		if err == nil && who.MayReview(rec.Scope.Org) {
			more, err = visit(rec)
		}
		if err != nil || !more {
			return err
		}
	}
	return nil
}
