package skills_test

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/skills"
)

// canned is an agent whose one request is in a state that is hard to bring about.
type canned struct {
	skills.Agent
	req governor.Request
	err error
}

func (c canned) Status(context.Context, governor.ID) (governor.Request, error) { return c.req, c.err }

func (c canned) result() skills.Result {
	return skills.New(c).Call(context.Background(), "request_status", json.RawMessage(`{"id": "P-1"}`))
}

func TestEveryStatusSaysWhetherAnythingChanged(t *testing.T) {
	for status, want := range map[governor.Status]string{
		governor.StatusPending:   "nothing has changed yet",
		governor.StatusGranted:   "same command again",
		governor.StatusRunning:   "being carried out",
		governor.StatusExecuted:  "the files have changed",
		governor.StatusUndone:    "as they were",
		governor.StatusDenied:    "nothing has changed. Reason: why.",
		governor.StatusCancelled: "nothing has changed",
		governor.StatusExpired:   "nothing has changed",
		governor.StatusStale:     "changed nothing. Reason: why.",
		governor.StatusFailed:    "nothing has changed. Reason: why.",
		governor.StatusDamaged:   "some files have changed",
		"from a newer server":    "Ask the user",
	} {
		contains(t, decode(t, canned{req: governor.Request{Status: status, Note: "why"}}.result()).Message, want)
	}
}

func TestHintsLeaveOperatorCommandsToTheUser(t *testing.T) {
	for _, c := range []struct {
		err  error
		want string
	}{
		{&governor.Error{Code: governor.CodeOutsideRoot, Hint: "run `files init DIR`"}, "do not run commands"},
		{&governor.Error{Code: governor.CodeFailed, Hint: "check the owner and mode"}, "do not run commands"},
		{&governor.Error{Code: governor.CodeNotFound, Hint: "`files approvals` lists them"}, "give the full id"},
		{&governor.Error{Code: governor.CodeProtected, Hint: "name the files beside it"}, "name the files beside it"},
		{&governor.Error{Code: governor.CodeDecided, Hint: "to take it back: files undo U-1"}, "do not run commands"},
		{errors.New("connection refused"), "tell the user"},
	} {
		if hint := decode(t, canned{err: c.err}.result()).Error.Hint; !strings.HasPrefix(hint, c.want) {
			t.Errorf("the hint for %#v is %q", c.err, hint)
		}
	}
}

func TestHiddenCharactersAreSpelledOutAndSurvive(t *testing.T) {
	const path = "/r/é\u202e\x1b\x7f\u009b\U000e0041<&>"
	result := canned{req: governor.Request{Ops: []governor.Effect{{Op: governor.OpDelete, Path: path}}}}.result()
	contains(t, string(result.JSON), `"/r/é\u202e\u001b\u007f\u009b\udb40\udc41<&>"`)
	if got := decode(t, result).Ops[0].Path; got != path {
		t.Errorf("the path reads back as %q", got)
	}
}

// worst fills every field that has no fixed size with text, n times over.
func worst(text string, n int) []canned {
	raw, id := []byte(text), strings.Repeat("f", 32)
	effect := governor.Effect{Op: governor.OpMove, Path: text, To: text, Via: text, PathBase64: raw, ToBase64: raw, ViaBase64: raw}
	problem := governor.Problem{Path: text, Code: governor.CodeMissing, Message: text, Rule: text, LookAlike: text}
	return []canned{
		{req: governor.Request{
			ID: governor.ID("P-" + id), Status: governor.StatusDamaged, Fingerprint: id + id, UndoToken: governor.Token("U-" + id),
			Reason: text, Note: text, DecidedBy: text, ExactContent: text, Scope: governor.Scope{Org: text, Agent: text, Run: text},
			UndoneBy: text, LinkedRun: text, Back: slices.Repeat([]governor.Effect{effect}, n), Stays: slices.Repeat([]governor.Effect{effect}, n),
			Ops: slices.Repeat([]governor.Effect{effect}, n), Roots: slices.Repeat([]string{text}, n),
			Warnings: slices.Repeat([]governor.Warning{{Code: "shrinks", Message: text}}, n),
		}},
		{err: &governor.Error{Code: governor.CodeMissing, Message: text, Hint: text, Problems: slices.Repeat([]governor.Problem{problem}, n)}},
	}
}

func TestTheWorstResultsFitAndGiveTotals(t *testing.T) {
	for _, char := range []string{"a", "\x01", "\xff", `"`, "世", "\u202e", "\U000e0041"} {
		results := worst(strings.Repeat(char, 4096), 5000)
		req, refusal := decode(t, results[0].result()), decode(t, results[1].result()).Error
		if req.TotalOps != 5000 || req.TotalWarnings != 5000 || refusal.TotalProblems != 5000 || req.Shortened == "" {
			t.Errorf("with %q: %+v, %+v", char, req, refusal)
		}
		if len(req.Ops) == 0 || len(req.Warnings) == 0 || len(refusal.Problems) == 0 || req.Ops[0].PathBase64 != nil {
			t.Errorf("with %q: %+v, %+v", char, req, refusal)
		}
	}
}

func TestAnyResultFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Repeat(rapid.StringN(0, 8, -1).Draw(t, "text"), rapid.IntRange(0, 600).Draw(t, "times"))
		for _, c := range worst(text, rapid.IntRange(0, 30).Draw(t, "items")) {
			if data := c.result().JSON; len(data) > 10_000 || !json.Valid(data) {
				t.Fatalf("%d bytes: %s", len(data), data)
			}
		}
	})
}
