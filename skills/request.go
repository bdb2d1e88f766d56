package skills

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/operation"
	"github.com/filegov/filegov/internal/planjson"
	"github.com/filegov/filegov/internal/strictjson"
	"github.com/filegov/filegov/internal/text/view"
)

// An Agent is all that the tools can reach: a *governor.Agent, or a client for
// one that runs elsewhere.
type Agent interface {
	Request(ctx context.Context, plan governor.Plan) (governor.Request, error)
	Status(ctx context.Context, id governor.ID) (governor.Request, error)
	Wait(ctx context.Context, id governor.ID) (governor.Request, error)
	Cancel(ctx context.Context, id governor.ID) (governor.Request, error)
}

// maxWait is in seconds. Some hosts give up on a call after a minute.
const maxWait = 50

// New returns request_delete, request_move, request_copy, request_mkdir,
// request_overwrite, request_plan, request_status and request_cancel, which act
// as agent. It does no I/O, and is cheap enough to call for every turn of a
// conversation. No result of these tools shows what a file says.
func New(agent Agent) Tools { return requester{agent: agent}.tools() }

// NewWithReadTools returns the tools of New and of NewReadTools. Since the model
// can read files anyway, request_plan then also selects them by their text.
func NewWithReadTools(agent Agent, reader Reader) Tools {
	return append(requester{agent: agent, mayRead: true}.tools(), NewReadTools(reader)...)
}

type requester struct {
	agent   Agent
	mayRead bool
}

const parks = " This only asks: nothing changes while the result's status is pending."

func (r requester) tools() Tools {
	id := param{"id", aString, "The request's full id, which starts with P-.", true}
	wait := param{"wait_seconds", anInteger(0, maxWait), "Wait up to this long for a decision. By default it answers at once.", false}
	return toolsOf(
		r.single(operation.Delete, "Ask to delete a file, link or directory. Once approved it goes to a trash, from which the user can restore it."),
		r.single(operation.Move, "Ask to move or rename a file, link or directory."),
		r.single(operation.Copy, "Ask to copy a file, link or whole directory, with its times and permissions."),
		r.single(operation.Mkdir, "Ask to make a directory and any missing parents. A move or copy makes its own, and needs none of these first."),
		r.single(operation.Overwrite, "Ask to rewrite, edit or create a file. Give exactly one of content, content_base64 and edits."),
		spec{
			name: "request_plan",
			about: "Ask for several operations that belong together. They get one decision and run whole or not at all, each seeing the result of those before it. " +
				"For many files, give match in place of path and do not list them, as in " +
				`{"op":"move","match":{"under":"Camera","kind":"image"},"to":"Photos/{year}/{month}/","keep_both":true} or ` +
				`{"op":"delete","match":{"under":"Downloads","duplicate":true}}.` + parks,
			params: []param{opsParam(r.mayRead), reasonParam()},
			run:    r.plan,
		}, spec{
			name:     "request_status",
			about:    "Find out what became of a request: whether it is still pending, was executed, or was denied and why.",
			params:   []param{id, wait},
			readOnly: true,
			run:      r.status,
		}, spec{
			name:   "request_cancel",
			about:  "Withdraw a request of yours that has not run. This does not undo one that has.",
			params: []param{id},
			run:    r.cancel,
		})
}

func (r requester) plan(ctx context.Context, args arguments) (json.RawMessage, error) {
	plan, err := governor.ParsePlan(args.object())
	if err == nil && !r.mayRead {
		err = planjson.RefuseContains(plan)
	}
	if err != nil {
		return nil, err
	}
	return report(r.agent.Request(ctx, plan))
}

// single defines the tool whose arguments are one operation of a kind, and a reason.
func (r requester) single(kind governor.OpKind, about string) spec {
	run := func(ctx context.Context, args arguments) (json.RawMessage, error) {
		plan, err := planOf(kind, args)
		if err != nil {
			return nil, invalid("", "%v", err) // the tool's own arguments make a better hint than a plan's
		}
		return report(r.agent.Request(ctx, plan))
	}
	return spec{name: "request_" + string(kind), about: about + parks, params: paramsOf(kind), run: run}
}

func planOf(kind governor.OpKind, args arguments) (governor.Plan, error) {
	var call struct {
		planjson.Op
		Reason string `json:"reason"`
	}
	if err := strictjson.Read(args.object(), &call); err != nil {
		return governor.Plan{}, err
	}
	call.Kind = kind
	op, err := call.Decode()
	if err != nil {
		return governor.Plan{}, err
	}
	return governor.Plan{Reason: call.Reason, Ops: []governor.Op{op}}, planjson.Check(op)
}

// object joins args into a JSON object again, without copying megabytes of content.
func (args arguments) object() io.Reader {
	parts := []io.Reader{strings.NewReader("{")}
	separator := ""
	for name, value := range args {
		parts = append(parts, strings.NewReader(fmt.Sprintf("%s%q:", separator, name)), bytes.NewReader(value))
		separator = ","
	}
	return io.MultiReader(append(parts, strings.NewReader("}"))...)
}

func (r requester) status(ctx context.Context, args arguments) (json.RawMessage, error) {
	var seconds int
	id, err := getID(args)
	if err := cmp.Or(err, getInt(args, "wait_seconds", 0, maxWait, &seconds)); err != nil {
		return nil, err
	}
	if seconds > 0 {
		limited, stop := context.WithTimeout(ctx, time.Duration(seconds)*time.Second)
		defer stop()
		if req, err := r.agent.Wait(limited, id); err == nil || limited.Err() == nil {
			return report(req, err)
		}
	}
	return report(r.agent.Status(ctx, id))
}

func (r requester) cancel(ctx context.Context, args arguments) (json.RawMessage, error) {
	id, err := getID(args)
	if err != nil {
		return nil, err
	}
	return report(r.agent.Cancel(ctx, id))
}

func getID(args arguments) (id governor.ID, err error) {
	err = get(args, "id", "a string", &id)
	if err == nil && id == "" {
		err = invalid(view.HintOwnID, `"id" is missing or empty`)
	}
	return id, err
}
