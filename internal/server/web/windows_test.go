package web

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	terminal "github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/text/view"
	"github.com/filegov/filegov/skills"
)

// windows returns what the page, the terminal and the tools say of one request.
func (f *fixture) windows(agent skills.Agent, id governor.ID) map[string]string {
	f.t.Helper()
	reviewer, err := f.site.Reviewer(governor.Principal{AllOrgs: true})
	filetest.Check(f.t, err)
	review, err := reviewer.Review(f.t.Context(), id, governor.ReviewOptions{})
	filetest.Check(f.t, err)
	var shown strings.Builder
	p := terminal.New(&shown)
	p.Review(review, false)
	p.OutlookOfReview(review)
	filetest.Check(f.t, p.Flush())

	var report struct {
		Message  string
		Warnings []governor.Warning
	}
	result := skills.New(agent).Call(f.t.Context(), "request_status", fmt.Appendf(nil, `{"id": %q}`, id))
	filetest.Check(f.t, json.Unmarshal(result.JSON, &report))
	return map[string]string{
		"page":     html.UnescapeString(f.bearer("ours").get(requestPath(id)).want(http.StatusOK).body),
		"terminal": shown.String(),
		"tools":    fmt.Sprint(report),
	}
}

func wantInAll(t *testing.T, windows map[string]string, warnings []governor.Warning, untruths ...string) {
	t.Helper()
	for name, text := range windows {
		for _, w := range warnings {
			if !strings.Contains(text, w.Message) {
				t.Errorf("the %s drops the warning %v:\n%s", name, w, text)
			}
		}
		for _, untruth := range untruths {
			if strings.Contains(strings.ToLower(text), untruth) {
				t.Errorf("the %s claims %q:\n%s", name, untruth, text)
			}
		}
	}
}

// cannedReviewer and cannedAgent have one request, in a state that is hard to bring about.
type cannedReviewer struct {
	inbox.Reviewer
	req governor.Request
}

func (c cannedReviewer) Review(context.Context, governor.ID, governor.ReviewOptions) (governor.Review, error) {
	return governor.Review{Request: c.req}, nil
}

type cannedAgent struct {
	skills.Agent
	req governor.Request
}

func (c cannedAgent) Status(context.Context, governor.ID) (governor.Request, error) {
	return c.req, nil
}

var (
	claimsUntouched = []string{"changed no file", "nothing has changed"}
	claimsAllBack   = []string{"as they were"}
	claimsAllDone   = []string{"and done", "undo puts everything back"}
)

func TestEveryStatusShowsEveryKindOfWarningInEveryWindow(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a"})
	req := f.ask("", governor.Delete("a"))
	// More of one kind than any window has room for must not push the others out.
	kinds := []governor.Warning{{Code: "shrink", Message: "one of very many"}, {Code: "beyond_undo", Message: "it cannot be taken back"}, {Code: "from_a_newer_version", Message: "heed this"}}
	req.Warnings = append(slices.Repeat(kinds[:1], 50), kinds[1:]...)
	notRun := slices.Concat(claimsAllBack, claimsAllDone)
	untruthsOf := map[governor.Status][]string{
		governor.StatusPending:   notRun,
		governor.StatusGranted:   notRun,
		governor.StatusRunning:   slices.Concat(notRun, claimsUntouched),
		governor.StatusExecuted:  slices.Concat(claimsAllBack, claimsUntouched),
		governor.StatusUndone:    slices.Concat(claimsAllDone, claimsUntouched),
		governor.StatusDenied:    notRun,
		governor.StatusCancelled: notRun,
		governor.StatusExpired:   notRun,
		governor.StatusStale:     notRun,
		governor.StatusFailed:    notRun,
		governor.StatusDamaged:   slices.Concat(notRun, claimsUntouched),
	}
	for _, status := range view.Statuses() {
		untruths := untruthsOf[status]
		if untruths == nil {
			t.Fatalf("the table lacks %s", status)
		}
		req.Status = status
		canned := cannedReviewer{f.reviewer, req}
		f.site.Reviewer = func(governor.Principal) (inbox.Reviewer, error) { return canned, nil }
		t.Run(string(status), func(t *testing.T) { wantInAll(t, f.windows(cannedAgent{req: req}, req.ID), kinds, untruths...) })
	}
}

func (w *world) approve(req governor.Request, skip ...int) governor.Request {
	w.t.Helper()
	req, err := w.reviewer.Approve(w.t.Context(), req.ID, governor.ApproveOptions{SkipOps: skip})
	filetest.Check(w.t, err)
	return req
}

func (w *world) undo(req governor.Request, opts governor.UndoOptions) {
	w.t.Helper()
	_, err := w.reviewer.Undo(w.t.Context(), req.UndoToken, opts)
	filetest.Check(w.t, err)
}

