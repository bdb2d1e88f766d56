package governor_test

import (
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

func replaceAll(old, replacement string) []governor.Edit {
	return []governor.Edit{{Old: old, New: replacement, All: true}}
}

func TestAWordIsFixedInEveryNoteThatASelectorFindsItIn(t *testing.T) {
	w := newWorld(t, tree{"plain": "thw\n", "little": "\xff\xfet\x00h\x00w\x00\n\x00", "big": "\xfe\xff\x00t\x00h\x00w\x00\n"})
	req := w.request(governor.Op{Kind: governor.OpOverwrite, Match: &governor.Selector{Contains: "thw"}, Edits: replaceAll("thw", "thé")})
	review, err := w.reviewer.Review(t.Context(), req.ID, governor.ReviewOptions{})
	w.check(err)
	if len(review.Diffs) != 3 || len(review.Warnings) > 0 {
		t.Fatalf("the review is %+v", review)
	}
	for _, d := range review.Diffs {
		if !strings.Contains(d.Text, "-thw\n+thé") {
			t.Errorf("the diff is %+v", d)
		}
	}
	_, err = w.reviewer.Approve(t.Context(), req.ID, governor.ApproveOptions{})
	w.check(err)
	w.holds(tree{"plain": "thé\n", "little": "\xff\xfet\x00h\x00\xe9\x00\n\x00", "big": "\xfe\xff\x00t\x00h\x00\xe9\x00\n"})
}

func TestWhatOnlyLooksLikeUTF16IsEditedAsBytes(t *testing.T) {
	w := newWorld(t, tree{"cut": "\xff\xfea\x00b", "spelt": "\xff\xfea\x00b\x00"})
	w.do(
		governor.Op{Kind: governor.OpOverwrite, Path: "cut", Edits: replaceAll("b", "c")},
		governor.Op{Kind: governor.OpOverwrite, Path: "spelt", Edits: replaceAll("a\x00b", "c")},
	)
	w.holds(tree{"cut": "\xff\xfea\x00c", "spelt": "\xff\xfec\x00"})
}

func TestTheHintNamesWhyASelectorOrAnEditDoesNotFit(t *testing.T) {
	w := newWorld(t, tree{"crlf": "a\r\nb\r\n", "latin": "caf\xe9", "x/n": "1", "y/n": "2"})
	for want, op := range map[string]governor.Op{
		"case counts":         {Kind: governor.OpDelete, Match: &governor.Selector{Contains: "CAF"}},
		"end in CRLF":         {Kind: governor.OpOverwrite, Path: "crlf", Edits: replaceAll("a\nb", "c")},
		"is not UTF-8":        {Kind: governor.OpOverwrite, Path: "latin", Edits: replaceAll("café", "c")},
		"read the file again": {Kind: governor.OpOverwrite, Path: "latin", Edits: replaceAll("tea", "c")},
		`add "contains"`:      {Kind: governor.OpOverwrite, Match: &governor.Selector{Glob: "n"}, Edits: replaceAll("1", "3")},
		`put {dir} in "to"`:   {Kind: governor.OpMove, Match: &governor.Selector{Glob: "n"}, To: "z/"},
	} {
		_, err := w.agent.Request(t.Context(), governor.Plan{Ops: []governor.Op{op}})
		if err == nil || !strings.Contains(failure.From(err).Hint, want) {
			t.Errorf("got %#v, want the hint %q", err, want)
		}
	}
}
