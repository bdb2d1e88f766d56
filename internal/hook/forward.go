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
	resp, err := f.send(ctx, query{Method: methodAfter, Outcome: outcome})
	return resp.News, err
}

func (f forwarder) Turn(ctx context.Context, dir string) ([]governor.Request, error) {
	resp, err := f.send(ctx, query{Method: methodTurn, Outcome: governor.Outcome{Dir: dir}})
	return resp.News, err
}

func (f forwarder) judgement(ctx context.Context, m method, call governor.Call) governor.Judgement {
	q := query{Method: m}
	var resp response
	err := q.setCall(call)
	if err == nil {
		resp, err = f.send(ctx, q)
	}
	if err != nil {
		e := asRefusal(err)
		return governor.Judgement{Verdict: governor.VerdictRefuse, AtRisk: []string{}, Reason: e.Error(), Refusal: e}
	}
	resp.Judgement.Request = resp.Request
	return resp.Judgement
}

func (f forwarder) send(ctx context.Context, q query) (response, error) {
	q.Visit = f.visit
	if end, ok := ctx.Deadline(); ok {
		q.Timeout = time.Until(end)
	}
	resp, err := roundTrip(f.socket, q)
	switch {
	case err != nil:
		return resp, refusal(governor.CodeFailed, "try the call again; if that fails too, ask the user to restart `files run`",
			"the governor outside the sandbox does not answer: %v", err)
	case resp.Error != nil:
		return resp, resp.Error
	}
	return resp, nil
}

func roundTrip(socket string, q query) (resp response, err error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket})
	if err != nil {
		return resp, err
	}
	defer conn.Close()
	if _, err := conn.Write(codec.Encode(q)); err != nil {
		return resp, err
	}
	if err := conn.CloseWrite(); err != nil {
		return resp, err
	}
	err = json.NewDecoder(conn).Decode(&resp)
	return resp, err
}