// script returns the record of a call of the agent's, whose effect no reading of it could have told.
func (w *world) script(command string, effect func()) governor.Request {
	w.t.Helper()
	var err error
	w.gov, err = governor.Open(governor.Options{Home: w.Home, Roots: []string{w.Root}, Checkpoint: []string{w.Root}})
	filetest.Check(w.t, err)
	hook := w.gov.Hook(acme)
	if j := hook.Judge(w.t.Context(), governor.Call{ID: command, Tool: "Bash", Dir: w.Root, Content: command, Reach: governor.ReachAnything}); j.Refusal != nil {
		w.t.Fatal(j.Refusal)
	}
	effect()
	records, err := hook.After(w.t.Context(), governor.Outcome{ID: command, Dir: w.Root, Reach: governor.ReachAnything})
	if err != nil || len(records) != 1 {
		w.t.Fatalf("the call left %+v: %v", records, err)
	}
	return records[0]
}

func TestEveryPartialOutcomeIsToldInEveryWindow(t *testing.T) {
	for name, c := range map[string]struct {
		// bring takes a request to delete a and move b to c on to the outcome, and returns the request to look at.
		bring    func(*fixture, governor.Request) governor.ID
		code     string // of a warning that it must have
		says     string
		untruths []string
	}{
		"stale while it waits": {
			bring: func(f *fixture, req governor.Request) governor.ID {
				filetest.Write(f.t, f.Root, filetest.Tree{"a": "edited"})
				return req.ID
			},
			code: "stale", says: "stale", untruths: claimsAllDone,
		},
		"approved in part": {
			bring: func(f *fixture, req governor.Request) governor.ID { return f.approve(req, 1).MadeFrom },
			says:  "left", untruths: slices.Concat(claimsUntouched, []string{"withdrawn"}),
		},
		"the approved part": {
			bring: func(f *fixture, req governor.Request) governor.ID { return f.approve(req, 1).ID },
			code:  "left_out", says: "delete a", untruths: claimsUntouched,
		},
		"undone in part": {
			bring: func(f *fixture, req governor.Request) governor.ID {
				f.undo(f.approve(req), governor.UndoOptions{Only: []string{f.Root + "/a"}})
				return req.ID
			},
			says: "Taken back: restore a (1 B). Still in effect: move b to c", untruths: slices.Concat(claimsAllBack, claimsAllDone),
		},
		"forced, with a file gone": {
			bring: func(f *fixture, req governor.Request) governor.ID {
				req = f.approve(req)
				filetest.Check(f.t, os.Remove(f.Root+"/c"))
				f.undo(req, governor.UndoOptions{Force: true})
				return req.ID
			},
			says: "Still in effect: move b to c", untruths: slices.Concat(claimsAllBack, claimsAllDone),
		},
		"undone from a trash that was tampered with": {
			bring: func(f *fixture, req governor.Request) governor.ID {
				req = f.approve(req)
				kept, err := f.reviewer.Trash(f.t.Context())
				filetest.Check(f.t, err)
				filetest.Check(f.t, os.WriteFile(kept[0].Items[0].KeptAt, nil, 0o600))
				f.undo(req, governor.UndoOptions{Force: true})
				return req.ID
			},
			code: "altered", says: "in the trash", untruths: claimsAllBack,
		},
		"done without asking": {
			bring: func(f *fixture, _ governor.Request) governor.ID {
				return f.script("./clean.sh", func() { filetest.Check(f.t, os.Remove(f.Root+"/a")) }).ID
			},
			code: "unasked", says: "deleted", untruths: slices.Concat(claimsUntouched, []string{"approved"}),
		},
		"purged": {
			bring: func(f *fixture, req governor.Request) governor.ID {
				_, err := f.reviewer.Purge(f.t.Context(), governor.PurgeOptions{Tokens: []governor.Token{f.approve(req).UndoToken}})
				filetest.Check(f.t, err)
				return req.ID
			},
			says: "purged", untruths: []string{"files undo u-", "undo puts everything back"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, filetest.Tree{"a": "a", "b": "b"})
			id := c.bring(f, f.ask("", governor.Delete("a"), governor.Move("b", "c")))
			req, err := f.gov.Agent(acme).Status(t.Context(), id)
			filetest.Check(t, err)
			if c.code != "" && !slices.ContainsFunc(req.Warnings, func(w governor.Warning) bool { return w.Code == c.code }) {
				t.Errorf("there is no warning %q among %v", c.code, req.Warnings)
			}
			wantInAll(t, f.windows(f.gov.Agent(acme), id), append(req.Warnings, governor.Warning{Message: c.says}), c.untruths...)
		})
	}
}
