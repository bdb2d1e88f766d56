// Package skills gives a language model tools that ask for files to be deleted,
// moved, copied and written. They work with any model API: send each Tool's name,
// description and schema with the conversation, and pass the calls that come
// back to [Tools.Call].
//
// No tool can approve, undo or purge, or choose whose request it makes. A request
// runs at once only if the governor's own rules or approver say so.
package skills

import (
	"context"
	_ "embed"
	"encoding/json"
	"strings"
)

// A Tool is one thing that a model can do.
type Tool struct {
	Name        string
	Description string
	// InputSchema is a JSON Schema for an object, without alternatives or
	// references. It is Anthropic's input_schema, OpenAI's parameters (not
	// strict) and Gemini's parametersJsonSchema.
	InputSchema json.RawMessage
	// ReadOnly says that a call neither makes nor ends a request.
	ReadOnly bool
	// Handler runs a call, given the model's arguments as a JSON object. It checks
	// them itself, and is safe for concurrent use.
	Handler func(ctx context.Context, args json.RawMessage) Result
}

// A Result is the answer to a call. Give it to the model, even if it is an error:
// it says what to do next.
type Result struct {
	// JSON is one object. For a request it has at most 10,000 bytes, whatever the
	// size of the plan. For an error it is {"error": {"code", "message", "hint"}}.
	JSON    json.RawMessage
	IsError bool
	// JPEG is set by read_file on a picture. Give it to the model as an image, after the JSON.
	JPEG []byte
}

// Tools is a set of tools. Use append to join two.
type Tools []Tool

// Call runs the tool with that name. If there is none, the result is an error
// that lists the names.
func (tools Tools) Call(ctx context.Context, name string, args json.RawMessage) Result {
	var names []string
	for _, tool := range tools {
		if tool.Name == name {
			return tool.Handler(ctx, args)
		}
		names = append(names, tool.Name)
	}
	return failure(invalid("the tools are "+strings.Join(names, ", "), "there is no tool %q", name))
}

//go:embed SKILL.md
var guide string

// Guide returns the text of SKILL.md, which teaches an agent how to use the tools
// and what to do when filegov's hook blocks one of its calls. It can be installed
// as an agent skill or added to a system prompt.
func Guide() string { return guide }
