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

// What asks from inside a sandbox is not trusted, so its questions are bounded.
const (
	maxQuestion  = 4 * maxEdited
	maxQuestions = 4 // at a time
)

// Serve answers the hooks that [Forward] to listener, until that is closed and
// their questions are answered. All their calls belong to run, whatever session they name.
func (h Hook) Serve(ctx context.Context, listener net.Listener, run string) {
	var questions errgroup.Group
	questions.SetLimit(maxQuestions)
	for {
		conn, err := listener.Accept()
		if err != nil {
			break
		}
		questions.Go(func() error {
			defer conn.Close()
			a, err := within(ctx, deadline, errLate(), func(ctx context.Context) (response, error) { return h.respond(ctx, conn, run) })
			if err != nil {
				a = response{Error: asRefusal(err)}
			}
			// A hook that gets no answer blocks its call.
			_ = conn.SetWriteDeadline(time.Now().Add(waitTimeout))
			_ = json.NewEncoder(conn).Encode(a)
			return nil
		})
	}
	_ = questions.Wait() // none fails
}

func (h Hook) respond(ctx context.Context, conn net.Conn, run string) (a response, err error) {
	if err := conn.SetReadDeadline(time.Now().Add(waitTimeout)); err != nil {
		return a, err
	}
	data, err := io.ReadAll(io.LimitReader(conn, maxQuestion))
	var q query
	if err := cmp.Or(err, codec.Decode(data, &q)); err != nil {
		return a, refusal(governor.CodeInvalid, "try the call again, or a smaller one", "the hook's question cannot be read: %v", err)
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(q.Timeout, deadline))
	defer cancel()
	q.Visit.Run = run
	q.Outcome.Requests = nil // those made from the sandbox are in its run already
	g, err := h.Open(q.Visit)
	if err != nil {
		return a, err
	}
	switch q.Method {
	case methodJudge:
		a.Judgement = g.Judge(ctx, q.call())
	case methodExplain:
		a.Judgement = g.Explain(ctx, q.call())
	case methodAfter:
		a.News, err = g.After(ctx, q.Outcome)
	case methodTurn:
		a.News, err = g.Turn(ctx, q.Outcome.Dir)
	default:
		err = refusal(governor.CodeInvalid, "ask the user to run the same version of files inside and outside", "unknown question %.40q", q.Method)
	}
	a.Request = a.Judgement.Request
	if a.Judgement.Refusal != nil {
		return a, a.Judgement.Refusal
	}
	return a, err
}
