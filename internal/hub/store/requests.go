package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/internal/text/words"
)

// warnNotDone marks a request whose last order failed.
const warnNotDone = eventNotDone

// selectRequests leaves out an open decision on a request that no longer waits: it can only fail.
const selectRequests = `SELECT r.id, m.id, m.org, m.name, r.sealed_review, r.sealed_failure, coalesce(o.number, 0), coalesce(o.action, ''), o.actor
	FROM requests r JOIN machines m ON m.id = r.machine
	LEFT JOIN LATERAL (SELECT number, action, actor FROM orders
		WHERE request = r.id AND done_at IS NULL AND NOT dry_run AND (action = 'undo') = (r.status <> 'pending') LIMIT 1) o ON true`

// A storedRequest is a row of requests, without its diffs.
type storedRequest struct {
	governor.Review
	machine machine
	order   int64 // the open one, if Queued is set
}

func scanRequest(k Key, row pgx.Row) (s storedRequest, err error) {
	var id, action string
	var review, whyNot, actor []byte
	if err := row.Scan(&id, &s.machine.id, &s.machine.org, &s.machine.name, &review, &whyNot, &s.order, &action, &actor); err != nil {
		return s, err
	}
	s.Review, err = unseal[governor.Review](k, "review of "+id, review)
	if err != nil {
		return s, err
	}
	s.Request = FromMachine(s.Request, s.machine.name)
	s.Queued = governor.Action(action)
	s.QueuedBy = string(actor)
	why, err := unseal[string](k, "failure of "+id, whyNot)
	if why != "" {
		s.Warnings = append(s.Warnings, governor.Warning{Code: warnNotDone, Message: why})
	}
	return s, err
}

func isFailure(w governor.Warning) bool { return w.Code == warnNotDone }

// FromMachine completes a request that the named machine has sent.
func FromMachine(req governor.Request, machine string) governor.Request {
	req.Machine = machine
	AddRawPaths(req.Ops, req.Back, req.Stays)
	return req
}

// AddRawPaths fills in the fields that only JSON needs, and that machines do not send.
func AddRawPaths(lists ...[]governor.Effect) {
	for _, effects := range lists {
		for i := range effects {
			e := &effects[i]
			e.PathBase64 = paths.RawIfNotUTF8(e.Path)
			e.ToBase64 = paths.RawIfNotUTF8(e.To)
			e.ViaBase64 = paths.RawIfNotUTF8(e.Via)
			e.SameAsBase64 = paths.RawIfNotUTF8(e.SameAs)
		}
	}
}

// errNoSuch is also the answer for another org's request.
func errNoSuch(name string) error {
	return failure.New(governor.CodeNotFound, failure.HintList, "there is no request %q", name)
}

func getRequest(ctx context.Context, db querier, k Key, p governor.Principal, id governor.ID) (storedRequest, error) {
	if !protocol.IsName("P-", string(id)) {
		return storedRequest{}, errNoSuch(string(id))
	}
	var q query
	q.and("r.id = ?", string(id))
	// With r.org, a plan made while the table was small would read all of the org's requests.
	q.inOrgs("m.org", p)
	found, err := scanRequest(k, db.QueryRow(ctx, selectRequests+q.where(), q.args...))
	if errors.Is(err, pgx.ErrNoRows) {
		return storedRequest{}, errNoSuch(string(id))
	}
	return found, explain(err)
}

// lockRequest locks first and reads then, so that it sees the order of whoever held the lock.
func (c *change) lockRequest(ctx context.Context, p governor.Principal, id governor.ID) (storedRequest, error) {
	locked := false
	c.queue("SELECT FROM requests WHERE id = $1 FOR UPDATE", escape.Line(string(id))).Exec(func(tag pgconn.CommandTag) error {
		locked = tag.RowsAffected() > 0
		return nil
	})
	found, err := getRequest(ctx, c, c.key, p, id)
	if err == nil && !locked { // it arrived between the two statements
		return c.lockRequest(ctx, p, id)
	}
	return found, err
}

// Request returns a request as its machine last reported it, without diffs.
func (s *Store) Request(ctx context.Context, p governor.Principal, id governor.ID) (governor.Review, error) {
	found, err := getRequest(ctx, s.pool, s.key, p, id)
	return found.Review, err
}

