package store

import (
	"context"
	"errors"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/tokens"
)

const tokenColumns = "id, role, org, name, created_at"

func scanToken(row pgx.CollectableRow) (tokens.Identity, error) {
	var who tokens.Identity
	err := row.Scan(&who.ID, &who.Role, &who.Org, &who.Name, &who.CreatedAt)
	who.CreatedAt = who.CreatedAt.UTC()
	return who, err
}

// CreateToken issues a token and returns its secret, which cannot be had again.
func (s *Store) CreateToken(ctx context.Context, role tokens.Role, org, name string) (tokens.Identity, string, error) {
	if role != tokens.Machine && role != tokens.Reviewer {
		return tokens.Identity{}, "", failure.Invalid("give --role machine or --role reviewer", "%q is not a role on a hub", role)
	}
	who, secret, err := tokens.Issue(role, org, name)
	if err != nil {
		return tokens.Identity{}, "", err
	}
	err = s.change(ctx, func(ctx context.Context, c *change) error {
		var machine *int64
		if role == tokens.Machine {
			err := c.QueryRow(ctx, `INSERT INTO machines (org, name) VALUES ($1, $2)
				ON CONFLICT (org, name) DO UPDATE SET name = excluded.name RETURNING id`, org, name).Scan(&machine)
			if err != nil {
				return err
			}
		}
		err := c.QueryRow(ctx, `INSERT INTO tokens (`+tokenColumns+`, sha256, machine) VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (machine) DO NOTHING RETURNING id`, who.ID, who.Role, org, name, who.CreatedAt, tokens.Hash(secret), machine).Scan(nil)
		if errors.Is(err, pgx.ErrNoRows) {
			return failure.New(governor.CodeExists, "give each machine a name of its own; to replace a token, revoke it first", "the machine %q of %q already has a token", name, org)
		}
		return err
	})
	if err != nil {
		return tokens.Identity{}, "", err
	}
	return who, secret, nil
}

// Tokens returns the tokens that are good, oldest first.
func (s *Store) Tokens(ctx context.Context) ([]tokens.Identity, error) {
	rows, _ := s.pool.Query(ctx, "SELECT "+tokenColumns+" FROM tokens ORDER BY created_at, name")
	all, err := pgx.CollectRows(rows, scanToken)
	return all, explain(err)
}

// Lookup returns whom secret stands for, or tokens.ErrUnknown. A reviewer's token
// is looked up each time. A machine's is checked again by whatever it goes on to do.
func (s *Store) Lookup(secret string) (tokens.Identity, error) {
	hash := tokens.Hash(secret)
	if who, ok := s.recent.get(hash); ok {
		return who, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), changeTimeout)
	defer cancel()
	rows, _ := s.pool.Query(ctx, "SELECT "+tokenColumns+" FROM tokens WHERE sha256 = $1", hash)
	who, err := pgx.CollectOneRow(rows, scanToken)
	if errors.Is(err, pgx.ErrNoRows) {
		return who, tokens.ErrUnknown
	}
	if err == nil && who.Role == tokens.Machine {
		s.recent.add(hash, who)
	}
	return who, explain(err)
}

// Revoke ends the one token that has the given id, secret or name, in org if
// that is set. For a machine's token, it also does what Leave does.
func (s *Store) Revoke(ctx context.Context, org, which string) (revoked tokens.Identity, err error) {
	err = s.change(ctx, func(ctx context.Context, c *change) error {
		var found []tokens.Identity
		matching := c.queue("SELECT "+tokenColumns+" FROM tokens WHERE $1 IN ('', org) AND ($2 IN (id, name) OR sha256 = $3)", org, which, tokens.Hash(which))
		matching.Query(func(rows pgx.Rows) (err error) {
			found, err = pgx.CollectRows(rows, scanToken)
			return err
		})
		if err := c.send(ctx); err != nil {
			return err
		}
		if len(found) == 0 { // which may be a mistyped secret, so it is not repeated
			return failure.New(governor.CodeNotFound, "`files-hub token list` shows their ids", "there is no such token")
		}
		if len(found) > 1 {
			var ids []string
			for _, who := range found {
				ids = append(ids, who.ID)
			}
			return failure.Invalid("nothing was revoked; give one id", "%q names several tokens: %s", which, strings.Join(ids, ", "))
		}
		revoked = found[0]
		if revoked.Role == tokens.Machine {
			if err := c.dismiss(ctx, revoked, "its token was revoked"); err != nil {
				return err
			}
		}
		c.queue("DELETE FROM tokens WHERE id = $1", revoked.ID)
		return nil
	})
	return revoked, err
}
