// Package store keeps all of a hub's state in PostgreSQL, which also does the
// locking and signalling between copies of the hub.
//
// Whatever may hold a path, a reason or a diff is encrypted. Ids, statuses,
// times, and the names of orgs, machines, agents, runs and reviewers are not.
//
// A transaction locks a machine, then requests, then orders, and the log last.
package store

import (
	"context"
	"embed"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

//go:embed migrations
var migrations embed.FS

// The first halves of the advisory locks' keys.
const (
	lockSetup = 0x66677601 + iota
	lockLog
	lockChannel
)

const (
	defaultConnections = 16
	connectTimeout     = 10 * time.Second
)

// A Store is an open database.
type Store struct {
	pool    *pgxpool.Pool
	key     Key
	signals signals
	recent  recentMachines
}

// Open checks the key and brings the schema up to date. It makes keyFile only
// for an empty database. With a wrong key or a newer schema it changes nothing.
func Open(ctx context.Context, url, keyFile string) (*Store, error) {
	cfg, err := parseURL(url)
	if err != nil {
		return nil, err
	}
	s := &Store{}
	if err := s.setUp(ctx, cfg.ConnConfig, keyFile); err != nil {
		return nil, err
	}
	s.pool, err = pgxpool.NewWithConfig(context.WithoutCancel(ctx), cfg)
	return s, err
}

func parseURL(url string) (*pgxpool.Config, error) {
	cfg, err := pgxpool.ParseConfig(url)
	if err != nil { // whose text may repeat a password
		return nil, failure.Invalid("give one such as postgres://USER@HOST/NAME", "--database is not a PostgreSQL connection string")
	}
	if !strings.Contains(url, "pool_max_conns") {
		cfg.MaxConns = defaultConnections
	}
	if cfg.ConnConfig.ConnectTimeout == 0 {
		cfg.ConnConfig.ConnectTimeout = connectTimeout
	}
	params := cfg.ConnConfig.RuntimeParams
	params["application_name"] = "files-hub"
	// The locks below rely on each statement seeing what has been committed.
	params["default_transaction_isolation"] = "read committed"
	// A copy that freezes or is cut off must not keep its locks.
	params["idle_in_transaction_session_timeout"] = "30s"
	return cfg, nil
}

func (s *Store) setUp(ctx context.Context, cfg *pgx.ConnConfig, keyFile string) error {
	conn, err := pgx.ConnectConfig(ctx, cfg)
	if err != nil {
		return failure.New(governor.CodeFailed, "nothing was changed; check --database, and that PostgreSQL is running", "cannot reach the database: %s", oneLine(err))
	}
	defer conn.Close(context.WithoutCancel(ctx)) // which releases the lock
	if _, err := conn.Exec(ctx, "SELECT pg_advisory_lock($1, 0)", lockSetup); err != nil {
		return errSetup(err)
	}
	db := stdlib.OpenDB(*cfg)
	defer db.Close()
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	schema, err := goose.NewProvider(goose.DialectPostgres, db, files)
	if err != nil {
		return err
	}
	found, known, err := schema.GetVersions(ctx)
	if err != nil {
		return errSetup(err)
	}
	if found > known {
		return failure.New(governor.CodeDamaged, "nothing was changed; upgrade this files-hub", "the database has schema %d, which is newer than the %d that this files-hub knows", found, known)
	}
	var check []byte
	if found > 0 {
		err := conn.QueryRow(ctx, "SELECT sealed_check FROM key_check").Scan(&check)
		if err != nil && !errors.Is(err, pgx.ErrNoRows) {
			return errSetup(err)
		}
	}
	s.key, err = keyFor(keyFile, check)
	if err != nil {
		return err
	}
	if _, err := schema.Up(ctx); err != nil {
		return errSetup(err)
	}
	if check == nil {
		if _, err := conn.Exec(ctx, "INSERT INTO key_check (sealed_check) VALUES ($1)", s.key.Seal(keyCheck, nil)); err != nil {
			return errSetup(err)
		}
	}
	return nil
}

func errSetup(err error) error {
	return failure.New(governor.CodeFailed, "give the hub a database of its own, in which its user may create tables", "cannot set up the database: %s", oneLine(err))
}

func oneLine(err error) string { return strings.Join(strings.Fields(err.Error()), " ") }

// Close ends the connections.
func (s *Store) Close() { s.pool.Close() }

// Key returns the key that the database is encrypted with.
func (s *Store) Key() Key { return s.key }

// Ping fails unless the database answers.
func (s *Store) Ping(ctx context.Context) error { return explain(s.pool.Ping(ctx)) }

// explain words an error for a caller, who is not told the database's address.
func explain(err error) error {
	if _, ours := errors.AsType[*governor.Error](err); err == nil || ours {
		return err
	}
	e := failure.New(governor.CodeBusy, "try again; asking twice for the same thing is safe", "the hub's database does not answer")
	// Classes 08 and 57 are lost connections and shutdowns, and 40 and 53 pass by themselves.
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !slices.Contains([]string{"08", "40", "53", "57"}, refusal.Code[:2]) {
		e = failure.New(governor.CodeFailed, "the hub's operator can see why in PostgreSQL's log", "the hub's database refused with the code %s", refusal.Code)
	}
	e.Cause = err
	return e
}
