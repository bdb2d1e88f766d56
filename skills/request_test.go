package skills_test

import (
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/skills"
)

func TestEachRequestParksAndRunsOnApproval(t *testing.T) {
	start := filetest.Tree{"a": "one\r\ntwo\r\n", "d/b": "b"}
	for _, c := range []struct {
		tool, args string
		want       filetest.Tree
	}{
		{"request_delete", `{"path": "d", "recursive": true, "reason": "old"}`, filetest.Tree{"a": start["a"]}},
		{"request_move", `{"path": "a", "to": "new/"}`, filetest.Tree{"new/a": start["a"], "d/b": "b"}},
		{"request_move", `{"path": "a", "to": "d/b", "replace": true}`, filetest.Tree{"d/b": start["a"]}},
		{"request_overwrite", `{"path": "a", "content": ""}`, filetest.Tree{"a": "", "d/b": "b"}},
		{"request_overwrite", `{"path": "a", "content_base64": "AP8="}`, filetest.Tree{"a": "\x00\xff", "d/b": "b"}},
		{"request_overwrite", `{"path": "a", "edits": [{"old": "two", "new": "2"}]}`, filetest.Tree{"a": "one\r\n2\r\n", "d/b": "b"}},
		{"request_plan", `{"ops": [{"op": "move", "path": "d/b", "to": "b"}, {"op": "delete", "path": "d"}]}`, filetest.Tree{"a": start["a"], "b": "b"}},
	} {
		t.Run(c.tool, func(t *testing.T) {
			f := newFixture(t, start)
			filetest.Check(t, f.fitsSchema(c.tool, c.args))
			parked := f.park(c.tool, c.args)
			if again := f.park(c.tool, c.args); again.ID != parked.ID || parked.Shortened != "" {
				t.Errorf("got %+v, then %+v", parked, again)
			}
			filetest.Equal(t, "the root while parked", filetest.Read(t, f.Root), start)
			f.approve(parked.ID)
			filetest.Equal(t, "the root", filetest.Read(t, f.Root), c.want)
			contains(t, f.call("request_status", byID(parked.ID)).Message, "executed", "have changed", "files undo U-")
		})
	}
}

func TestPathsThatAreNotUTF8(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux allows such names")
	}
	f := newFixture(t, filetest.Tree{"\xff": "x"})
	contains(t, string(f.tools.Call(t.Context(), "read_file", json.RawMessage(`{"path_base64": "/w=="}`)).JSON), `"content":"x"`)
	parked := f.park("request_move", `{"path_base64": "/w==", "to_base64": "/g=="}`)
	if got := string(parked.Ops[0].ToBase64); got != f.Root+"/\xfe" {
		t.Errorf("to_base64 is %q", got)
	}
	f.approve(parked.ID)
	filetest.Equal(t, "the root", filetest.Read(t, f.Root), filetest.Tree{"\xfe": "x"})
}

func TestBadCallsSayWhatIsWrongAndParkNothing(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1", ".env": "secret", "d/b": ""})
	for _, c := range []struct{ tool, args, want string }{
		{"request_delete", ``, `invalid: "path" is missing`},
		{"request_delete", `null`, `invalid: "path" is missing`},
		{"request_delete", `["a"]`, "invalid: the arguments must be one JSON object"},
		{"request_delete", `{"path": "a"`, "invalid: the arguments must be one JSON object"},
		{"request_delete", `{"Path": "a"}`, `invalid: unknown argument "Path"`},
		{"request_delete", `{"path": "a", "recursive": "yes"}`, `invalid: "recursive" must be true or false`},
		{"request_delete", `{"path": "a", "reason": 1}`, `invalid: "reason" must be a string`},
		{"request_delete", `{"path": "a", "path": "d/b"}`, `invalid: "path" is given twice`},
		{"request_overwrite", `{"path": "a", "edits": [{"old": "1", "new": "2", "new": "3"}]}`, `invalid: "new" is given twice`},
		{"request_plan", `{"ops": [], "ops": [{"op": "delete", "path": "a"}]}`, `invalid: "ops" is given twice`},
		{"read_file", `{"path": ".env", "path": "a"}`, `invalid: "path" is given twice`},
		{"request_delete", `{"path": "d"}`, "not_empty: "},
		{"request_delete", `{"path": "gone"}`, "missing: "},
		{"request_delete", `{"path": ".env"}`, "protected: "},
		{"request_delete", `{"path": "../beside"}`, "outside_root: "},
		{"request_move", `{"path": "a"}`, `invalid: a move needs "to"`},
		{"request_overwrite", `{"path": "a"}`, `invalid: an overwrite needs "content"`},
		{"request_overwrite", `{"path": "a", "content": "\ud800"}`, `invalid: "content" is not valid UTF-8`},
		{"request_plan", `{}`, "invalid: the plan has no operations"},
		{"request_plan", `{"ops": [{"op": "delete", "path": "a", "approved": true}]}`, `invalid: operation 1: unknown field "approved"`},
		{"request_status", `{}`, `invalid: "id" is missing`},
		{"request_status", `{"id": "P-1", "wait_seconds": 51}`, `invalid: "wait_seconds" must be a whole number from 0 to 50`},
		{"request_status", `{"id": "P-1", "wait_seconds": 0.5}`, `invalid: "wait_seconds" must be`},
		{"request_status", `{"id": "P-1", "wait_seconds": 1.0}`, "not_found: "},
		{"request_cancel", `{"id": 1}`, `invalid: "id" must be a string`},
		{"list_files", `{"cursor": "?"}`, `invalid: "cursor" must be`},
		{"list_files", `{"path": ".."}`, "outside_root: "},
		{"read_file", `{}`, "invalid: "},
		{"read_file", `{"path": "d"}`, "invalid: "},
		{"read_file", `{"path": ".env"}`, "protected: "},
		{"read_file", `{"path": "a", "offset": -1}`, `invalid: "offset" must be`},
	} {
		e := f.call(c.tool, c.args).Error
		if got := fmt.Sprintf("%s: %s", e.Code, e.Message); !strings.HasPrefix(got, c.want) || e.Hint == "" {
			t.Errorf("%s %s: got %q with hint %q, want %q", c.tool, c.args, got, e.Hint, c.want)
		}
		if strings.Contains(e.Hint, "files ") && strings.Contains(e.Hint, "`") && !strings.HasPrefix(e.Hint, "do not run commands") {
			t.Errorf("%s %s: the hint invites a command: %q", c.tool, c.args, e.Hint)
		}
	}
	if parked, err := f.reviewer.List(t.Context(), governor.ListOptions{}); err != nil || len(parked) > 0 {
		t.Errorf("parked %v, %v", parked, err)
	}
}

