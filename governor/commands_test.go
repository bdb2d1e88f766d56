package governor_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
)

func TestCommandsAreMaskedAndOnlyTheirStartIsKept(t *testing.T) {
	secret := "ghp_" + strings.Repeat("a1B2c3", 6)
	w := newWorld(t, tree{"a": "a"})
	call := hookEdit(w, "a")
	call.BeyondUndo = [][]string{{"git", "push", "--force", "https://me:" + secret + "@example.com/r"}}
	call.Commands = call.BeyondUndo
	call.Content = "GH_TOKEN=" + secret + " make <<E\n" + strings.Repeat("a line\n", 30_000) + "the end\nE"
	req := hookJudge(w, call, governor.VerdictGrant)
	refused := governor.Call{Dir: w.root, Refusal: &governor.Error{Code: governor.CodeDenied, Message: "cannot read GH_TOKEN=" + secret}}
	hookJudge(w, refused, governor.VerdictRefuse)
	revealed := func() string {
		review, err := w.reviewer.Review(ctx, req.ID, governor.ReviewOptions{Reveal: true})
		w.check(err)
		return review.ExactContent
	}
	if revealed() != call.Content || !strings.HasSuffix(w.status(req.ID).ExactContent, "the end\nE") {
		t.Error("a reviewer does not get the whole command while it waits")
	}
	all, err := json.Marshal([]any{w.list(), w.status(req.ID), string(w.readAll())})
	if w.check(err); strings.Contains(string(all), secret) {
		t.Error("the secret is given out")
	}

	denied, err := w.reviewer.Deny(ctx, req.ID, "")
	w.check(err)
	for _, kept := range []string{denied.ExactContent, revealed()} {
		if !strings.HasPrefix(kept, "GH_TOKEN=") || strings.Contains(kept, secret) || len(kept) > 2100 {
			t.Errorf("%d bytes are kept: %.80q", len(kept), kept)
		}
	}
	w.g.Doctor(ctx, governor.DoctorOptions{Repair: true})
	if info, err := os.Stat(w.home("state.db")); err != nil || info.Size() > int64(len(call.Content)) {
		t.Errorf("the store still has room for the command: %+v, %v", info, err)
	}
}
