package host

import (
	"bytes"
	"cmp"
	"encoding/json"
)

type reply struct {
	Decision string      `json:"decision,omitempty"`
	Reason   string      `json:"reason,omitempty"`
	Specific *permission `json:"hookSpecificOutput,omitempty"`
}

type permission struct {
	Event    string `json:"hookEventName"`
	Decision string `json:"permissionDecision"`
	Reason   string `json:"permissionDecisionReason"`
}

// A host may ignore a block that gives no reason.
const defaultReason = "blocked by filegov"

// Block returns the line that stops call and shows reason to the model. Print it
// on stdout and exit 0. To let a call pass, print nothing: an explicit "allow"
// would skip the host's own prompt.
//
// If call came in another host's shape, or h is the zero Host that a failed
// [Lookup] returns, the line is that of [BlockAny].
func (h Host) Block(call Call, reason string) []byte {
	if h.deny == nil || call.Event != "" && call.Event != h.Event {
		return BlockAny(reason)
	}
	return encode(h.deny(h.Event, cmp.Or(reason, defaultReason)))
}

// BlockAny returns a line that stops a call in every host.
func BlockAny(reason string) []byte {
	reason = cmp.Or(reason, defaultReason)
	r := denyPermission("PreToolUse", reason)
	// "block" is the one word that all the hosts know in this place.
	r.Decision, r.Reason = "block", reason
	return encode(r)
}

func denyPermission(event, reason string) reply {
	return reply{Specific: &permission{Event: event, Decision: "deny", Reason: reason}}
}

func denyDecision(_, reason string) reply {
	return reply{Decision: "deny", Reason: reason}
}

// encode returns one line of JSON, leaving a command's < > and & readable.
func encode(value any) []byte {
	var line bytes.Buffer
	enc := json.NewEncoder(&line)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(value) // only strings, flags and decoded JSON come here, and they always encode
	return line.Bytes()
}
