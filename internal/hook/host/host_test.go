package host_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/filegov/filegov/internal/hook/host"
)

const project = "/home/user/project"

var claude = host.All()[0]

func TestMain(m *testing.M) {
	if runtime.GOOS != "windows" { // the events hold Unix paths
		m.Run()
	}
}

func event(tool, input string) string {
	return fmt.Sprintf(`{"session_id":"s","cwd":%q,"tool_name":%q,"tool_input":%s}`, project, tool, input)
}

func decode(t *testing.T, event string) host.Event {
	t.Helper()
	call, err := claude.Decode(strings.NewReader(event))
	if err != nil {
		t.Fatalf("Decode(%s): %v", event, err)
	}
	return call
}

func TestDecodeRecordedEvents(t *testing.T) {
	type want struct {
		dir    string
		action host.Action
	}
	const deletion = "*** Begin Patch\n*** Delete File: moved.txt\n*** End Patch"
	edit := want{project, host.Edit{Path: project + "/a.txt", Old: "old", New: "new"}}
	rm := want{project + "/sub", host.Shell{Command: "rm d.txt"}}
	for name, wants := range map[string][]want{
		"claude": {{project, nil}, edit, {project, host.Write{Path: project + "/a.txt", Content: "x\n"}}, {project, host.Shell{Command: "cd sub"}}, rm},
		"gemini": {edit, {project, host.Write{Path: project + "/b.txt", Content: "x\n"}}, rm},
		"codex": {
			{project, host.Patch{Text: "*** Begin Patch\n*** Add File: c.txt\n+new\n*** Update File: a.txt\n*** Move to: moved.txt\n@@\n-old\n+new\n*** Delete File: b.txt\n*** End Patch\n"}},
			rm,
			{project, host.Shell{Command: "apply_patch <<'P'\n" + deletion + "\nP"}},
			{project, host.Patch{Text: deletion}},
			{project, host.Shell{Command: "sh"}},
		},
	} {
		data, err := os.ReadFile("testdata/" + name + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		lines := strings.Split(strings.TrimSpace(string(data)), "\n")
		for i, want := range wants {
			call := decode(t, lines[i])
			if call.Dir != want.dir || call.Action != want.action || call.Session != "00000000-0000-4000-8000-000000000001" {
				t.Errorf("%s event %d = %+v, want %+v", name, i, call, want)
			}
			if marked := decode(t, "\ufeff"+lines[i]); marked != call {
				t.Errorf("%s event %d after a byte-order mark = %+v", name, i, marked)
			}
			for n := range len(lines[i]) {
				if _, err := claude.Decode(strings.NewReader(lines[i][:n])); err == nil {
					t.Fatalf("%s event %d cut at byte %d was accepted", name, i, n)
				}
			}
		}
	}
}

func TestDecodeActions(t *testing.T) {
	all := host.Edit{Path: "/f", Old: "a", All: true}
	for _, tt := range []struct {
		tool, input string
		want        host.Action
	}{
		{"Bash", `{"command":"rm a","Command":"ls"}`, host.Shell{Command: "rm a"}},
		{"Monitor", `{"command":"rm a","ws":{}}`, host.Shell{Command: "rm a"}},
		{"Monitor", `{"ws":{}}`, nil},
		{"mcp__other__write_file", `{"b": 1, "a": 2}`, host.Unknown{Arguments: `{"a":2,"b":1}`}},
		{"mcp__filegov__request_delete", `{}`, nil},
		{"ExitWorktree", `{"action":"keep"}`, nil},
		{"ExitWorktree", `{"action":"remove","discard_changes":true}`, host.RemoveWorktree{Force: true}},
		{"Write", `{"file_path":"link/../a%20b","content":""}`, host.Write{Path: project + "/a%20b"}},
		{"write_file", `{"file_path":"/@types/100%","content":""}`, host.Write{Path: "/@types/100%"}},
		{"Edit", `{"file_path":"/f","old_string":"a","new_string":"","replace_all":true}`, all},
		{"replace", `{"file_path":"/f","old_string":"a","new_string":"","allow_multiple":true}`, all},
		{"replace", `{"file_path":"/f","old_string":"a","new_string":"","expected_replacements":2}`, all},
		{"NotebookEdit", `{ "notebook_path": "/n", "new_source": "\u0061<" }`, host.Opaque{Path: "/n", Arguments: `{"new_source":"a<","notebook_path":"/n"}`}},
	} {
		if got := decode(t, event(tt.tool, tt.input)).Action; got != tt.want {
			t.Errorf("%s %s = %#v, want %#v", tt.tool, tt.input, got, tt.want)
		}
	}
}

func TestDecodeRejects(t *testing.T) {
	for _, tt := range []struct{ event, want string }{
		{`[]`, "JSON object"},
		{`null`, `"tool_name" is missing`},
		{event("", `{}`), `"tool_name" is empty`},
		{event("Read", `{}`) + "{}", "JSON object"},
		{event("Bash", `null`), `"tool_input" is missing`},
		{event("Bash", `{"command":null}`), `"command" is missing`},
		{event("Bash", `{"command":["rm","a"]}`), "wrong type"},
		{event("Monitor", `{}`), `"command" is missing`},
		{event("Write", `{"file_path":"a"}`), `"content" is missing`},
		{event("Write", `{"file_path":"","content":""}`), "is empty"},
		{event("Write", `{"file_path":"~/a","content":""}`), "starts with ~"},
		{event("write_file", `{"file_path":"a\u0000","content":""}`), "NUL"},
		{event("write_file", `{"file_path":"@a","content":""}`), "starts with @"},
		{event("write_file", `{"file_path":"a%20b","content":""}`), "percent escape"},
		{event("Edit", `{"file_path":"a","old_string":"x"}`), `"new_string" is missing`},
		{event("NotebookEdit", `{}`), `"notebook_path" is missing`},
		{event("apply_patch", `{"command":""},"tool_target_is_remote":true`), "another machine"},
		{event("Bash", `{"command":"ls"},"hook_event_name":"BeforeAnything"`), "is not known"},
		{`{"tool_name":"Bash","tool_input":{"command":"ls"}}`, `"cwd"`},
		{strings.Repeat(" ", host.MaxEvent+1), "32 MiB"},
	} {
		call, err := claude.Decode(strings.NewReader(tt.event))
		if err == nil || !strings.Contains(err.Error(), tt.want) || call.Action != nil {
			t.Errorf("Decode(%.200s) = %+v, %v; want an error with %q", tt.event, call, err, tt.want)
		}
	}
}

func TestEditApply(t *testing.T) {
	const inexact = "(inexact)"
	for _, tt := range []struct {
		content string
		edit    host.Edit
		want    string
	}{
		{"a \xff b", host.Edit{Old: "b", New: "$&"}, "a \xff $&"},
		{"a a", host.Edit{Old: "a", New: "b", All: true}, "b b"},
		{"a a", host.Edit{Old: "a", New: "b"}, inexact},
		{"a", host.Edit{Old: "b", All: true}, inexact},
		{"", host.Edit{New: "made"}, "made"},
		{"kept", host.Edit{New: "made"}, inexact},
		{"a\r\nb\r\n", host.Edit{Old: "a", New: "x\ny"}, "x\r\ny\r\nb\r\n"},
		{"a\r\nb\r\nc\n", host.Edit{Old: "a\nb", New: "x\r\ny"}, "x\r\ny\r\nc\n"},
		{"a\r\nb\nc\n", host.Edit{Old: "b\nc", New: "x\ny"}, "a\r\nx\ny\n"},
	} {
		got, err := tt.edit.Apply([]byte(tt.content))
		if errors.Is(err, host.ErrInexact) {
			got = []byte(inexact)
		}
		if string(got) != tt.want {
			t.Errorf("%+v on %q = %q, %v; want %q", tt.edit, tt.content, got, err, tt.want)
		}
	}
	if one, all := (host.Edit{Old: "a"}), (host.Edit{Old: "a", All: true}); one.Opaque() == all.Opaque() {
		t.Error("different edits have the same opaque form")
	}
}

func TestBlock(t *testing.T) {
	const permission = `"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"deny","permissionDecisionReason":"a > b\n"}`
	const everywhere = `{"decision":"block","reason":"a > b\n",` + permission + `}`
	for _, tt := range []struct{ name, event, want string }{
		{"claude", "PreToolUse", "{" + permission + "}"},
		{"codex", "", "{" + permission + "}"},
		{"gemini", "BeforeTool", `{"decision":"deny","reason":"a > b\n"}`},
		{"gemini", "PreToolUse", everywhere},
		{"other", "", everywhere},
	} {
		h, err := host.Lookup(tt.name)
		if (err != nil) != (tt.name == "other") {
			t.Errorf("Lookup(%q): %v", tt.name, err)
		}
		if got := string(h.Block(host.Event{Name: tt.event}, "a > b\n")); got != tt.want+"\n" {
			t.Errorf("%s, event %q: got %s, want %s", tt.name, tt.event, got, tt.want)
		}
	}
}

func TestScratch(t *testing.T) {
	env := map[string]string{"CODEX_HOME": "/codex/"}
	patterns := host.Scratch("/home/[u]", func(name string) string { return env[name] })
	for path, want := range map[string]bool{
		"/home/[u]/.claude/plans":             true,
		"/home/[u]/.claude/projects/p/memory": true,
		"/home/[u]/.gemini/tmp/p/run/plans":   true,
		"/codex/memories":                     true,
		"/home/u/.claude/plans":               false,
		"/home/[u]/.claude/settings.json":     false,
		"/home/[u]/.claude/projects/p":        false,
	} {
		if got := slices.ContainsFunc(patterns, func(p string) bool { return doublestar.MatchUnvalidated(p, path) }); got != want {
			t.Errorf("%s is scratch = %v, want %v", path, got, want)
		}
	}
	if got := host.Scratch("", func(string) string { return "" }); len(got) > 0 {
		t.Errorf("without a home, scratch = %q", got)
	}
}
