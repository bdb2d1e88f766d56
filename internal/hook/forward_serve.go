package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"net"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/codec"
)

// A hook inside a sandbox is not trusted, so its queries are bounded.
const (
	maxQuerySize = 4 * maxEdited
	maxQueries   = 4 // at a time
)

// Serve answers the hooks that [Forward] to listener, until that is closed and
// their queries are answered. All their calls belong to run, whatever session they name.
func (h Hook) Serve(ctx context.Context, listener net.Listener, run string) {
	var queries errgroup.Group
	queries.SetLimit(maxQueries)
	for {
		conn, err := listener.Accept()
		if err != nil {
			break
		}
		queries.Go(func() error {
			defer conn.Close()
			resp, err := within(ctx, deadline, errLate(), func(ctx context.Context) (response, error) { return h.respond(ctx, conn, run) })
			if err != nil {
				resp = response{Error: asRefusal(err)}
			}
			// A hook that gets no answer blocks its call.
			_ = conn.SetWriteDeadline(time.Now().Add(waitTimeout))
			_ = json.NewEncoder(conn).Encode(resp)
			return nil
		})
	}
	_ = queries.Wait() // none fails
}

func (h Hook) respond(ctx context.Context, conn net.Conn, run string) (resp response, err error) {
	if err := conn.SetReadDeadline(time.Now().Add(waitTimeout)); err != nil {
		return resp, err
	}
	data, err := io.ReadAll(io.LimitReader(conn, maxQuerySize))
	var q query
	if err := cmp.Or(err, codec.Decode(data, &q)); err != nil {
		return resp, refusal(governor.CodeInvalid, "try the call again, or a smaller one", "the hook's query cannot be read: %v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(q.Timeout, deadline))
	defer cancel()
	q.Visit.Run = run
	q.Outcome.Requests = nil // those made from the sandbox are in its run already
	g, err := h.Open(q.Visit)
	if err != nil {
		return resp, err
	}
	switch q.Method {
	case methodJudge:
		resp.Judgement = g.Judge(ctx, q.call())
	case methodExplain:
		resp.Judgement = g.Explain(ctx, q.call())
	case methodAfter:
		resp.News, err = g.After(ctx, q.Outcome)
	case methodTurn:
		resp.News, err = g.Turn(ctx, q.Outcome.Dir)
	default:
		err = refusal(governor.CodeInvalid, "ask the user to run the same version of files inside and outside", "unknown query %.40q", q.Method)
	}
	resp.Request = resp.Judgement.Request
	if resp.Judgement.Refusal != nil {
		return resp, resp.Judgement.Refusal
	}
	return resp, err
}
