package host_test

import (
	"os"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/hook/host"
)

func decodeFor(t *testing.T, name, event string) (host.Host, host.Event) {
	t.Helper()
	h, err := host.Lookup(name)
	if err != nil {
		t.Fatal(err)
	}
	e, err := h.Decode(strings.NewReader(event))
	if err != nil {
		t.Fatalf("%s: %v", event, err)
	}
	return h, e
}

func TestRecordedSessions(t *testing.T) {
	// A letter an event: Before, After, after in the backGround, turn Start, turn End, or unrelated.
	for name, want := range map[string]string{
		"claude": "SSBAAAGAGB---ABAAESEE",
		"codex":  "SSBAAABBAABBABAEE",
		"gemini": "SSBAAAGABABAAEE",
	} {
		data, err := os.ReadFile("testdata/" + name + "-session.jsonl")
		if err != nil {
			t.Fatal(err)
		}
		var got string
		var events []host.Event
		for line := range strings.Lines(string(data)) {
			_, e := decodeFor(t, name, line)
			events = append(events, e)
			if e.Background {
				got += "G"
			} else {
				got += string("BASE-"[e.Moment])
			}
			if e.Sender != name || e.Dir != project || e.Session == "" {
				t.Errorf("%s: %+v", name, e)
			}
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", name, got, want)
		}
		if before, after, other := events[2], events[3], events[4]; before.CallID != after.CallID || before.CallID == other.CallID {
			t.Errorf("%s: the ids are %q, %q and, for another call, %q", name, before.CallID, after.CallID, other.CallID)
		}
	}
}

func TestOtherHostsRunClaudesHook(t *testing.T) {
	const (
		copilot = `{"hook_event_name":"PreToolUse","session_id":"s","timestamp":"2026-01-01T00:00:00Z","cwd":"/p",`
		cursor  = `{"hook_event_name":"preToolUse","conversation_id":"s","cwd":"","workspace_roots":["/p"],`
	)
	for _, tt := range []struct {
		sender, event, dir string
		want               host.Action
	}{
		{"copilot", copilot + `"tool_name":"Bash","tool_input":{"command":"rm a"}}`, "/p", host.Shell{Command: "rm a"}},
		{"copilot", copilot + `"tool_name":"Edit","tool_input":{"path":"a","old_str":"x","new_str":"y"}}`, "/p", host.Edit{Path: "/p/a", Old: "x", New: "y"}},
		{"copilot", copilot + `"tool_name":"Write","tool_input":{"path":"a","file_text":"x"}}`, "/p", host.Write{Path: "/p/a", Content: "x"}},
		{"copilot", copilot + `"tool_name":"Edit","tool_input":"*** Begin Patch"}`, "/p", host.Patch{Text: "*** Begin Patch"}},
		{"copilot", copilot + `"tool_name":"Edit","tool_input":{"path":"a","insert_line":1}}`, "/p", host.Opaque{Path: "/p/a", Arguments: `{"insert_line":1,"path":"a"}`}},
		{"cursor", cursor + `"tool_name":"Shell","tool_input":{"command":"rm a","cwd":""}}`, "/p", host.Shell{Command: "rm a"}},
		{"cursor", cursor + `"tool_name":"Shell","tool_input":{"command":"rm a","cwd":"/p/sub"}}`, "/p/sub", host.Shell{Command: "rm a"}},
		{"cursor", cursor + `"tool_name":"Shell","tool_input":{"command":"rm a","working_directory":"sub"}}`, "/p/sub", host.Shell{Command: "rm a"}},
		{"cursor", cursor + `"tool_name":"Delete","tool_input":{"file_path":"/p/a"}}`, "/p", host.Delete{Path: "/p/a"}},
		{"cursor", cursor + `"tool_name":"Write","tool_input":{"file_path":"/p/a"}}`, "/p", host.Opaque{Path: "/p/a", Arguments: `{"file_path":"/p/a"}`}},
	} {
		for _, hook := range []string{"claude", tt.sender} {
			h, e := decodeFor(t, hook, tt.event)
			if e.Sender != tt.sender || e.Dir != tt.dir || e.Action != tt.want || e.Session != "s" {
				t.Errorf("%s's hook reads %s as %+v", hook, tt.event, e)
			}
			want := map[string]string{"copilot": `"permissionDecision":"deny"`, "cursor": `"permission":"deny","user_message":"no"`}[tt.sender]
			if got := string(h.Block(e, "no")); !strings.Contains(got, want) {
				t.Errorf("%s's hook blocks %s with %s", hook, tt.sender, got)
			}
		}
	}
}

func TestOwnToolsNameTheirRequest(t *testing.T) {
	const id, other = "P-0123456789abcdef0123456789abcdef", "P-ffffffffffffffffffffffffffffffff"
	const quoted = `"{\"message\":\"unlike ` + other + `\",\"id\":\"` + id + `\"}"`
	for _, tt := range []struct{ host, tool, result, want string }{
		{"claude", "mcp__filegov__request_delete", quoted, id},
		{"codex", "mcp__filegov__request_plan", `{"structuredContent": {"id": "` + id + `"}}`, id},
		{"gemini", "mcp_filegov_request_move", `{"llmContent":[{"text":` + quoted + `}]}`, id},
		{"claude", "mcp__filegov__request_status", quoted, ""},
		{"claude", "mcp__other__request_delete", quoted, ""},
	} {
		_, e := decodeFor(t, tt.host, `{"hook_event_name":"PostToolUse","cwd":"/p","tool_name":"`+tt.tool+`","tool_response":`+tt.result+"}")
		if e.Request != tt.want {
			t.Errorf("%s: got %q, want %q", tt.tool, e.Request, tt.want)
		}
	}
}
