package host

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
)

// MaxEvent is the size in bytes of the largest event that [Decode] accepts.
const MaxEvent = 32 << 20

// ErrTooLarge means that an event is larger than [MaxEvent].
var ErrTooLarge = errors.New("the event is larger than 32 MiB; make the change in smaller steps")

// Decode reads one pre-tool-use event, to the end of r. It takes the shape of
// any host, because some hosts run the hooks in another's settings.
//
// After an error the call must be blocked. It then has no Action, but holds
// what [Host.Block] needs if that much could be read.
func Decode(r io.Reader) (Call, error) {
	data, err := io.ReadAll(io.LimitReader(r, MaxEvent+1))
	if err != nil {
		return Call{}, fmt.Errorf("reading the event: %w", err)
	}
	if len(data) > MaxEvent {
		return Call{}, ErrTooLarge
	}
	var event object
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &event.members); err != nil {
		return Call{}, fmt.Errorf("the event is not one whole JSON object: %w", err)
	}
	call := Call{
		Event:   optional[string](&event, "hook_event_name"),
		Session: optional[string](&event, "session_id"),
		Dir:     optional[string](&event, "cwd"),
		Tool:    required[string](&event, "tool_name"),
	}
	if event.err != nil {
		return call, fmt.Errorf("bad event: %w", event.err)
	}
	if call.Tool == "" {
		return call, errors.New(`bad event: "tool_name" is empty`)
	}
	if call.Event != "" && !slices.ContainsFunc(All(), func(h Host) bool { return strings.EqualFold(h.Event, call.Event) }) {
		return call, fmt.Errorf("the event %q does not come before a tool runs; register the hook with `files connect`", call.Event)
	}
	if t, ok := findTool(call.Tool); ok {
		if err := call.decodeAction(t, &event); err != nil {
			return call, fmt.Errorf("bad %s call: %w", call.Tool, err)
		}
	}
	return call, nil
}

func findTool(name string) (tool, bool) {
	for _, h := range All() {
		for _, t := range h.tools {
			if t.name == name {
				return t, true
			}
		}
	}
	return tool{}, false
}

func (c *Call) decodeAction(t tool, event *object) error {
	in := input{dir: c.Dir}
	in.members = required[map[string]json.RawMessage](event, "tool_input")
	remote := optional[bool](event, "tool_target_is_remote")
	switch {
	case event.err != nil:
		return event.err
	case remote:
		return errors.New("its files are on another machine, where they cannot be checked or saved")
	case !filepath.IsAbs(c.Dir):
		return fmt.Errorf(`"cwd" is %q, which is not an absolute path`, c.Dir)
	}
	action := t.decode(&in)
	if in.err != nil {
		return in.err
	}
	c.Dir, c.Action = in.dir, action
	return nil
}

// An object is a JSON object that remembers the first fault found in it. It is
// not a struct because encoding/json would let "Command" stand in for "command",
// and we would judge something other than what the host runs.
type object struct {
	members map[string]json.RawMessage
	err     error
}

func (o *object) has(key string) bool {
	raw, ok := o.members[key]
	return ok && string(raw) != "null"
}

func (o *object) fail(key, fault string) {
	if o.err == nil {
		o.err = fmt.Errorf("%q %s", key, fault)
	}
}

func optional[T any](o *object, key string) (value T) {
	if o.has(key) && json.Unmarshal(o.members[key], &value) != nil {
		o.fail(key, "has the wrong type")
	}
	return value
}

func required[T any](o *object, key string) T {
	if !o.has(key) {
		o.fail(key, "is missing")
	}
	return optional[T](o, key)
}
