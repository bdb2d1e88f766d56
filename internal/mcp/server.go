// Package mcp serves the tools of package skills over the Model Context Protocol,
// on a pair of streams or over HTTP.
package mcp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"syscall"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/skills"
)

// maxMessage bounds one message from a client.
const maxMessage = 16 << 20

// Options configure a server. Its functions are called anew for each tool call,
// and an error of theirs is that call's result.
type Options struct {
	Version string
	// Roots are named in the instructions to the model. They open nothing.
	Roots []string
	// Dir is where relative paths start. If it is empty there must be only one root.
	Dir string
	// Agent says whom a call acts as. Over HTTP, ctx has the values of the HTTP
	// request's context.
	Agent func(ctx context.Context) (skills.Agent, error)
	// Reader, if set, adds the read tools.
	Reader func() (Reader, error)
	// Reviewer, if set, lets the host's own dialog approve and deny requests.
	Reviewer func() (*governor.Reviewer, error)
}

// Serve speaks to one client, a message a line. It returns nil when ctx ends, when
// the client stops reading, or when in has ended and every request has been answered.
func Serve(ctx context.Context, opts Options, in io.Reader, out io.Writer) error {
	conn := newLineConn(in, out)
	session, err := newServer(opts).Connect(context.WithoutCancel(ctx), conn, nil)
	if err != nil {
		return err
	}
	// Closing the connection cancels the calls in progress; closing the session would wait them out.
	defer context.AfterFunc(ctx, conn.close)()
	if err := session.Wait(); ctx.Err() == nil && !errors.Is(err, syscall.EPIPE) {
		return err
	}
	return nil
}

// Handler serves streamable HTTP, without sessions. It authenticates nobody: wrap
// it in a handler that does, and that leaves in the request's context what agent
// needs to know. It cannot approve, and has the read tools only if reader is set.
func Handler(version string, agent func(ctx context.Context) (skills.Agent, error), reader func() (Reader, error)) http.Handler {
	server := newServer(Options{Version: version, Agent: agent, Reader: reader})
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return server }, &sdk.StreamableHTTPOptions{
		Stateless:                    true,
		JSONResponse:                 true,
		MaxRequestBodyBytes:          maxMessage,
		PropagateRequestCancellation: true,
		// A page that rebinds its name to loopback has no token, and a proxy or a
		// container reaches loopback under another name.
		DisableLocalhostProtection: true,
	})
	return http.NewCrossOriginProtection().Handler(handler)
}

func newServer(opts Options) *sdk.Server {
	server := sdk.NewServer(&sdk.Implementation{Name: "filegov", Version: opts.Version}, &sdk.ServerOptions{
		Instructions: instructions(opts.Roots),
		Capabilities: &sdk.ServerCapabilities{Tools: &sdk.ToolCapabilities{}},
	})
	agent := agentIn{opts.Agent, opts.Dir}
	tools := skills.New(agent)
	if opts.Reader != nil {
		tools = skills.NewWithReadTools(agent, currentReader{opts.Reader, opts.Dir})
	}
	call := func(ctx context.Context, req *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
		return toolResult(tools.Call(ctx, req.Params.Name, req.Params.Arguments)), nil
	}
	if opts.Reviewer != nil {
		call = newDialog(tools, opts.Reviewer).call
		server.AddReceivingMiddleware(parkIfUnanswered)
	}
	for _, tool := range tools {
		// The generic AddTool would resolve each schema at start and check every
		// call against it. The tools check their own arguments, with better messages.
		server.AddTool(describe(tool), call)
	}
	return server
}

func describe(tool skills.Tool) *sdk.Tool {
	return &sdk.Tool{
		Name: tool.Name, Description: tool.Description, InputSchema: tool.InputSchema,
		// Asking destroys nothing, and asking twice parks once. Left unset, these
		// hints make some hosts cancel the call.
		Annotations: &sdk.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, IdempotentHint: true, DestructiveHint: new(false), OpenWorldHint: new(false)},
	}
}

// toolResult says everything twice: some hosts show a model only the text, and
// others only the structured content.
func toolResult(r skills.Result) *sdk.CallToolResult {
	text := &sdk.TextContent{Text: string(r.JSON)}
	if r.JPEG != nil { // the second kind of host would drop the picture for the structured content
		return &sdk.CallToolResult{Content: []sdk.Content{text, &sdk.ImageContent{MIMEType: "image/jpeg", Data: r.JPEG}}}
	}
	return &sdk.CallToolResult{Content: []sdk.Content{text}, StructuredContent: r.JSON, IsError: r.IsError}
}

func instructions(roots []string) string {
	text := `Use these tools to delete, move, rename, copy, edit or overwrite the user's files. A request is checked and parked until the user approves it, and can be undone by them afterwards.
- Read each result's "message". While the status is "pending" nothing has changed: tell the user what you asked for and its id, and never report it as done.
- Only the user approves, denies or undoes. Never run a "files" command for them, and never make a pending, denied or refused change another way.
- request_status gives the outcome, and the user's reason after a denial. Use wait_seconds if they are about to decide; do not poll in a loop.
- Put changes that belong together in one request_plan, and give a short reason. For many files give it a "match", and do not list them.
- Paths are literal, never patterns. A relative path starts at the project's root; for any other root, give absolute paths.`
	if len(roots) > 0 {
		text += fmt.Sprintf("\nThe roots when this server started: %q", roots)
	}
	return text
}
