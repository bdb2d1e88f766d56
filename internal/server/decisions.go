package server

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/server/wire"
)

func approve(c *call) error {
	const hint = `send {"fingerprint": "…"} with the one that you reviewed, and "skip": [PATH…] or "skip_ops": [NUMBER…] to leave operations out`
	body, id, err := decodeFor[wire.Approval](c, hint)
	if err != nil {
		return err
	}
	if body.Fingerprint == "" {
		_, err := c.reviewer.Status(c.work(), id)
		return cmp.Or(err, failure.Invalid(hint, `an approval needs "fingerprint"`))
	}
	req, err := c.reviewer.Approve(c.work(), id, body.Options())
	return replyToDecision(c, req, req.Queued, err)
}

func deny(c *call) error {
	body, id, err := decodeFor[wire.Denial](c, `send {"reason": "…"}, or no body`)
	if err != nil {
		return err
	}
	req, err := c.reviewer.Deny(c.work(), id, body.Reason)
	return replyToDecision(c, req, req.Queued, err)
}

func withdraw(c *call) error {
	_, id, err := decodeFor[struct{}](c, "send no body")
	if err != nil {
		return err
	}
	req, err := c.reviewer.Cancel(c.work(), id)
	return reply(c, req, err)
}

func undo(c *call) error {
	body, id, err := decodeFor[wire.Undo](c, `send no body, or any of {"undo_token": "U-…", "force": true, "only": [PATH…]}`)
	if err != nil {
		return err
	}
	opts, err := body.Options()
	if err != nil {
		return err
	}
	token, err := c.undoToken(id, body.Token)
	if err != nil {
		return err
	}
	undone, err := c.reviewer.Undo(c.work(), token, opts)
	return replyToDecision(c, undone, undone.Queued, err)
}

// undoToken returns the request's own token, or the given one if it belongs to the request.
func (c *call) undoToken(id governor.ID, given governor.Token) (governor.Token, error) {
	req, err := c.reviewer.Status(c.work(), id)
	switch {
	case err != nil:
		return "", err
	case req.UndoToken == "":
		return "", failure.New(governor.CodeConflict, "only a request that ran can be undone", "request %s is %s", id, req.Status)
	case given == "":
		return req.UndoToken, nil
	case given == req.UndoToken, given == req.RedoToken:
		return given, nil
	}
	owner, token, err := c.reviewer.Find(c.work(), string(given))
	if e, ok := errors.AsType[*governor.Error](err); ok && statusOf(e.Code) >= http.StatusInternalServerError {
		return "", err
	}
	if owner != id || token != given {
		return "", failure.Invalid("give the undo_token of the request, or of one of its undos", "%q is not a token of request %s", given, id)
	}
	return given, nil
}

// rewind answers 200 as soon as anything was undone, so that no token is lost to a later error.
func rewind(c *call) error {
	body, err := decode[wire.Rewind](c, `send {"run": "…"}, or no body for the latest request`)
	if err != nil {
		return err
	}
	opts, err := body.Options()
	if err != nil {
		return err
	}
	var result wire.Rewound
	var queued governor.Action
	for undone, err := range c.reviewer.Rewind(c.work(), opts) {
		switch {
		case err == nil:
			result.Undos = append(result.Undos, undone)
			queued = undone.Queued
		case len(result.Undos) == 0:
			return err
		default:
			result.Error = failure.From(err)
		}
	}
	return replyToDecision(c, result, queued, nil)
}

// replyToDecision answers 202 if the decision is queued for a machine that has yet to carry it out.
func replyToDecision[Body any](c *call, body Body, queued governor.Action, err error) error {
	if err != nil || queued == "" {
		return reply(c, body, err)
	}
	writeJSON(c.w, http.StatusAccepted, body)
	return nil
}
