package render

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/diff"
)

func printed(show func(*Printer)) string {
	var out strings.Builder
	p := New(&out)
	show(p)
	p.Flush()
	return out.String()
}

func wantText(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestJSONHidesNothingAndReadsBackTheSame(t *testing.T) {
	const unsafe = "\x1b\x7f\u0085\u009b\u200f\u202e\u2066\U000e0041"
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.OneOf(rapid.Rune(), rapid.RuneFrom([]rune(unsafe)))).Draw(t, "text")
		var err error
		line := printed(func(p *Printer) { err = p.JSON(text) })
		var back string
		if err != nil || json.Unmarshal([]byte(line), &back) != nil || back != text || strings.ContainsAny(line, unsafe) {
			t.Fatalf("%q became %q: %v", text, line, err)
		}
	})
}

func TestARepeatedUndoClaimsToRestoreNothing(t *testing.T) {
	undo := governor.Undo{Undone: "U-1", Repeated: true, AsOf: time.Unix(1, 0), Ops: []governor.Effect{{Op: governor.OpRestore, Path: "/r/a"}}}
	if got := printed(func(p *Printer) { p.Undo(undo) }); strings.Contains(got, "restore") {
		t.Errorf("it printed:\n%s", got)
	}
}

func TestShortenedPlanAccountsForWhatItLeavesOut(t *testing.T) {
	req := governor.Request{ID: "P-1", Status: governor.StatusPending, Roots: []string{"/r"}}
	for i := range 50 {
		req.Ops = append(req.Ops, governor.Effect{Op: governor.OpMove, Path: "/r/f", To: fmt.Sprintf("/r/d%d/f", i), Files: 1, Bytes: 1, Replaces: i == 49})
	}
	req.Ops = append(req.Ops, governor.Effect{Op: governor.OpDelete, Path: "/r/last", Type: "dir", Files: 9, Bytes: 9})
	wantText(t, printed(func(p *Printer) { p.Request(req) }),
		"in /r\n  delete    last/", "(9 files, 9 B)\n  move      f → d49/f  (1 B, replacing 0 B)", "43 more groups: move 43 (43 files, 43 B)\n",
		"51 operations in all: delete 1, move 50 (59 files, 59 B)", "files show --all P-1")
}

func diffOf(before, after string) governor.Diff {
	file := func(text string) diff.File {
		return diff.File{Exists: true, Size: int64(len(text)), Content: []byte(text)}
	}
	d, _ := diff.Compare("/f", file(before), file(after), false)
	return d
}

func TestLongDiffDoesNotHideTheNext(t *testing.T) {
	review := governor.Review{Diffs: []governor.Diff{diffOf("", strings.Repeat("x\n", 5000)), diffOf("", "seen\n")}}
	for _, all := range []bool{false, true} {
		var shortened bool
		out := printed(func(p *Printer) { shortened = p.Review(review, all) })
		wantText(t, out, "+seen")
		if shortened == all || strings.Contains(out, "5,001 diff lines in all") == all || (strings.Count(out, "+x") == 5000) != all {
			t.Errorf("with all %v: shortened %v, %d lines", all, shortened, strings.Count(out, "\n"))
		}
	}
}

func TestProgressAppearsOnlyAfterAMoment(t *testing.T) {
	for took, want := range map[time.Duration]string{
		progressDelay / 2: "",
		progressDelay * 2: eraseLine + "applying… 2 files, 1.0 KiB" + eraseLine,
	} {
		synctest.Test(t, func(t *testing.T) {
			got := printed(func(p *Printer) {
				listen := p.Progress()
				listen(governor.Progress{Task: governor.TaskApplying, Files: 1})
				time.Sleep(took)
				listen(governor.Progress{Task: governor.TaskApplying, Files: 2, Bytes: 1024})
				listen(governor.Progress{Done: true})
			})
			if got != want {
				t.Errorf("after %v: %q, want %q", took, got, want)
			}
		})
	}
}

func TestShortenedGroupStartsWithWhatReplaces(t *testing.T) {
	req := governor.Request{Roots: []string{"/r"}}
	for i := range 30 {
		req.Ops = append(req.Ops, governor.Effect{Op: governor.OpMove, Path: fmt.Sprint("/r/f", i), To: fmt.Sprint("/r/d/f", i), Replaces: i == 25})
	}
	wantText(t, printed(func(p *Printer) { p.Request(req) }), "replacing 1 file\n              f25 → d/f25")
}

func TestUndoPrintsEveryWarning(t *testing.T) {
	undo := governor.Undo{Warnings: []governor.Warning{{Code: "other_file", Message: "a is another file"}, {Code: "gone", Message: "b is gone"}}}
	wantText(t, printed(func(p *Printer) { p.Undo(undo) }), "warning: a is another file\nwarning: b is gone\n")
}
