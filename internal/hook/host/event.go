package host

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxEvent is the size in bytes of the largest event that [Host.Decode] accepts.
const MaxEvent = 32 << 20

// ErrTooLarge means that an event is larger than [MaxEvent].
var ErrTooLarge = errors.New("the event is larger than 32 MiB; make the change in smaller steps")

// A Moment is the point in an agent's work at which a host calls the hook.
type Moment int

// The moments. An event that cannot be read counts as Before, so that it is blocked.
const (
	Before    Moment = iota // a tool is about to run
	After                   // it has succeeded, failed or gone to the background
	TurnStart               // a session or a turn begins
	TurnEnd                 // or ends
	Unrelated               // anything else
)

// An Event is what a host tells the hook.
type Event struct {
	Name    string // as the sender gave it; may be empty
	Moment  Moment
	Sender  string // the host that sent it, which may be running another's hook
	Session string // may be empty
	Dir     string // where the tool runs; absolute if there is an Action

	// These are set before and after a tool.
	Tool   string
	Action Action // nil if the tool writes nothing
	CallID string // the same in both events of a call

	// Mode is how the host treats a call that needs permission, if it says.
	Mode string
	// Background says, after a command, that it may still be running.
	Background bool
	// Request is the id of the request that one of our own MCP tools has just made.
	Request string
}

// Decode reads one event for h's hook, to the end of r. It takes the shape of
// any host, because some hosts run the hooks in another's settings.
//
// After an error the event has no Action, but holds what a reply needs if that
// much could be read.
func (h Host) Decode(r io.Reader) (Event, error) {
	fields, err := readObject(r)
	if err != nil {
		return Event{}, err
	}
	in := &input{object: fields.child("tool_input")}
	if in.members == nil {
		_ = json.Unmarshal(fields.members["tool_input"], &in.text) // a tool that needs more says so
	}
	all := All()
	sender := h.senderOf(fields, in, all)
	e := Event{
		Name:    optional[string](fields, "hook_event_name"),
		Sender:  sender.Name,
		Session: optional[string](fields, fields.firstOf("session_id", "conversation_id")),
		Dir:     optional[string](fields, "cwd"),
		Mode:    optional[string](fields, "permission_mode"),
	}
	if roots := optional[[]string](fields, "workspace_roots"); len(roots) > 0 {
		e.Dir = cmp.Or(e.Dir, roots[0])
	}
	e.Moment = momentOf(e.Name, fields, all)
	if e.Moment == Before || e.Moment == After {
		e.Tool = required[string](fields, "tool_name")
		if e.Tool == "" {
			fields.fail("tool_name", "is empty")
		}
	}
	if fields.err != nil {
		return e, fmt.Errorf("bad event: %w", fields.err)
	}
	if e.Tool == "" {
		return e, nil
	}
	if err := e.decodeCall(sender, all, fields, in); err != nil {
		return e, fmt.Errorf("bad %s call: %w", e.Tool, err)
	}
	return e, nil
}

// senderOf returns the host that recognises the event as its own, or else h.
func (h Host) senderOf(fields *object, in *input, all []Host) Host {
	for _, other := range all {
		if other.sent != nil && other.sent(fields, in) {
			return other
		}
	}
	return h
}

func readObject(r io.Reader) (*object, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxEvent+1))
	if err != nil {
		return nil, fmt.Errorf("reading the event: %w", err)
	}
	if len(data) > MaxEvent {
		return nil, ErrTooLarge
	}
	var fields object
	if err := json.Unmarshal(data, &fields.members); err != nil {
		return nil, fmt.Errorf("the event is not one whole JSON object: %w", err)
	}
	return &fields, nil
}

func momentOf(name string, fields *object, all []Host) Moment {
	known := []Trigger{{"", Before}, {"SessionStart", TurnStart}, {"SessionEnd", TurnEnd}, {"PermissionRequest", Unrelated}, {"PermissionDenied", Unrelated}}
	for _, h := range all {
		known = append(known, h.Triggers...)
	}
	if i := slices.IndexFunc(known, func(t Trigger) bool { return strings.EqualFold(t.Name, name) }); i >= 0 {
		return known[i].Moment
	}
	if fields.has("tool_name") || fields.has("command") { // it may come before a call, which must not pass unseen
		fields.fail("hook_event_name", fmt.Sprintf("is %q, which is not known; register the hook with `files connect`", name))
		return Before
	}
	return Unrelated
}

func (e *Event) decodeCall(sender Host, all []Host, fields *object, in *input) error {
	result := string(fields.members[fields.firstOf("tool_response", "tool_result", "tool_output")])
	if tool, own := sender.ownTool(e.Tool); own {
		if e.Moment == After && tool != "request_status" && tool != "request_cancel" {
			e.Request = requestIn(result)
		}
		return nil
	}
	if slices.Contains(sender.harmless, e.Tool) {
		return nil
	}
	in.dir = e.Dir
	action, err := sender.action(e.Tool, all, fields, in)
	if err != nil || action == nil {
		return err
	}
	if !filepath.IsAbs(e.Dir) {
		return fmt.Errorf(`"cwd" is %q, which is not an absolute path`, e.Dir)
	}
	e.Dir = in.dir
	e.Action = action
	e.CallID = optional[string](fields, "tool_use_id")
	if e.CallID == "" { // only the arguments tie the two events together
		sum := sha256.Sum256([]byte(e.Tool + " " + in.canonical()))
		e.CallID = hex.EncodeToString(sum[:16])
	}
	if _, ok := action.(Shell); ok && e.Moment == After && sender.leftRunning != nil {
		e.Background = sender.leftRunning(in, result)
	}
	return nil
}

// action reads a tool's arguments. A name that h does not have is looked up in the other hosts.
func (h Host) action(tool string, all []Host, fields *object, in *input) (Action, error) {
	decode := h.tools[tool]
	for i := 0; decode == nil && i < len(all); i++ {
		decode = all[i].tools[tool]
	}
	if decode == nil {
		return Unknown{Arguments: in.canonical()}, in.err
	}
	if in.text == "" {
		required[map[string]json.RawMessage](fields, "tool_input")
	}
	if optional[bool](fields, "tool_target_is_remote") {
		return nil, errors.New("its files are on another machine, where they cannot be checked or saved")
	}
	action := decode(in)
	return action, cmp.Or(fields.err, in.err)
}

// ownTool returns the name that our MCP server gives to a tool, if it is one of its requests.
func (h Host) ownTool(name string) (string, bool) {
	tool, ok := strings.CutPrefix(name, h.ownTools)
	return tool, ok && strings.HasPrefix(tool, "request_")
}

// requestIn finds the id in a tool's result, which each host wraps and quotes in its own way.
func requestIn(result string) string {
	match := regexp.MustCompile(`"id\\*": ?\\*"(P-[0-9a-f]{32})`).FindStringSubmatch(result)
	if match == nil {
		return ""
	}
	return match[1]
}
