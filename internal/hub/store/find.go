package store

import (
	"context"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// Find is like [governor.Reviewer.Find].
func (s *Store) Find(ctx context.Context, p governor.Principal, prefix string) (governor.ID, governor.Token, error) {
	kinds := []string{"P-", "U-"}
	digits := strings.ToLower(prefix)
	if kind := strings.ToUpper(prefix[:min(2, len(prefix))]); slices.Contains(kinds, kind) {
		kinds = []string{kind}
		digits = digits[2:]
	}
	if len(digits) < 4 || strings.Trim(digits, "0123456789abcdef") != "" {
		return "", "", failure.Invalid("give an id (P-…) or a token (U-…), or at least four of its first digits", "%q is not an id or a token", prefix)
	}
	type match struct{ Name, ID string }
	var matches []match
	for _, kind := range kinds {
		from, name := "requests r", "r.id"
		if kind == "U-" {
			from, name = "undo_tokens t JOIN requests r ON r.id = t.request", "t.token"
		}
		var q query
		q.and(name+" >= ?", kind+digits)
		q.and(name+" < ?", kind+digits+"g") // which follows every hex digit
		q.inOrgs("m.org", p)
		rows, _ := s.pool.Query(ctx, "SELECT "+name+", r.id FROM "+from+" JOIN machines m ON m.id = r.machine"+q.where()+" ORDER BY 1 LIMIT 5", q.args...)
		found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[match])
		if err != nil {
			return "", "", explain(err)
		}
		matches = append(matches, found...)
	}
	if len(matches) == 0 {
		return "", "", errNoSuch(prefix)
	}
	if len(matches) > 1 {
		return "", "", failure.Invalid("give more digits", "%q is ambiguous: it matches %s, %s and maybe more", prefix, matches[0].Name, matches[1].Name)
	}
	id := governor.ID(matches[0].ID)
	if matches[0].Name != matches[0].ID {
		return id, governor.Token(matches[0].Name), nil
	}
	req, err := s.Request(ctx, p, id)
	return id, req.UndoToken, err
}

// FindRun returns the full name of a run that is on just one machine, and its latest request that is in effect.
func (s *Store) FindRun(ctx context.Context, p governor.Principal, opts governor.RewindOptions) (run string, latest governor.ID, err error) {
	const leastPrefix = 4
	var q query
	q.and("substring(n.name FOR length(?::bytea)) = ?", []byte(opts.Run))
	q.inOrgs("r.org", p)
	if opts.Agent != "" {
		q.and("r.agent = ?", []byte(opts.Agent))
	}
	rows, _ := s.pool.Query(ctx, `SELECT DISTINCT ON (n.name, r.machine) n.name, r.id, r.status = 'executed'
		FROM requests r, unnest(ARRAY[r.run, r.linked_run]) n (name)`+q.where()+`
		ORDER BY n.name, r.machine, r.status = 'executed' DESC, r.updated_at DESC LIMIT 2`, q.args...)
	type match struct {
		Name     []byte
		ID       governor.ID
		InEffect bool
	}
	matches, err := pgx.CollectRows(rows, pgx.RowToStructByPos[match])
	if err != nil {
		return "", "", explain(err)
	}
	isInexact := func(m match) bool { return string(m.Name) != opts.Run }
	if !opts.RunPrefix || len(opts.Run) < leastPrefix || len(matches) > 0 && !isInexact(matches[0]) {
		matches = slices.DeleteFunc(matches, isInexact)
	}
	switch {
	case len(matches) > 1:
		return "", "", failure.Invalid("give the whole name, or rewind it on its machine", "%q names several runs, or runs on several machines", opts.Run)
	case len(matches) == 0 || !matches[0].InEffect:
		return "", "", failure.New(governor.CodeNotFound, failure.HintList, "the hub knows of nothing to undo in the run %q", opts.Run)
	}
	return string(matches[0].Name), matches[0].ID, nil
}
