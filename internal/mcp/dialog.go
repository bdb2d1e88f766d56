package mcp

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/skills"
)

// question names the one input that a dialog asks for.
const question = "approval"

// A dialog puts each request that parks to the person at the host. The call is
// answered with a question, and the host repeats it with the person's answer.
// For a host on a protocol older than 2026-07-28 the SDK plays that second round.
type dialog struct {
	tools    skills.Tools
	reviewer func() (*governor.Reviewer, error)
	key      []byte // signs the state that passes through the host; it dies with the process
}

func newDialog(tools skills.Tools, reviewer func() (*governor.Reviewer, error)) *dialog {
	return &dialog{tools, reviewer, []byte(rand.Text())}
}

// parked is what one call has parked. It travels in the call's context.
type parked struct {
	id     governor.ID
	result *sdk.CallToolResult // stands unless the person decides
}

type parkedKey struct{}

// parkIfUnanswered keeps a host whose dialog fails from hiding that the request is parked.
func parkIfUnanswered(next sdk.MethodHandler) sdk.MethodHandler {
	return func(ctx context.Context, method string, req sdk.Request) (sdk.Result, error) {
		var p parked
		result, err := next(context.WithValue(ctx, parkedKey{}, &p), method, req)
		if err != nil && p.result != nil {
			return p.result, nil
		}
		return result, err
	}
}

func (d *dialog) call(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	if req.Params.RequestState != "" {
		return d.decide(ctx, req.Params)
	}
	result := toolResult(d.tools.Call(ctx, req.Params.Name, req.Params.Arguments))
	p, _ := ctx.Value(parkedKey{}).(*parked)
	if p == nil || p.id == "" || !showsForms(req.ClientCapabilities()) {
		return result, nil
	}
	p.result = result
	if asking, err := d.ask(ctx, p.id); err == nil {
		return asking, nil
	}
	return result, nil // with nothing to show, it waits for another reviewer
}

func showsForms(c *sdk.ClientCapabilities) bool {
	return c != nil && c.Elicitation != nil && (c.Elicitation.Form != nil || c.Elicitation.URL == nil)
}

func (d *dialog) ask(ctx context.Context, id governor.ID) (*sdk.CallToolResult, error) {
	reviewer, err := d.reviewer()
	if err != nil {
		return nil, err
	}
	review, err := reviewer.Review(ctx, id, governor.ReviewOptions{})
	if err != nil {
		return nil, err
	}
	return &sdk.CallToolResult{
		RequestState: d.state(id, review.Fingerprint),
		InputRequests: sdk.InputRequestMap{question: &sdk.ElicitParams{
			Mode:            "form",
			Message:         strings.TrimSpace(review.String()) + "\n\nAccept to approve, decline to deny, or cancel to decide later.",
			RequestedSchema: json.RawMessage(`{"type":"object","properties":{}}`),
		}},
	}, nil
}

// state names what was shown, in a form that only this process can make.
func (d *dialog) state(id governor.ID, fingerprint string) string {
	shown := string(id) + "." + fingerprint
	mac := hmac.New(sha256.New, d.key)
	mac.Write([]byte(shown))
	return fmt.Sprintf("%s.%x", shown, mac.Sum(nil))
}

func (d *dialog) verify(state string) (id governor.ID, fingerprint string, ok bool) {
	name, rest, _ := strings.Cut(state, ".")
	fingerprint, _, _ = strings.Cut(rest, ".")
	id = governor.ID(name)
	return id, fingerprint, hmac.Equal([]byte(state), []byte(d.state(id, fingerprint)))
}

// decide acts on the person's answer, and reports where the request then stands.
func (d *dialog) decide(ctx context.Context, params *sdk.CallToolParamsRaw) (*sdk.CallToolResult, error) {
	id, fingerprint, ok := d.verify(params.RequestState)
	if !ok {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "this server did not issue that requestState, so nothing was decided; repeat the call without it"}
	}
	tools := d.tools
	answer, _ := params.InputResponses[question].(*sdk.ElicitResult)
	if err := d.record(ctx, id, fingerprint, answer); err != nil {
		// The tools word the error, as they do every other.
		tools = skills.New(currentAgent(func(context.Context) (skills.Agent, error) { return nil, err }))
	}
	return toolResult(tools.Call(ctx, "request_status", fmt.Appendf(nil, `{"id":%q}`, id))), nil
}

// record fails only if the request's own status would not explain what happened.
func (d *dialog) record(ctx context.Context, id governor.ID, fingerprint string, answer *sdk.ElicitResult) error {
	reviewer, err := d.reviewer()
	if err != nil || answer == nil {
		return err
	}
	switch answer.Action {
	case "accept":
		_, err = reviewer.Approve(ctx, id, governor.ApproveOptions{Fingerprint: fingerprint})
	case "decline":
		_, err = reviewer.Deny(ctx, id, "declined in the host's dialog")
	}
	if err != nil {
		if req, statusErr := reviewer.Status(ctx, id); statusErr == nil && req.Status != governor.StatusPending {
			return nil
		}
	}
	return err
}
