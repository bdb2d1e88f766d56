package governor_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/view"
)

func (w *world) review(id governor.ID) governor.Review {
	w.t.Helper()
	review, err := w.reviewer.Review(ctx, id, governor.ReviewOptions{})
	w.check(err)
	return review
}

func (w *world) commitAll() {
	w.t.Helper()
	for _, args := range []string{"init -q", "add .", "-c user.name=t -c user.email=t@example.com commit -qm first"} {
		cmd := exec.Command("git", strings.Fields(args)...)
		cmd.Dir = w.root
		cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null")
		w.check(cmd.Run())
	}
}

// wantRemarks looks again if a busy machine has used up the time that a review gives to its search.
func (w *world) wantRemarks(id governor.ID, want map[string]string) {
	w.t.Helper()
	var wrong []string
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
		began := time.Now()
		remarks := view.RemarksOf(w.review(id))
		wrong = nil
		for name, text := range want {
			if got := remarks[w.path(name)].Text; got != text {
				wrong = append(wrong, fmt.Sprintf("%s: %q, want %q", name, got, text))
			}
		}
		if wrong == nil || time.Since(began) < time.Second {
			break
		}
	}
	if wrong != nil {
		w.t.Fatalf("%s", strings.Join(wrong, "\n"))
	}
}

func TestADeleteSaysWhetherAnotherCopyExists(t *testing.T) {
	w := newWorld(t, tree{"edited.go": "22", "whole/a": "333", "mixed/a": "4444"})
	w.needs(anyName)
	w.write(tree{"kept *.go": "1"})
	w.commitAll()
	w.editKeepingTimes("edited.go", "xx")
	w.write(tree{
		"mixed/new": "n", "untracked/a": "u", "copy": "twin!", "far/away/original": "twin!", "same size": "other",
		"both1": "doomed", "both2": "doomed", "arrives": "1234567",
	})
	req := w.request(remove("kept *.go"), remove("edited.go"), removeTree("whole"), removeTree("mixed"), removeTree("untracked"),
		remove("copy"), remove("both1"), remove("both2"), move("arrives", "later"), remove("later"))
	const none = "no other copy in git or in the root"
	w.wantRemarks(req.ID, map[string]string{
		"kept *.go": "git has this version",
		"edited.go": none,
		"whole":     "git has every file in it",
		"mixed":     "git lacks 1 of its 2 files",
		"untracked": "git has none of its files",
		"copy":      "identical to far/away/original, which stays",
		"both1":     none,
		"later":     "",
	})
}

func TestOverlappingRequestsPointToEachOther(t *testing.T) {
	w := newWorld(t, tree{"d/a": "a", "b": "b"})
	file, folder, apart := w.request(move("d/a", "a")), w.request(removeTree("d")), w.request(remove("b"))
	_, err := w.g.Agent(governor.Scope{Org: "another"}).Request(ctx, governor.Plan{Ops: []governor.Op{remove("b")}})
	w.check(err)
	ours := w.g.Reviewer(governor.Principal{Orgs: []string{file.Scope.Org}})
	for id, want := range map[governor.ID][]governor.ID{file.ID: {folder.ID}, folder.ID: {file.ID}, apart.ID: nil} {
		review, err := ours.Review(ctx, id, governor.ReviewOptions{})
		if err != nil || !slices.Equal(review.Overlaps, want) {
			t.Errorf("%s overlaps %v, want %v: %v", review.Summary(), review.Overlaps, want, err)
		}
	}
}

func TestLookingAtAStaleRequestLeavesItPending(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "c": "c", "d/x": "x"})
	req := w.request(remove("a"), move("b", "taken"), remove("c"), removeTree("d"))
	w.editKeepingTimes("a", "A")
	w.write(tree{"taken": "t", "d/y": "y"})
	listed, err := w.reviewer.List(ctx, governor.ListOptions{CheckStale: true})
	w.check(err)
	review := w.review(req.ID)
	if !slices.Equal(review.StaleOps, []int{1, 2, 4}) || !view.IsStale(review.Request) || !view.IsStale(listed[0]) {
		t.Fatalf("the stale operations are %v, and the list has %v", review.StaleOps, listed[0].Warnings)
	}
	_, err = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{SkipOps: review.StaleOps})
	w.check(err)
	w.holds(tree{"a": "A", "b": "b", "taken": "t", "d/x": "x", "d/y": "y"})
}

func TestADeleteOverlapsARequestThatTakesItsCopy(t *testing.T) {
	w := newWorld(t, tree{"a": "same", "b": "same", "c": "same"})
	first := w.request(removeCopy("a", "c"))
	second := w.request(removeCopy("b", "c"))
	taker := w.request(remove("c"))
	for id, want := range map[governor.ID][]governor.ID{first.ID: {taker.ID}, second.ID: {taker.ID}, taker.ID: {second.ID, first.ID}} {
		if review := w.review(id); !slices.Equal(review.Overlaps, want) {
			t.Errorf("%s overlaps %v, want %v", review.Summary(), review.Overlaps, want)
		}
	}
}
