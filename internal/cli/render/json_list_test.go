package render

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestAListSaysWhatTheStandardEncoderWould(t *testing.T) {
	const odd = "caf\xe9 \"\\<>&\b\f\n\x1b\x7f\u2028\u202e\U000e0041é"
	when, scope := time.Date(2026, 1, 2, 3, 4, 5, 600, time.UTC), governor.Scope{Org: odd, Agent: "a"}
	listsAlike(t, []string{})
	listsAlike(t, []string{odd, ""})
	listsAlike(t, []governor.Request{{}, {
		ID: "P-1", Reason: odd, Scope: scope, CreatedAt: when, Roots: []string{odd}, Repeated: true, Warnings: []governor.Warning{},
		Ops: []governor.Effect{{Op: governor.OpMove, Path: odd, PathBase64: []byte(odd), To: "b", Bytes: 1 << 40}, {ToBase64: []byte{}}},
	}})
	listsAlike(t, []governor.LogEntry{{}, {Seq: 7, Time: when, Scope: scope, Paths: []string{odd}}})
	listsAlike(t, []governor.Trashed{{}, {TrashedAt: when, Items: []governor.TrashedItem{{Path: odd, PathBase64: []byte(odd)}}}})
	listsAlike(t, []governor.Finding{{}, {Check: "store", OK: true, Message: odd}})
}

func listsAlike[Item any](t *testing.T, items []Item) {
	t.Helper()
	var out bytes.Buffer
	p := New(&out)
	filetest.Check(t, JSONList(p, items))
	filetest.Check(t, p.Flush())
	standard, err := json.Marshal(items)
	filetest.Check(t, err)
	var got, want any
	filetest.Check(t, json.Unmarshal(out.Bytes(), &got))
	filetest.Check(t, json.Unmarshal(standard, &want))
	if !reflect.DeepEqual(got, want) || strings.ContainsAny(strings.TrimSuffix(out.String(), "\n"), "\n\x1b\x7f\u202e") {
		t.Errorf("got  %s\nwant %s", &out, standard)
	}
}
