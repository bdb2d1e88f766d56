package ledger

import (
	"reflect"
	"testing"

	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/disk/codec/format1"
)

func TestPreviewAndSealReadInEitherFormat(t *testing.T) {
	shown := Preview{
		Reason: "why", Roots: []string{"/r"}, MadeFrom: "P-1", Exact: "rm", RunByHost: true, Warnings: []model.Warning{{Code: "code", Message: "said"}},
		Ops: []model.Effect{{Op: model.OpMove, Path: "/\xe9", To: "/to", Via: "/via", Type: "dir", Files: 2, Bytes: 3, Replaces: true, ReplacedBytes: 4}},
	}
	isStoredAs(t, shown, format1.Preview,
		"\x03why\x01\x04move\x02/\xe9\x03/to\x04/via\x03dir\x02\x03\x01\x04\x01\x04code\x04said\x01\x02/r\x03P-1\x02rm\x01")

	sealed := Seal{
		Terms:         policy.Terms{Roots: []string{"/r"}, Saved: []string{"/s"}, Protect: []string{"p"}, Unprotect: []string{"u"}, ProtectIn: []policy.LocalPatterns{{Dir: "/d", Patterns: []string{"l"}}}, AskContainsProtected: true},
		Preconditions: []simulate.Precondition{{Recursive: true, Target: "t", Replaced: "r", Content: &simulate.Span{Offset: 5, Size: 6, Sum: "sum"}, Base: "/b"}, {Replace: true}},
		Call:          "call",
	}
	isStoredAs(t, sealed, format1.Seal,
		"\x01\x02/r\x01\x02/s\x01\x01p\x01\x01u\x01\x02/d\x01\x01l\x01"+"\x02\x01\x00\x01t\x01r\x01\x05\x06\x03sum\x02/b"+"\x00\x01\x00\x00\x00\x00"+"\x04call")
}

func isStoredAs[T any](t *testing.T, want T, layout format1.Layout, inFormat1 string) {
	t.Helper()
	for _, data := range [][]byte{[]byte(inFormat1), codec.Encode(want)} {
		var got T
		if err := decodePart("", data, layout, &got); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q reads as %+v, %v; want %+v", data, got, err, want)
		}
		for n := range data {
			if decodePart("", data[:n], layout, new(T)) == nil {
				t.Errorf("%q was read, though it is cut short", data[:n])
			}
		}
	}
}
