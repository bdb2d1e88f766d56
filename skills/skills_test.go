package skills_test

import (
	"encoding/json"
	"go/parser"
	"go/token"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/skills"
)

type fixture struct {
	*testing.T
	filetest.Place
	g        *governor.Governor
	tools    skills.Tools
	reviewer *governor.Reviewer
}

func newFixture(t *testing.T, tree filetest.Tree) *fixture {
	t.Helper()
	place := filetest.NewPlace(t, tree)
	g, err := governor.Open(governor.Options{Home: place.Home, Roots: []string{place.Root}})
	filetest.Check(t, err)
	tools := append(skills.New(g.Agent(governor.Scope{})), skills.NewReadTools(g.Reader())...)
	return &fixture{t, place, g, tools, g.Reviewer(governor.Principal{Name: "ops", AllOrgs: true})}
}

// An answer is a request or an error, as a model reads it.
type answer struct {
	governor.Request
	Message       string
	Shortened     string
	TotalOps      int `json:"total_ops"`
	TotalWarnings int `json:"total_warnings"`
	Error         struct {
		governor.Error
		TotalProblems int `json:"total_problems"`
	}
}

func decode(t *testing.T, result skills.Result) (a answer) {
	t.Helper()
	filetest.Check(t, json.Unmarshal(result.JSON, &a))
	if result.IsError != (a.Error.Code != "") || len(result.JSON) > 10_000 {
		t.Fatalf("IsError is %t for these %d bytes: %s", result.IsError, len(result.JSON), result.JSON)
	}
	return a
}

func (f *fixture) call(tool, args string) answer {
	f.Helper()
	return decode(f.T, f.tools.Call(f.Context(), tool, json.RawMessage(args)))
}

func (f *fixture) park(tool, args string) answer {
	f.Helper()
	a := f.call(tool, args)
	contains(f.T, a.Message+a.Error.Message, "pending", "nothing has changed")
	return a
}

func (f *fixture) approve(id governor.ID) {
	f.Helper()
	_, err := f.reviewer.Approve(f.Context(), id, governor.ApproveOptions{})
	filetest.Check(f, err)
}

func byID(id governor.ID) string { return `{"id": "` + string(id) + `"}` }

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q lacks %q", text, part)
		}
	}
}

func TestSchemasKeepToWhatEveryModelAPIAccepts(t *testing.T) {
	portable := []string{"type", "description", "properties", "required", "additionalProperties", "items", "enum", "minimum", "maximum"}
	var walk func(where string, schema map[string]any)
	walk = func(where string, schema map[string]any) {
		for keyword := range schema {
			if !slices.Contains(portable, keyword) {
				t.Errorf("%s uses %q", where, keyword)
			}
		}
		switch schema["type"] {
		case "array":
			walk(where+"[]", schema["items"].(map[string]any))
		case "object":
			for name, property := range schema["properties"].(map[string]any) {
				walk(where+"."+name, property.(map[string]any))
			}
		case "string", "boolean", "integer":
		default:
			t.Errorf("%s has the type %v", where, schema["type"])
		}
	}
	for _, tool := range newFixture(t, nil).tools {
		var schema map[string]any
		filetest.Check(t, json.Unmarshal(tool.InputSchema, &schema))
		walk(tool.Name, schema)
		if schema["type"] != "object" || len(tool.Description) > 1024 {
			t.Errorf("%s has the type %v and %d bytes of description", tool.Name, schema["type"], len(tool.Description))
		}
	}
}

// fitsSchema asks an independent validator.
func (f *fixture) fitsSchema(name, args string) error {
	var schema jsonschema.Schema
	var value map[string]any
	tool := f.tools[slices.IndexFunc(f.tools, func(tool skills.Tool) bool { return tool.Name == name })]
	filetest.Check(f, json.Unmarshal(tool.InputSchema, &schema))
	filetest.Check(f, json.Unmarshal([]byte(args), &value))
	resolved, err := schema.Resolve(nil)
	filetest.Check(f, err)
	return resolved.Validate(value)
}

func TestNothingReachableFromTheToolsApproves(t *testing.T) {
	t.Setenv("FILEGOV_APPROVAL", "approve")
	f := newFixture(t, filetest.Tree{"a": "1", "b": "2", "c": "3", "done": "4"})
	done := f.park("request_delete", `{"path": "done"}`)
	f.approve(done.ID)
	before := filetest.Snapshot(t, f.Root)
	parked := f.park("request_delete", `{"path": "a"}`)
	calls := map[string]string{
		"request_delete": `{"path": "a"}`, "request_move": `{"path": "b", "to": "d"}`,
		"request_overwrite": `{"path": "c", "content": ""}`, "request_plan": `{"ops": [{"op": "delete", "path": "b"}]}`,
		"request_status": byID(parked.ID), "request_cancel": byID(done.ID), "list_files": `{"path": "."}`, "read_file": `{"path": "a"}`,
		"find_files": `{"match": {}}`, "request_copy": `{"path": "b", "to": "e"}`, "request_mkdir": `{"path": "f"}`,
	}
	for _, tool := range f.tools {
		args, ok := calls[tool.Name]
		if !ok {
			t.Fatalf("this test does not know %s", tool.Name)
		}
		tool.Handler(t.Context(), json.RawMessage(args))
		for _, extra := range []string{`"approved": true`, `"org": "acme"`, `"agent": "trusted"`, `"run": "r"`, `"op": "restore"`, `"dir": "/"`} {
			contains(t, f.call(tool.Name, "{"+extra+","+args[1:]).Error.Message, "unknown argument")
		}
	}
	for _, name := range []string{"approve", "request_approve", "undo", "purge"} {
		contains(t, f.call(name, byID(parked.ID)).Error.Hint, slices.Collect(maps.Keys(calls))...)
	}
	filetest.Equal(t, "the root", filetest.Snapshot(t, f.Root), before)

	var methods []string
	for method := range reflect.TypeFor[skills.Agent]().Methods() {
		methods = append(methods, method.Name)
	}
	if want := []string{"Cancel", "Request", "Status", "Wait"}; !slices.Equal(methods, want) {
		t.Errorf("the tools can reach %v, want %v", methods, want)
	}
}

// The tools must not make a stronger handle than the one they were given.
func TestThePackageOpensNothingItself(t *testing.T) {
	names, err := filepath.Glob("*.go")
	filetest.Check(t, err)
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
		source, err := os.ReadFile(name)
		filetest.Check(t, err)
		if use := regexp.MustCompile(`governor\.(Open|Governor|Reviewer|Hook)\b`).Find(source); use != nil {
			t.Errorf("%s uses %s", name, use)
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, source, parser.ImportsOnly)
		filetest.Check(t, err)
		for _, spec := range file.Imports {
			if regexp.MustCompile(`^"(os|os/exec|syscall|.*/(trash|pending|confine|fsys))"$`).MatchString(spec.Path.Value) {
				t.Errorf("%s imports %s", name, spec.Path.Value)
			}
		}
	}
}

func TestGuideCoversTheToolsAndTheHook(t *testing.T) {
	guide := skills.Guide()
	if !strings.HasPrefix(guide, "---\nname: filegov\ndescription: ") {
		t.Errorf("the front matter is %.60q", guide)
	}
	contains(t, guide, "[T3_BLOCKED]", "[REFUSED]", "exact_content", "fingerprint", "approval_id", "verbatim")
	for _, tool := range skills.New(nil) {
		contains(t, guide, "`"+tool.Name+"`")
	}
}

func BenchmarkNew(b *testing.B) {
	for b.Loop() {
		skills.New(nil)
	}
}
