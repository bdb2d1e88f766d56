package server

import (
	"bytes"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/legacy"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
	"github.com/filegov/filegov/internal/planjson"
	"github.com/filegov/filegov/internal/server/tokens"
	"github.com/filegov/filegov/internal/server/wire"
)

const mendDocument = "edit docs/openapi.json, then run go generate ./internal/server"

func loadDocument(t *testing.T) *openapi3.T {
	t.Helper()
	text, err := os.ReadFile("../../docs/openapi.json")
	filetest.Check(t, err)
	if string(text) != openAPI {
		t.Fatal("the document that is served is not the one in docs: " + mendDocument)
	}
	doc, err := openapi3.NewLoader().LoadFromData(text)
	filetest.Check(t, err)
	filetest.Check(t, doc.Validate(t.Context()))
	return doc
}

// A checker is a transport that holds every answer, and every call that succeeds, against the document.
type checker struct {
	t         *testing.T
	router    routers.Router
	succeeded map[string]bool
}

func (c *checker) RoundTrip(r *http.Request) (*http.Response, error) {
	route, params, err := c.router.FindRoute(r)
	if err != nil {
		return nil, err
	}
	if r.ContentLength > 0 {
		r.Header.Set("Content-Type", "application/json")
	}
	options := &openapi3filter.Options{AuthenticationFunc: openapi3filter.NoopAuthenticationFunc, IncludeResponseStatus: true, SkipSettingDefaults: true}
	call := &openapi3filter.RequestValidationInput{Request: r, PathParams: params, Route: route, Options: options}
	callErr := openapi3filter.ValidateRequest(r.Context(), call)
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return nil, err
	}
	if resp.StatusCode < http.StatusMultipleChoices {
		c.succeeded[route.Method+" "+route.Path] = true
		if callErr != nil {
			c.t.Errorf("%s %s works, but the document forbids it: %v", r.Method, r.URL, callErr)
		}
	}
	reply := &openapi3filter.ResponseValidationInput{RequestValidationInput: call, Status: resp.StatusCode, Header: resp.Header, Options: options}
	if err := openapi3filter.ValidateResponse(r.Context(), reply.SetBodyBytes(body)); err != nil {
		c.t.Errorf("%s %s: %v", r.Method, r.URL, err)
	}
	answer := *resp
	answer.Body = io.NopCloser(bytes.NewReader(body))
	return &answer, nil
}

func TestEveryRouteAnswersAsTheDocumentSays(t *testing.T) {
	doc := loadDocument(t)
	router, err := legacy.NewRouter(doc)
	filetest.Check(t, err)
	f := newFixture(t, filetest.Tree{
		"a": "1", "twin": "1", "b": "old\n", "caf\xe9": "3", ".env": "", "doc.pdf": mediatest.PDF("words"), "p.jpg": mediatest.Photo{}.JPEG(),
	})
	c := &checker{t: t, router: router, succeeded: map[string]bool{}}
	f.http.Transport = c

	callAgentRoutes(f)
	callReviewerRoutes(f)
	callReadRoutes(f)
	f.want(200, "", "GET /healthz", "")
	f.want(200, "", "GET /v1/openapi.json", "")

	served := []string{"GET /healthz", "GET /v1/openapi.json", "POST /mcp"}
	for _, r := range routes() {
		served = append(served, r.pattern)
	}
	var described []string
	for path, item := range doc.Paths.Map() {
		for method := range item.Operations() {
			described = append(described, method+" "+path)
		}
	}
	wantSame(t, "the routes in the document", described, served)
	wantSame(t, "the routes that this test calls", slices.Collect(maps.Keys(c.succeeded)), served)
}

func wantSame(t *testing.T, what string, got, want []string) {
	t.Helper()
	missing := slices.DeleteFunc(slices.Clone(want), func(s string) bool { return slices.Contains(got, s) })
	extra := slices.DeleteFunc(slices.Clone(got), func(s string) bool { return slices.Contains(want, s) })
	if len(missing)+len(extra) > 0 {
		t.Errorf("%s lack %q, and should not have %q: %s", what, missing, extra, mendDocument)
	}
}

func callAgentRoutes(f *fixture) {
	req := f.park(deleteA)
	f.want(200, f.agent, "POST /v1/requests", `{"ops": [`+deleteA+`]}`)
	f.want(200, f.agent, req.route("GET", "?wait=1ms"), "")
	f.want(200, f.agent, req.route("POST", "/cancel"), "")
	f.want(200, f.agent, "POST /mcp", toolCall("request_status", `{"id": "`+string(req.ID)+`"}`))
	f.want(200, f.agent, "GET /v1/token", "")
	f.want(403, f.agent, "POST /v1/requests", `{"ops": [{"op": "delete", "path": ".env"}, {"op": "delete", "path": "gone"}]}`)
	f.want(401, "", "POST /mcp", toolCall("request_status", `{}`))
	f.want(404, f.agent, "GET /v1/requests/P-"+strings.Repeat("0", 32), "")
}

