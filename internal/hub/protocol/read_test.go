package protocol

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
)

func sample() Report {
	now := time.Unix(1_800_000_000, 5).UTC()
	req := governor.Request{
		ID: governor.ID("P-" + strings.Repeat("a", 32)), Status: governor.StatusPending, Scope: governor.Scope{Org: "acme", Agent: "tidy"},
		CreatedAt: now, UpdatedAt: now, Roots: []string{"/r"}, Queued: governor.ActionApprove,
		Ops:      []governor.Effect{{Op: governor.OpMove, Path: "/r/caf\xe9", To: "/r/b", Type: "file", Files: 1}},
		Warnings: []governor.Warning{{Code: "odd", Message: "\x1b[2J"}},
	}
	return Report{
		Events:   []governor.LogEntry{{Seq: 3, Time: now, Event: "requested", Scope: req.Scope, ID: req.ID}},
		Requests: []governor.Review{{Request: req, StaleOps: []int{9}, Diffs: []governor.Diff{{Path: "/r/b", Text: "+\x07\n"}}}},
		Results:  []Result{{Number: 1, ID: req.ID, Error: &governor.Error{Code: governor.CodeStale}}},
	}
}

func TestAReportKeepsItsPathsAndLosesWhatAMachineMayNotSay(t *testing.T) {
	r, err := ReadReport(Encode(sample()), "acme")
	if err != nil {
		t.Fatal(err)
	}
	got := r.Requests[0]
	if got.Ops[0].Path != "/r/caf\xe9" || got.Queued != "" || got.StaleOps != nil || got.Warnings[0].Message != `\x1b[2J` || got.Diffs[0].Text != `+\x07`+"\n" {
		t.Errorf("%+v", got)
	}
}

func TestBadReportsAreRefused(t *testing.T) {
	if _, err := ReadReport(Encode(sample()), "other"); !errors.Is(err, governor.ErrForbidden) {
		t.Errorf("another org: %v", err)
	}
	for name, spoil := range map[string]func(*Report){
		"an event twice":       func(r *Report) { r.Events = append(r.Events, r.Events[0]) },
		"a short id":           func(r *Report) { r.Requests[0].ID = "P-1" },
		"an unknown operation": func(r *Report) { r.Requests[0].Ops[0].Op = "shred" },
		"a NUL in a status":    func(r *Report) { r.Requests[0].Status = "a\x00" },
		"a far time":           func(r *Report) { r.Events[0].Time = time.Date(9000, 1, 1, 0, 0, 0, 0, time.UTC) },
		"a far cursor":         func(r *Report) { r.After.Seq = math.MaxUint64 },
		"an empty result":      func(r *Report) { r.Results[0].Error = nil },
	} {
		r := sample()
		spoil(&r)
		if _, err := ReadReport(Encode(r), "acme"); !errors.Is(err, governor.ErrInvalid) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAShortReportThatWouldFillMemoryIsRefused(t *testing.T) {
	r := sample()
	r.Requests[0].Diffs[0].Text = strings.Repeat("\x9a", 1<<20) // which is not the head of a list
	if data := Encode(r); Size(data) != len(data) {
		t.Errorf("%d bytes count for %d", len(data), Size(data))
	}
	r.Results[0].Undos = slices.Repeat([]governor.Undo{{Ops: make([]governor.Effect, MaxList)}}, 5)
	if _, err := ReadReport(Encode(r), "acme"); !errors.Is(err, governor.ErrTooLarge) {
		t.Error(err)
	}
}

// fullSample has every kind of thing that a machine sends, for the fuzzer to start from.
func fullSample() Report {
	r := sample()
	review := &r.Requests[0]
	part := review.Request
	part.Status = governor.StatusExecuted
	part.MadeFrom = review.ID
	part.UndoToken = governor.Token("U-" + strings.Repeat("b", 32))
	part.Reason = "tidying"
	part.DecidedBy = "ops"
	part.Back = part.Ops
	part.Stays = part.Ops
	review.Part = &part
	review.LeftOut = part.Ops
	review.Diffs[0].Patch = &governor.Patch{Hunks: []governor.Hunk{{Lines: []governor.Line{{Kind: "-", Text: "old \x1b"}, {Kind: "+", Text: "new \x1b"}}}}}
	r.After = feed.Cursor{Seq: 2, Time: review.CreatedAt}
	r.Events[0].Summary = "move \x1b"
	r.Events[0].UndoToken = part.UndoToken
	r.Requests = append(r.Requests, governor.Review{Request: part})
	undo := governor.Undo{ID: part.ID, Undone: part.UndoToken, Status: governor.StatusUndone, Ops: part.Ops, Stays: part.Ops, Warnings: part.Warnings}
	r.Results = append(r.Results, Result{Number: 2, ID: part.ID, Request: &part}, Result{Number: 3, ID: part.ID, Undos: []governor.Undo{undo}})
	return r
}

// A report is all that a hub parses from a machine; its other calls have no body.
// Whatever is accepted is of the machine's org, can be stored and read again, and is safe to show.
func FuzzReadReport(f *testing.F) {
	for _, seed := range []Report{sample(), fullSample()} {
		if _, err := ReadReport(Encode(seed), "acme"); err != nil {
			f.Fatal(err)
		}
		f.Add(Encode(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := ReadReport(data, "acme")
		if err != nil {
			return
		}
		if _, err := ReadReport(Encode(r), "acme"); err != nil {
			t.Fatal(err)
		}
		for _, e := range r.Events {
			wantOrg(t, e.Scope)
			wantSafeLines(t, e.Event, e.Summary)
		}
		for _, review := range r.Requests {
			wantSafeReview(t, review)
		}
		for _, result := range r.Results {
			if result.Error != nil {
				wantSafeLines(t, result.Error.Message)
			}
			if result.Request != nil {
				wantSafeRequest(t, *result.Request)
			}
			for _, undo := range result.Undos {
				wantSafeOutcome(t, view.OfUndo(undo))
			}
		}
	})
}

func wantOrg(t *testing.T, scope governor.Scope) {
	if scope.Org != "acme" {
		t.Fatalf("it is of the org %q", scope.Org)
	}
}

func wantSafe(t *testing.T, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if text != escape.Text(text) {
			t.Fatalf("%q is not safe to print", text)
		}
	}
}

func wantSafeOutcome(t *testing.T, outcome view.Outcome) {
	lines := []string{outcome.Word, outcome.Title}
	for _, w := range outcome.Warnings {
		lines = append(lines, w.Message)
	}
	wantSafeLines(t, lines...)
}

func wantSafeLines(t *testing.T, lines ...string) {
	t.Helper()
	for _, line := range lines {
		if line != escape.Line(line) {
			t.Fatalf("%q is not one line that is safe to print", line)
		}
	}
}

func wantSafeRequest(t *testing.T, req governor.Request) {
	wantOrg(t, req.Scope)
	wantSafeOutcome(t, view.OfRequest(req))
	wantSafeLines(t, req.Summary(), view.LogSummary(req))
}

func wantSafeReview(t *testing.T, review governor.Review) {
	wantSafeRequest(t, review.Request)
	if review.Part != nil {
		wantSafeRequest(t, *review.Part)
	}
	wantSafe(t, review.String())
	for _, remark := range view.RemarksOf(review) {
		wantSafeLines(t, remark.Text)
	}
	for _, diff := range review.Diffs {
		for _, row := range view.Rows(diff) {
			wantSafe(t, string(row.Mark), row.Before+row.Changed+row.After)
		}
	}
}
