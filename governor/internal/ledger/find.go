package ledger

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/pending"
)

// Find resolves an id or a token, or its first digits, among the requests that who may see.
func (l *Ledger) Find(ctx context.Context, who Authority, prefix string) (model.ID, model.Token, error) {
	kinds := []string{"P-", "U-"}
	digits := strings.ToLower(prefix)
	if kind := strings.ToUpper(prefix[:min(2, len(prefix))]); slices.Contains(kinds, kind) {
		kinds = []string{kind}
		digits = digits[2:]
	}
	if len(digits) < 4 || strings.Trim(digits, "0123456789abcdef") != "" {
		return "", "", failure.New(model.CodeInvalid, "give an id (P-…) or a token (U-…), or at least four of its first digits", "%q is not an id or a token", prefix)
	}
	var names []string
	var id model.ID
	var token model.Token
	refusal := ErrNoSuch(prefix)
	err := l.View(ctx, func(tx *pending.Tx) error {
		for _, kind := range kinds {
			for rec, err := range tx.Match(kind + digits) {
				if err != nil {
					return err
				} else if err := who.Authorize(rec); err != nil {
					refusal = err
					continue
				}
				id = rec.ID
				token = cmp.Or(rec.Tokens...)
				if kind == "P-" {
					names = append(names, string(id))
				}
				for _, t := range rec.Tokens {
					if strings.HasPrefix(string(t), kind+digits) { // all the requests of a rewound run have it
						names = policy.Union(names, []string{string(t)})
						token = t
					}
				}
			}
		}
		return nil
	})
	switch {
	case err != nil:
		return "", "", failure.Explain(err)
	case len(names) == 0:
		return "", "", refusal
	case len(names) > 1:
		return "", "", failure.New(model.CodeInvalid, "give more digits", "%q is ambiguous: it matches %s", prefix, strings.Join(names, ", "))
	}
	return id, token, nil
}
