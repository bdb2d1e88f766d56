package governor_test

import (
	"errors"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

const fullPlan = `{"reason": "tidy",
 "ops": [
  {"op": "delete", "path": "dir", "recursive": true},
  {"op": "move", "path_base64": "YQ==", "to": "b", "replace": true, "content": null},
  {"op": "overwrite", "path": "empty", "content": ""},
  {"op": "overwrite", "path": "raw", "content_base64": "/w\nA="},
  {"op": "overwrite", "path": "b", "edits": [{"old": "a", "new": "\ufffd"}]}]}
`

func TestAPlanReadsTheSameHoweverItWasSaved(t *testing.T) {
	inUTF16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(fullPlan)
	filetest.Check(t, err)
	for _, text := range []string{fullPlan, inUTF16, "\xef\xbb\xbf" + strings.ReplaceAll(fullPlan, "\n", "\r\n")} {
		w := newWorld(t, tree{"dir/x": "x", "a": "a", "b": "b"})
		plan, err := governor.ParsePlan(strings.NewReader(text))
		w.check(err)
		if plan.Reason != "tidy" {
			t.Fatalf("the reason is %q", plan.Reason)
		}
		w.do(plan.Ops...)
		w.holds(tree{"b": "\ufffd", "empty": "", "raw": "\xff\x00"})
	}
}

func second(op string) string { return `{"ops": [{"op": "delete", "path": "a"}, ` + op + `]}` }

var malformedPlans = map[string]string{
	``:                                    "empty",
	`[]`:                                  "must be an object",
	`{}`:                                  "no operations",
	`{"ops": {}}`:                         `"ops" must be a list`,
	`{"ops": [], "ops": []}`:              "twice",
	`{"reason": 1}`:                       `"reason" must be a string`,
	`{"approved": true}`:                  `unknown field "approved"`,
	second(`{"op": "delete"`):             "not valid at byte 56",
	second(`{}`)[:41]:                     "cut short",
	second(`"delete"`):                    `operation 2: each item of "ops" must be an object`,
	second(`{"path": "a"}`):               `operation 2: "op" must be`,
	second(`{"op": "delete"}`):            `operation 2: "path" is missing`,
	fullPlan + fullPlan:                   "follows the end",
	second(`{"op": "move", "path": "a"}`): `operation 2: a move needs "to"`,
	second(`{"op": "move", "path": "a", "dest": "b"}`):                              `operation 2: unknown field "dest"`,
	second(`{"op": "delete", "path": "a", "path": "b"}`):                            `"path" is given twice`,
	second(`{"op": "delete", "path": "b", "path_base64": "YQ=="}`):                  "name different paths",
	second(`{"op": "delete", "Path": "a"}`):                                         `unknown field "Path"`,
	second(`{"op": "delete", "path": 7}`):                                           `operation 2: "path" must be a string`,
	second(`{"op": "delete", "path": "a", "recursive": "yes"}`):                     `"recursive" must be true or false`,
	second(`{"op": "delete", "path": "a", "to": "b"}`):                              `"to" belongs to a move`,
	second(`{"op": "delete", "path": "a", "content": ""}`):                          `belongs to an overwrite`,
	second(`{"op": "delete", "path": "caf` + "\xe9" + `"}`):                         `"path" is not valid UTF-8`,
	second(`{"op": "overwrite", "path": "a", "content": "\ud800"}`):                 `"content" is not valid UTF-8`,
	second(`{"op": "overwrite", "path": "a"}`):                                      `operation 2: an overwrite needs "content"`,
	second(`{"op": "overwrite", "path": "a", "content": null}`):                     `an overwrite needs "content"`,
	second(`{"op": "overwrite", "path": "a", "content": "", "content_base64": ""}`): "not both",
	second(`{"op": "overwrite", "path": "a", "content_base64": "?"}`):               "base64",
	second(`{"op": "overwrite", "path": "a", "edits": [{"old": "a", "old": "b"}]}`): `operation 2: edit 1: "old" is given twice`,
	second(`{"op": "restore", "path": "a"}`):                                        `operation 2: "op" must be`,
	"{\"reason\": \"caf\xe9\"}":                                                     `"reason" is not valid UTF-8`,
	second(`{"op": "overwrite", "path": "a", "edits": []}`):                         `"edits" is empty`,
	second(`{"op": "overwrite", "path": "a", "edits": [{"old": "a"}]}`):             `edit 1: it needs "old" and "new"`,
}

func TestAMalformedPlanNamesTheOperationAndField(t *testing.T) {
	for text, want := range malformedPlans {
		_, err := governor.ParsePlan(strings.NewReader(text))
		if !errors.Is(err, governor.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// FuzzPlan checks that any input is either an *Error or a plan that parks
// without changing a file, and that undoing it restores the start.
func FuzzPlan(f *testing.F) {
	f.Add(fullPlan)
	f.Add(second(`{"op": "move", "path": "dir/../b", "to": "dir/new/"}`))
	for text := range malformedPlans {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		plan, err := governor.ParsePlan(strings.NewReader(text))
		if err != nil {
			if !errors.Is(err, governor.ErrInvalid) && !errors.Is(err, governor.ErrTooLarge) {
				t.Fatalf("got %#v", err)
			}
			return
		}
		w := newWorld(t, tree{"dir/x": "x", "a": "a", "b": "b"})
		start := w.snapshot()
		if req, err := w.agent.Request(ctx, plan); err == nil {
			w.isAsIt(start)
			w.undo(w.approve(req).UndoToken)
		} else if errors.Is(err, governor.ErrFailed) {
			t.Fatal(err)
		}
		w.isAsIt(start)
	})
}
