package hook

import (
	"context"
	"encoding/json"
	"net"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/codec"
)

// In a sandbox that may edit, the hook is in two halves. The one inside reads
// the event and describes the call, since only there do /tmp and the environment
// look as they will to the command, and since describing it may start git. The
// one outside has the store. A query and its response take one connection.

// Forward returns the hook of an agent whose governor listens on socket, with [Hook.Serve].
func Forward(socket string) Hook {
	return Hook{Open: func(v Visit) (Governor, error) { return forwarder{socket, v}, nil }}
}

type forwarder struct {
	socket string
	visit  Visit
}

func (f forwarder) Judge(ctx context.Context, call governor.Call) governor.Judgement {
	return f.judgement(ctx, methodJudge, call)
}

func (f forwarder) Explain(ctx context.Context, call governor.Call) governor.Judgement {
	return f.judgement(ctx, methodExplain, call)
}

func (f forwarder) After(ctx context.Context, outcome governor.Outcome) ([]governor.Request, error) {
	a, err := f.ask(ctx, query{Method: methodAfter, Outcome: outcome})
	return a.News, err
}

func (f forwarder) Turn(ctx context.Context, dir string) ([]governor.Request, error) {
	a, err := f.ask(ctx, query{Method: methodTurn, Outcome: governor.Outcome{Dir: dir}})
	return a.News, err
}

func (f forwarder) judgement(ctx context.Context, m method, call governor.Call) governor.Judgement {
	q := query{Method: m}
	var a response
	err := q.setCall(call)
	if err == nil {
		a, err = f.ask(ctx, q)
	}
	if err != nil {
		e := asRefusal(err)
		return governor.Judgement{Verdict: governor.VerdictRefuse, AtRisk: []string{}, Reason: e.Error(), Refusal: e}
	}
	a.Judgement.Request = a.Request
	return a.Judgement
}

func (f forwarder) ask(ctx context.Context, q query) (a response, err error) {
	q.Visit = f.visit
	if end, ok := ctx.Deadline(); ok {
		q.Timeout = time.Until(end)
	}
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: f.socket})
	if err == nil {
		defer conn.Close()
		_, err = conn.Write(codec.Encode(q))
	}
	if err == nil {
		err = conn.CloseWrite()
	}
	if err == nil {
		err = json.NewDecoder(conn).Decode(&a)
	}
	switch {
	case err != nil:
		return a, refusal(governor.CodeFailed, "try the call again; if that fails too, ask the user to restart `files run`",
			"the governor outside the sandbox does not answer: %v", err)
	case a.Error != nil:
		return a, a.Error
	}
	return a, nil
}
