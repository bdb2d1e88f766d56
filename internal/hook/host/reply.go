package host

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"
	"strings"
)

// A reply has the fields of every host's answer. Print one on stdout and exit 0.
type reply struct {
	Decision string    `json:"decision,omitempty"`
	Reason   string    `json:"reason,omitempty"`
	Message  string    `json:"systemMessage,omitempty"`
	Specific *specific `json:"hookSpecificOutput,omitempty"`

	Permission   string `json:"permission,omitempty"`
	UserMessage  string `json:"user_message,omitempty"`
	AgentMessage string `json:"agent_message,omitempty"`
}

type specific struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision,omitempty"`
	Reason   string `json:"permissionDecisionReason,omitempty"`
	Context  string `json:"additionalContext,omitempty"`
}

// A host may ignore a block that gives no reason.
const defaultReason = "blocked by filegov"

// Block returns the line that stops a call and shows reason to the model. To let
// a call pass, print nothing: an explicit "allow" would skip the host's own prompt.
//
// If the event came in another host's shape, or h is the zero Host that a failed
// [Lookup] returns, the line is one that the sender obeys too.
func (h Host) Block(e Event, reason string) []byte {
	reason = cmp.Or(reason, defaultReason)
	var r reply
	if h.deny != nil && (e.Name == "" || e.Name == h.Triggers[0].Name) {
		h.deny(&r, reason)
	} else {
		denyPermission(&r, reason)
		r.Decision = "block" // the only decision that all the hosts know
		r.Reason = reason
	}
	if sender, err := Lookup(e.Sender); err == nil && sender.sent != nil {
		sender.deny(&r, reason)
	}
	return encode(r)
}

// WillAsk reports whether the answer of [Ask] to this event would reach a person.
// Elsewhere it would be refused with nothing to approve, or answered by a program.
func (h Host) WillAsk(e Event, getenv func(string) string) bool {
	headless := strings.HasPrefix(getenv("CLAUDE_CODE_ENTRYPOINT"), "sdk-")
	return h.CanAsk && e.Sender == h.Name && !headless && slices.Contains([]string{"", "default", "acceptEdits", "plan"}, e.Mode)
}

// Ask returns the line that has the host put a question to the person, and run
// the call on a yes. Send it only if the host [Host.WillAsk]: some run the call at once.
func Ask(question string) []byte {
	return encode(reply{Specific: &specific{Event: "PreToolUse", Decision: "ask", Reason: question}})
}

// Tell returns the answer that shows a line to the person and to the model, as
// far as the event allows. The event is not one that comes before a tool.
func Tell(e Event, line string) []byte {
	sender, err := Lookup(e.Sender)
	if err != nil {
		return tellBoth(e, line)
	}
	return sender.tell(e, line)
}

func denyPermission(r *reply, reason string) {
	r.Specific = &specific{Event: "PreToolUse", Decision: "deny", Reason: reason}
}

func tellBoth(e Event, line string) []byte {
	r := reply{Message: line}
	if e.Moment != TurnEnd { // the model has stopped
		r.Specific = &specific{Event: e.Name, Context: line}
	}
	return encode(r)
}

// encode returns one line of JSON, leaving a command's < > and & readable.
func encode(value any) []byte {
	var line bytes.Buffer
	enc := json.NewEncoder(&line)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // only strings, flags and decoded JSON come here, and they always encode
	return line.Bytes()
}
