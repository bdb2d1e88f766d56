package wire

import (
	"bytes"
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/strictjson"
)

// An option that is lost on the way changes what a call does, so a new field
// fails this test until it is in a query or a body.
func TestEveryOptionCrossesTheWire(t *testing.T) {
	crossesAsQuery(t, ListQuery)
	crossesAsQuery(t, LogQuery)
	crossesAsQuery(t, EventsQuery)
	crossesAsQuery(t, RunsQuery)
	crossesAsQuery(t, DiffQuery)
	crossesAsQuery(t, func(o *governor.ReadDirOptions) Query { return ReadDirQuery(new(""), o) })
	crossesAsBody(t, NewApproval, func(b Approval) (governor.ApproveOptions, error) { return b.Options(), nil })
	crossesAsBody(t, func(o governor.UndoOptions) Undo { return NewUndo("", o) }, Undo.Options)
	crossesAsBody(t, NewRewind, Rewind.Options)
}

func crossesAsQuery[Options any](t *testing.T, query func(*Options) Query) {
	t.Helper()
	var sent, got Options
	fill(t, reflect.ValueOf(&sent).Elem())
	filetest.Check(t, query(&got).Decode(strings.TrimPrefix(query(&sent).Encode(), "?")))
	if !reflect.DeepEqual(got, sent) {
		t.Errorf("sent %#v\ngot  %#v", sent, got)
	}
}

func crossesAsBody[Options, Body any](t *testing.T, write func(Options) Body, read func(Body) (Options, error)) {
	t.Helper()
	var sent Options
	fill(t, reflect.ValueOf(&sent).Elem())
	text, err := json.Marshal(write(sent))
	filetest.Check(t, err)
	var body Body
	filetest.Check(t, strictjson.Read(bytes.NewReader(text), &body))
	got, err := read(body)
	filetest.Check(t, err)
	if !reflect.DeepEqual(got, sent) {
		t.Errorf("sent %#v\ngot  %#v", sent, got)
	}
}

// fill leaves nothing in v zero.
func fill(t *testing.T, v reflect.Value) {
	switch {
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i))
		}
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0))
	case v.Kind() == reflect.String:
		v.SetString("a&b=c é")
	case v.Kind() == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1500)
	case v.CanUint():
		v.SetUint(7)
	default:
		t.Fatalf("cannot fill a %s", v.Type())
	}
}
