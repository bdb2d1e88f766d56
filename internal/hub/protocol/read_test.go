package protocol

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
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

// Whatever is accepted is of the machine's org, can be stored and read again, and is safe to show.
func FuzzReadReport(f *testing.F) {
	f.Add(Encode(sample()))
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := ReadReport(data, "acme")
		if err != nil {
			return
		}
		if _, err := ReadReport(Encode(r), "acme"); err != nil {
			t.Fatal(err)
		}
		for _, review := range r.Requests {
			outcome := view.OfRequest(review.Request)
			shown := outcome.Word + outcome.Title + review.Summary() + view.LogSummary(review.Request)
			for _, w := range outcome.Warnings {
				shown += w.Message
			}
			if review.Scope.Org != "acme" || shown != escape.Line(shown) {
				t.Fatalf("%q of %+v", shown, review)
			}
		}
	})
}
