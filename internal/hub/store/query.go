package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/governor"
)

// A querier is the pool, or a change.
type querier interface {
	QueryRow(ctx context.Context, sql string, args ...any) pgx.Row
}

// A query gathers the conditions of a WHERE clause, and their arguments.
type query struct {
	conditions []string
	args       []any
}

// and adds a condition, in which each ? stands for arg.
func (q *query) and(condition string, arg any) {
	q.args = append(q.args, arg)
	q.conditions = append(q.conditions, strings.ReplaceAll(condition, "?", fmt.Sprint("$", len(q.args))))
}

// inOrgs keeps to what p may see. One org is spelt apart, so that an index gives its rows in order.
func (q *query) inOrgs(column string, p governor.Principal) {
	switch {
	case p.AllOrgs:
	case len(p.Orgs) == 1:
		q.and(column+" = ?", p.Orgs[0])
	default:
		q.and(column+" = ANY(?)", p.Orgs)
	}
}

func (q *query) where() string {
	if len(q.conditions) == 0 {
		return ""
	}
	return " WHERE " + strings.Join(q.conditions, " AND ")
}
