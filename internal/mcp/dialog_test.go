package mcp_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// answering makes a client whose person answers each dialog with an action.
func answering(person func(shown string) (string, error)) *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, req *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		action, err := person(req.Params.Message)
		return &sdk.ElicitResult{Action: action}, err
	}}
}

// deleteA is the second round of a call.
func deleteA(state, action string) *sdk.CallToolParams {
	return &sdk.CallToolParams{
		Name: "request_delete", Arguments: json.RawMessage(`{"path": "a"}`),
		RequestState: state, InputResponses: sdk.InputResponseMap{"approval": &sdk.ElicitResult{Action: action}},
	}
}

func TestTheDialogDecides(t *testing.T) {
	t.Parallel()
	for _, version := range []string{newest, older} {
		for _, c := range []struct {
			action, meanwhile string
			status            governor.Status
			content           string
		}{
			{"accept", "", governor.StatusExecuted, "new\n"},
			{"decline", "", governor.StatusDenied, "old\n"},
			{"cancel", "", governor.StatusPending, "old\n"},
			{"accept", "edited\n", governor.StatusStale, "edited\n"},
		} {
			t.Run(version+"/"+string(c.status), func(t *testing.T) {
				p := newPlace(t, filetest.Tree{"a": "old\n"})
				dialogs := make(chan string, 10)
				h := p.start(version, answering(func(shown string) (string, error) {
					if dialogs <- shown; c.meanwhile != "" {
						filetest.Write(t, p.Root, filetest.Tree{"a": c.meanwhile})
					}
					return c.action, nil
				}), "--elicit")
				a := h.call("request_overwrite", `{"path": "a", "content": "new\n", "reason": "fresher"}`)
				h.status(a.ID)
				h.call("request_delete", `{"path": "missing"}`)
				if a.Status != c.status || strings.Contains(a.text, "-old") || len(dialogs) != 1 {
					t.Fatalf("after %d dialogs: %s", len(dialogs), a.text)
				}
				contains(t, <-dialogs, "-old", "+new", "fresher")
				p.holds(filetest.Tree{"a": c.content})
			})
		}
	}
}

func TestWithNoDialogTheRequestStaysParked(t *testing.T) {
	t.Parallel()
	p := newPlace(t, filetest.Tree{"a": "1"})
	onlyURLs := answering(func(string) (string, error) { return "accept", nil })
	onlyURLs.Capabilities = &sdk.ClientCapabilities{Elicitation: &sdk.ElicitationCapabilities{URL: &sdk.URLElicitationCapabilities{}}}
	for _, h := range []host{
		p.start(newest, nil, "--elicit"), p.start(older, nil, "--elicit"), p.start(newest, onlyURLs, "--elicit"),
		p.start(older, answering(func(string) (string, error) { return "", errors.New("no screen") }), "--elicit"),
	} {
		h.park("request_delete", `{"path": "a"}`)
	}
	p.holds(filetest.Tree{"a": "1"})
}

func TestOnlyTheStateThatWasIssuedDecides(t *testing.T) {
	t.Parallel()
	p := newPlace(t, filetest.Tree{"a": "1", "b": "2"})
	byHand := answering(nil)
	byHand.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
	ask := func(h host, path string) string {
		result, err := h.callTool(&sdk.CallToolParams{Name: "request_delete", Arguments: map[string]string{"path": path}})
		filetest.Check(t, err)
		return result.RequestState
	}
	h := p.start(newest, byHand, "--elicit")
	a, b := ask(h, "a"), ask(h, "b")
	ofAnotherServer := ask(p.start(newest, byHand, "--elicit"), "a")
	signature := strings.LastIndex(a, ".")
	for _, state := range []string{"x", a[:signature], b[:signature] + a[signature:], ofAnotherServer} {
		if _, err := h.callTool(deleteA(state, "accept")); err == nil {
			t.Errorf("the state %q was taken", state)
		}
	}
	answer := func(params *sdk.CallToolParams) answer {
		result, err := h.callTool(params)
		filetest.Check(t, err)
		return read(t, result)
	}
	unanswered := deleteA(a, "")
	unanswered.InputResponses = nil
	contains(t, answer(unanswered).Message, "pending")
	p.configure("broken")
	contains(t, answer(deleteA(a, "accept")).Error.Message, "config.toml")
	p.configure("")
	p.holds(filetest.Tree{"a": "1", "b": "2"})

	executed := answer(deleteA(a, "accept"))
	p.holds(filetest.Tree{"b": "2"})
	contains(t, p.run("log"), "(host dialog)")
	p.run("undo", string(executed.UndoToken))
	contains(t, answer(deleteA(a, "accept")).Message, "undone") // a replay runs nothing
	p.holds(filetest.Tree{"a": "1", "b": "2"})
}