func TestStatusWaitsForTheDecisionAndGivesItsReason(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	id := f.park("request_delete", `{"path": "a"}`).ID
	f.park("request_status", fmt.Sprintf(`{"id": %q, "wait_seconds": 1}`, id)) // running out of time is no error

	denied := make(chan error)
	time.AfterFunc(20*time.Millisecond, func() {
		_, err := f.reviewer.Deny(t.Context(), id, "I still need it")
		denied <- err
	})
	a := f.call("request_status", fmt.Sprintf(`{"id": %q, "wait_seconds": 50}`, id))
	filetest.Check(t, <-denied)
	contains(t, a.Message, "denied", "nothing has changed", "I still need it")
}

func TestCancelIsOnlyForOnesOwnRequests(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "1"})
	id := f.park("request_delete", `{"path": "a"}`).ID
	other := skills.New(f.g.Agent(governor.Scope{Agent: "other"}))
	for _, tool := range []string{"request_status", "request_cancel"} {
		if a := decode(t, other.Call(t.Context(), tool, json.RawMessage(byID(id)))); a.Error.Code != governor.CodeNotFound {
			t.Errorf("another agent's %s gave %+v", tool, a)
		}
	}
	contains(t, f.call("request_cancel", byID(id)).Message, "cancelled", "nothing has changed")
}

func TestAResultHoldsNoContent(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "private words\nx\n"})
	result := f.tools.Call(t.Context(), "request_overwrite", json.RawMessage(`{"path": "a", "edits": [{"old": "x", "new": "fresh"}]}`))
	if text := string(result.JSON); result.IsError || strings.Contains(text, "private words") || strings.Contains(text, "fresh") {
		t.Error(text)
	}
}

func TestHugePlansAndRefusalsAreShortened(t *testing.T) {
	f := newFixture(t, nil)
	plan := func(op string) string {
		ops := make([]string, 10_000)
		for i := range ops {
			ops[i] = fmt.Sprintf(op, i)
		}
		return `{"ops": [` + strings.Join(ops, ",") + `]}`
	}
	parked := f.park("request_plan", plan(`{"op": "overwrite", "path": "f%d", "content": "x"}`))
	if parked.TotalOps != 10_000 || len(parked.Ops) == 0 || !strings.Contains(parked.Shortened, string(parked.ID)) {
		t.Errorf("got %+v", parked)
	}
	refused := f.call("request_plan", plan(`{"op": "delete", "path": "f%d"}`)).Error
	if refused.TotalProblems != 10_000 || len(refused.Problems) == 0 {
		t.Errorf("got %+v", refused)
	}
}

func TestABadArgumentIsAnsweredWithThoseOfItsTool(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": ""})
	for _, args := range []string{`{"path": 1}`, `{}`, `{"path": "a", "reason": 1}`, `{"path": "a", "recursive": "yes"}`} {
		if hint := f.call("request_delete", args).Error.Hint; hint != "request_delete takes path, recursive, same_as, reason, path_base64, same_as_base64" {
			t.Errorf("the hint for %s is %q", args, hint)
		}
	}
}

func TestAPartlyApprovedRequestLeadsToItsReplacement(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "", "b": ""})
	asked := f.park("request_plan", `{"ops": [{"op": "delete", "path": "a"}, {"op": "delete", "path": "b"}]}`)
	part, err := f.reviewer.Approve(t.Context(), asked.ID, governor.ApproveOptions{SkipOps: []int{1}})
	filetest.Check(t, err)
	contains(t, f.call("request_status", `{"id": "`+string(asked.ID)+`"}`).Message, "approved part", string(part.ID), "may have changed")
	contains(t, f.call("request_cancel", `{"id": "`+string(part.ID)+`"}`).Error.Hint, "do not run commands", "files undo")
}
