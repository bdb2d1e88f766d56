//go:build hosts

package hosttest

import (
	"encoding/json"
	"fmt"
)

// chat is the model of a host that speaks OpenAI's chat completions.
type chat struct{}

func (chat) read(request []byte) (result string, isTurn bool, err error) {
	var r struct {
		Tools    []json.RawMessage
		Messages []struct {
			Role    string
			Content json.RawMessage
		}
	}
	err = json.Unmarshal(request, &r)
	for _, message := range r.Messages {
		if message.Role == "tool" {
			result = textOf(message.Content)
		}
	}
	return result, len(r.Tools) > 0, err
}

func (chat) events(id int64, call *toolCall) []event {
	delta := event{"role": "assistant", "content": "done"}
	finish := "stop"
	if call != nil {
		function := event{"name": call.name, "arguments": marshal(call.args)}
		delta = event{"role": "assistant", "tool_calls": []event{{"index": 0, "id": fmt.Sprint("call_", id), "type": "function", "function": function}}}
		finish = "tool_calls"
	}
	chunk := func(choice event) event {
		return event{"id": fmt.Sprint("chat_", id), "object": "chat.completion.chunk", "created": 1, "model": "mock", "choices": []event{choice}}
	}
	return []event{chunk(event{"index": 0, "delta": delta}), chunk(event{"index": 0, "delta": event{}, "finish_reason": finish})}
}