func callReviewerRoutes(f *fixture) {
	req := f.park(`{"op": "overwrite", "path": "b", "edits": [{"old": "old", "new": "new", "all": true}]}, {"op": "move", "path_base64": "Y2Fm6Q==", "to": "sub/", "keep_both": true},
		{"op": "delete", "match": {"duplicate": true, "max_size": "1 kB"}}, {"op": "mkdir", "path": "new"}, {"op": "copy", "path": "doc.pdf", "to": "copy.pdf"}`)
	for _, route := range []string{req.route("GET", ""), req.route("GET", "?diffs=none"), "GET /v1/requests", "GET /v1/backlog", "GET /v1/find?prefix=" + string(req.ID[:8])} {
		f.want(200, f.reviewer, route, "")
	}
	f.want(409, f.reviewer, req.route("POST", "/approve"), `{"fingerprint": "another"}`)
	part := f.want(200, f.reviewer, req.route("POST", "/approve"), fmt.Sprintf(`{"fingerprint": %q, "skip_ops": [4]}`, req.Fingerprint))
	f.want(200, f.reviewer, req.route("GET", ""), "")
	f.want(200, f.reviewer, "GET /v1/runs", "")
	f.want(200, f.reviewer, "GET /v1/diff?id="+string(part.ID), "")
	f.want(403, f.reviewer, "GET /v1/diff?reveal=true", "")
	f.want(404, f.token(tokens.Reviewer, "other", "ops"), "GET /v1/diff?id="+string(part.ID), "")
	filetest.Write(f.t, f.Root, filetest.Tree{"b": "later"})
	f.want(409, f.reviewer, part.route("POST", "/undo"), "")
	f.want(200, f.reviewer, part.route("POST", "/undo"), `{"force": true, "dry_run": true}`)
	undone := f.want(200, f.reviewer, part.route("POST", "/undo"), `{"force": true}`)
	f.want(200, f.reviewer, part.route("POST", "/undo"), fmt.Sprintf(`{"undo_token": %q}`, undone.UndoToken))
	f.want(200, f.reviewer, "POST /v1/rewind", fmt.Sprintf(`{"run": %q, "force": true}`, req.Scope.Run))
	f.want(404, f.reviewer, "POST /v1/rewind", "")
	f.want(200, f.reviewer, f.park(deleteA).route("POST", "/deny"), `{"reason": "no"}`)
	f.want(200, f.reviewer, f.park(deleteA).route("POST", "/withdraw"), "")
	for _, route := range []string{"GET /v1/requests?status=all", "GET /v1/requests", "GET /v1/log?limit=50", "GET /v1/events?after=0", "GET /v1/events?after=1000&wait=1ms"} {
		f.want(200, f.reviewer, route, "")
	}
}

func callReadRoutes(f *fixture) {
	_, reader, err := f.tokens.CreateReader(f.t.Context(), "acme", "reader")
	filetest.Check(f.t, err)
	for _, route := range []string{"list?hash=true", "content?path=b&offset=1", "text?path=doc.pdf", "picture?path=p.jpg"} {
		f.want(200, reader, "GET /v1/files/"+route, "")
		f.want(403, f.agent, "GET /v1/files/"+route, "")
	}
	f.want(200, reader, "POST /v1/files/find", `{"match": {"duplicate": true}}`)
	f.want(200, reader, "POST /v1/files/find", `{"group_by": "kind", "limit": 1}`)
}

// A real answer leaves out what is empty, so the fields are also compared with those of the types.
func TestTheDocumentHasEveryFieldAndParameter(t *testing.T) {
	doc := loadDocument(t)
	for name, value := range map[string]any{
		"Op": planjson.Op{}, "Review": governor.Review{}, "Approval": wire.Approval{}, "Denial": wire.Denial{}, "UndoOptions": wire.Undo{},
		"RewindOptions": wire.Rewind{}, "Rewound": wire.Rewound{}, "Backlog": wire.Backlog{}, "Name": wire.Found{}, "LogEntry": governor.LogEntry{},
		"Identity": tokens.Identity{}, "Listing": governor.Listing{}, "FindOptions": governor.FindOptions{}, "Found": governor.Found{}, "Picture": wire.Picture{},
		"Run": governor.Run{}, "Changes": governor.Changes{},
	} {
		compareFields(t, name, doc.Components.Schemas[name].Value, reflect.TypeOf(value))
	}
	for path, query := range map[string]wire.Query{
		"/v1/requests":      wire.ListQuery(new(governor.ListOptions)),
		"/v1/requests/{id}": wire.ShowQuery(new(wire.ShowOptions)),
		"/v1/log":           wire.LogQuery(new(governor.LogOptions)),
		"/v1/events":        wire.EventsQuery(new(governor.EventsOptions)),
		"/v1/runs":          wire.RunsQuery(new(governor.RunsOptions)),
		"/v1/files/list":    wire.ReadDirQuery(new(""), new(governor.ReadDirOptions)),
	} {
		var described []string
		for _, p := range doc.Paths.Value(path).Get.Parameters {
			if p.Value.In == "query" {
				described = append(described, p.Value.Name)
			}
		}
		wantSame(t, "the parameters of "+path, described, query.Names())
	}
}

func compareFields(t *testing.T, where string, schema *openapi3.Schema, typ reflect.Type) {
	switch {
	case typ.Kind() == reflect.Pointer:
		compareFields(t, where, schema, typ.Elem())
		return
	case schema.Items != nil:
		compareFields(t, where, schema.Items.Value, typ.Elem())
		return
	case typ.Kind() != reflect.Struct || schema.Format == "date-time":
		return
	}
	properties := openapi3.Schemas{}
	maps.Copy(properties, schema.Properties)
	for _, part := range schema.AllOf {
		maps.Copy(properties, part.Value.Properties)
	}
	var names []string
	for _, field := range reflect.VisibleFields(typ) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		names = append(names, name)
		if property := properties[name]; property != nil {
			compareFields(t, where+"."+name, property.Value, field.Type)
		}
	}
	wantSame(t, "the fields of "+where, slices.Collect(maps.Keys(properties)), names)
}
