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
	"github.com/filegov/filegov/internal/planjson"
	"github.com/filegov/filegov/internal/strictjson"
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

// New returns request_delete, request_move, request_overwrite, request_plan,
// request_status and request_cancel, which act as agent. It does no I/O, and is
// cheap enough to call for every turn of a conversation.
func New(agent Agent) Tools {
	const parks = " This only asks: nothing changes while the result's status is pending."
	var (
		path       = param{"path", aString, "Absolute, or relative to the root. Literal: no wildcards.", true}
		recursive  = param{"recursive", aBoolean, "Needed to delete a directory that is not empty.", false}
		to         = param{"to", aString, "The full new path of a move. End it with / to move into that directory. Missing parents are created.", true}
		replace    = param{"replace", aBoolean, "Let a move send a file that is already at the new path to the trash.", false}
		content    = param{"content", aString, "The whole new text of the file, exactly.", false}
		content64  = param{"content_base64", aString, "The whole new content, if it is not UTF-8 text.", false}
		path64     = param{"path_base64", aString, "Only for a path that is not UTF-8: its bytes, which override path.", false}
		to64       = param{"to_base64", aString, "Likewise for to.", false}
		reason     = param{"reason", aString, "Why, in a sentence. The person who decides reads it.", false}
		id         = param{"id", aString, "The request's full id, which starts with P-.", true}
		wait       = param{"wait_seconds", anInteger(0, maxWait), "Wait up to this long for a decision. By default it answers at once.", false}
		op         = param{"op", aString + `,"enum":["delete","move","overwrite"]`, "What to do.", true}
		optionalTo = param{to.name, to.keywords, to.about, false}
		edits      = param{"edits", aListOf(
			param{"old", aString, "Text that occurs exactly once in the file, spaces and line endings included.", true},
			param{"new", aString, "The text to put in its place.", true},
		), "Replacements in an existing file. Every other byte stays as it is.", false}
		ops = param{"ops", aListOf(op, path, optionalTo, recursive, replace, content, content64, edits, path64, to64),
			"The operations, in order. A move needs to; an overwrite needs one of content, content_base64 and edits.", true}
	)
	r := requester{agent}
	return toolsOf(spec{
		name:   "request_delete",
		about:  "Ask to delete a file, link or directory. Once approved it goes to a trash, from which the user can restore it." + parks,
		params: []param{path, recursive, reason, path64},
		run:    r.single(governor.OpDelete),
	}, spec{
		name:   "request_move",
		about:  "Ask to move or rename a file, link or directory." + parks,
		params: []param{path, to, replace, reason, path64, to64},
		run:    r.single(governor.OpMove),
	}, spec{
		name:   "request_overwrite",
		about:  "Ask to rewrite, edit or create a file. Give exactly one of content, content_base64 and edits." + parks,
		params: []param{path, content, content64, edits, reason, path64},
		run:    r.single(governor.OpOverwrite),
	}, spec{
		name: "request_plan",
		about: "Ask for several deletes, moves and overwrites that belong together. They get one decision and run whole or not at all, " +
			"each seeing the result of those before it. Prefer this to many single requests." + parks,
		params: []param{ops, reason},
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

type requester struct{ agent Agent }

func (r requester) plan(ctx context.Context, args arguments) (json.RawMessage, error) {
	plan, err := governor.ParsePlan(args.object())
	if err != nil {
		return nil, err
	}
	return report(r.agent.Request(ctx, plan))
}

// single runs a tool whose arguments are one operation and a reason.
func (r requester) single(kind governor.OpKind) func(context.Context, arguments) (json.RawMessage, error) {
	return func(ctx context.Context, args arguments) (json.RawMessage, error) {
		var call struct {
			planjson.Op
			Reason string `json:"reason"`
		}
		if err := strictjson.Read(args.object(), &call); err != nil {
			return nil, invalid("", "%v", err)
		}
		call.Kind = kind
		op, err := call.Decode()
		if err == nil {
			err = planjson.Check(op)
		}
		if err != nil {
			return nil, invalid("", "%v", err)
		}
		return report(r.agent.Request(ctx, governor.Plan{Reason: call.Reason, Ops: []governor.Op{op}}))
	}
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
	if err = get(args, "id", "a string", &id); err == nil && id == "" {
		err = invalid(hintID, `"id" is missing or empty`)
	}
	return id, err
}
