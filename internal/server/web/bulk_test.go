package web

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestBulkDecidesOnlyWhatWasShownAndTellsOfEach(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "a", "b": "b", "c": "c", "d": "d", "e": "e", "f": "f"})
	var asked []governor.Request
	for _, name := range []string{"a", "b", "c", "d", "e"} {
		asked = append(asked, f.ask("", governor.Delete(name)))
	}
	filetest.Write(t, f.Root, filetest.Tree{"e": "edited before"})
	c := f.signIn("ours")
	picks := c.get("/decide").want(http.StatusOK, "5 requests", "stale").all(`name="pick" value="([^"]*)" checked`)
	if len(picks) != 4 {
		t.Fatalf("ticked: %q", picks)
	}

	late := f.ask("", governor.Delete("f"))
	filetest.Write(t, f.Root, filetest.Tree{"b": "edited after"})
	f.approve(asked[2])
	picks[3] = string(asked[3].ID) + " " + asked[0].Fingerprint
	c.post("/decide", url.Values{"pick": picks}).want(http.StatusBadRequest)
	c.post("/decide", url.Values{"pick": picks, "verdict": {"approved"}}).
		want(http.StatusOK, "1 request approved, 3 not", "The files changed", "changed nothing", "Approved by operator", "not the version")
	f.wantFiles(filetest.Tree{"b": "edited after", "d": "d", "e": "edited before", "f": "f"})

	picks = c.get("/decide?id=" + string(late.ID)).all(`name="pick" value="([^"]*)"`)
	c.post("/decide", url.Values{"pick": picks, "verdict": {"denied"}, "reason": {"keep it"}}).want(http.StatusOK, "1 request denied")
	if note := f.wantStatus(late.ID, governor.StatusDenied).Note; note != "keep it" {
		t.Errorf("the agent is told %q", note)
	}
	f.wantStatus(asked[3].ID, governor.StatusPending)
}

func TestBulkGivesTheEvidenceThatStillHoldsTogether(t *testing.T) {
	f := newFixture(t, filetest.Tree{"only": "the only copy", "twin": "same", "other twin": "same"})
	for _, op := range []governor.Op{governor.Delete("only"), governor.Move("only", "moved"), governor.Delete("twin"), governor.Delete("other twin")} {
		f.ask("", op)
	}
	// Each twin is identical to the other, but approving both leaves neither.
	f.signIn("ours").get("/decide").want(http.StatusOK, `class="remark"`, "also involves").lacks("which stays")
}
