package ledger

import (
	"reflect"
	"testing"

	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/codec"
)

// Fields have no names in the store, so their order is spelled out here.
func TestPreviewAndSealKeepTheirStoredForm(t *testing.T) {
	shown := Preview{
		Reason: "why", Roots: []string{"/r"}, MadeFrom: "P-1", Exact: "rm", RunByHost: true, Warnings: []model.Warning{{Code: "code", Message: "said"}},
		Ops: []model.Effect{{Op: model.OpMove, Path: "/\xe9", To: "/to", Via: "/via", Type: "dir", Files: 2, Bytes: 3, Replaces: true, ReplacedBytes: 4}},
	}
	isStoredAs(t, shown, (*Preview).Fields,
		"\x03why\x01\x04move\x02/\xe9\x03/to\x04/via\x03dir\x02\x03\x01\x04\x01\x04code\x04said\x01\x02/r\x03P-1\x02rm\x01")

	sealed := seal{
		Terms:         policy.Terms{Roots: []string{"/r"}, Saved: []string{"/s"}, Protect: []string{"p"}, Unprotect: []string{"u"}, ProtectIn: []policy.LocalPatterns{{Dir: "/d", Patterns: []string{"l"}}}, Ask: true},
		Preconditions: []simulate.Precondition{{Recursive: true, Target: "t", Replaced: "r", Content: &simulate.Span{Offset: 5, Size: 6, Sum: "sum"}, Base: "/b"}, {Replace: true}},
		Call:          "call",
	}
	isStoredAs(t, sealed, (*seal).fields,
		"\x01\x02/r\x01\x02/s\x01\x01p\x01\x01u\x01\x02/d\x01\x01l\x01"+"\x02\x01\x00\x01t\x01r\x01\x05\x06\x03sum\x02/b"+"\x00\x01\x00\x00\x00\x00"+"\x04call")
}

func isStoredAs[T any](t *testing.T, value T, fields func(*T, *codec.Codec), want string) {
	t.Helper()
	if got := codec.Encode(func(c *codec.Codec) { fields(&value, c) }); string(got) != want {
		t.Errorf("%+v is stored as\n%q, not\n%q", value, got, want)
	}
	var read T
	if !codec.Decode([]byte(want), func(c *codec.Codec) { fields(&read, c) }) || !reflect.DeepEqual(read, value) {
		t.Errorf("read %+v, want %+v", read, value)
	}
}