// Review is Request with the diffs, which are kept only while it is pending.
func (s *Store) Review(ctx context.Context, p governor.Principal, id governor.ID) (governor.Review, error) {
	review, err := s.Request(ctx, p, id)
	AddRawPaths(review.LeftOut)
	if review.Part != nil {
		*review.Part = FromMachine(*review.Part, review.Machine)
	}
	if err != nil || review.Status != governor.StatusPending {
		return review, err
	}
	var sealed []byte
	if err := s.pool.QueryRow(ctx, "SELECT (SELECT sealed_diffs FROM requests WHERE id = $1)", string(id)).Scan(&sealed); err != nil {
		return review, explain(err)
	}
	review.Diffs, err = unseal[[]governor.Diff](s.key, "diffs of "+string(id), sealed)
	return review, err
}

// List is like [governor.Reviewer.List]. Paths are encrypted, so Find and Root read each request until Limit is reached.
func (s *Store) List(ctx context.Context, p governor.Principal, opts governor.ListOptions) ([]governor.Request, error) {
	sql, args, err := listQuery(p, opts)
	if err != nil {
		return nil, err
	}
	search := view.NewSearch(opts.Find)
	inRoot := func(root string) bool { return paths.Overlap(root, filepath.Clean(opts.Root)) }
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	rows, _ := s.pool.Query(ctx, sql, args...)
	defer rows.Close()
	requests := []governor.Request{}
	for rows.Next() {
		found, err := scanRequest(s.key, rows)
		if err != nil {
			return nil, explain(err)
		}
		if (opts.Root == "" || slices.ContainsFunc(found.Roots, inRoot)) && search.Request(found.Request) {
			requests = append(requests, found.Request)
		}
		if readsEach(opts) && opts.Limit > 0 && len(requests) == opts.Limit {
			stop() // or closing the rows would read all the rest
			break
		}
	}
	slices.Reverse(requests)
	slices.SortStableFunc(requests, func(a, b governor.Request) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return requests, explain(rows.Err())
}

func readsEach(opts governor.ListOptions) bool { return opts.Find != "" || opts.Root != "" }

func listQuery(p governor.Principal, opts governor.ListOptions) (sql string, args []any, err error) {
	known := view.Statuses()
	var names []string
	for _, status := range opts.Statuses {
		if !slices.Contains(known, status) {
			return "", nil, failure.Invalid("the statuses are "+words.Join(known, ", "), "%q is not a status", status)
		}
		names = append(names, "'"+string(status)+"'")
	}
	if opts.Root != "" && !filepath.IsAbs(opts.Root) {
		return "", nil, failure.Invalid("give the root's full path", "%q is not absolute", opts.Root)
	}
	var q query
	q.inOrgs("r.org", p)
	if len(names) > 0 { // spelt out, so that the index of pending requests is used
		q.conditions = append(q.conditions, "r.status IN ("+strings.Join(names, ", ")+")")
	}
	if opts.Machine != "" {
		q.and("m.name = ?", escape.Line(opts.Machine))
	}
	if opts.Agent != "" {
		q.and("r.agent = ?", []byte(opts.Agent))
	}
	if opts.Run != "" {
		q.and("? IN (r.run, r.linked_run)", []byte(opts.Run))
	}
	sql = selectRequests + q.where() + " ORDER BY r.updated_at DESC"
	if opts.Limit > 0 && !readsEach(opts) {
		sql += fmt.Sprint(" LIMIT ", opts.Limit)
	}
	// Planned each time, since the best plan depends on the org and on how the table has grown.
	return sql, append([]any{pgx.QueryExecModeCacheDescribe}, q.args...), nil
}

// Backlog is like [governor.Reviewer.Backlog].
func (s *Store) Backlog(ctx context.Context, p governor.Principal) (b governor.Backlog, err error) {
	q := query{conditions: []string{"status = 'pending'"}}
	q.inOrgs("org", p)
	err = s.pool.QueryRow(ctx, `SELECT count(*), coalesce((SELECT id FROM requests`+q.where()+` ORDER BY updated_at DESC LIMIT 1), '')
		FROM requests`+q.where(), append([]any{pgx.QueryExecModeCacheDescribe}, q.args...)...).Scan(&b.Pending, &b.Latest)
	return b, explain(err)
}
