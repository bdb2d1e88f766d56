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
		review := w.review(id)
		remarks := map[string]view.Remark{}
		for i, remark := range view.RemarksOf(review) {
			if review.Ops[i].Op != governor.OpDelete {
				w.t.Fatalf("%q is said of a %s", remark.Text, review.Ops[i].Op)
			}
			remarks[review.Ops[i].Path] = remark
		}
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

func TestACopyThatThePlanItselfLeavesCounts(t *testing.T) {
	const none = "no other copy in git or in the root"
	for name, c := range map[string]struct {
		ops  []governor.Op
		want string
	}{
		"a moved twin":       {[]governor.Op{remove("a"), move("d/b", "Docs/")}, "identical to Docs/b, which this request puts there"},
		"a moved folder":     {[]governor.Op{remove("a"), move("d", "e"), move("e/b", "e/c")}, "identical to e/c, which this request puts there"},
		"its own copy":       {[]governor.Op{copyTo("a", "bk/"), remove("a"), removeTree("d")}, "identical to bk/a, which this request puts there"},
		"one left alone":     {[]governor.Op{copyTo("a", "bk/"), remove("a")}, "identical to d/b, which stays"},
		"a copy that goes":   {[]governor.Op{copyTo("a", "bk/"), remove("a"), removeTree("d"), removeTree("bk")}, none},
		"a copy overwritten": {[]governor.Op{remove("a"), move("d/b", "c"), overwrite("c", "other text")}, none},
		"written anew":       {[]governor.Op{remove("a"), removeTree("d"), overwrite("c", "same")}, "git does not have this version"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"a": "same", "d/b": "same"})
			w.wantRemarks(w.request(c.ops...).ID, map[string]string{"a": c.want})
		})
	}
}

func TestARepositoryThatMovesStillHasItsVersions(t *testing.T) {
	w := newWorld(t, tree{"p/a": "committed"}, func(o *governor.Options) { o.AskContainsProtected = true })
	root := w.root
	w.root = w.path("p")
	w.commitAll()
	w.root = root
	w.wantRemarks(w.request(remove("p/a"), move("p", "q")).ID, map[string]string{"p/a": "git has this version"})
}

func TestWhatDependsOnAStaleOperationNoLongerHolds(t *testing.T) {
	for name, c := range map[string]struct {
		ops   []governor.Op
		later tree
		stale []int
	}{
		"the delete after a copy":    {[]governor.Op{copyTo("a", "bk/"), remove("a")}, tree{"bk/a": "other"}, []int{1, 2}},
		"the overwrite after a copy": {[]governor.Op{copyTo("a", "bk/"), overwrite("a", "new")}, tree{"bk/a": "other"}, []int{1, 2}},
		"a move onto the source":     {[]governor.Op{copyTo("a", "bk/"), replace("d/x", "a")}, tree{"bk/a": "other"}, []int{1, 2}},
		"the folder of the source":   {[]governor.Op{copyTo("d/x", "bk/"), removeTree("d")}, tree{"bk/x": "other"}, []int{1, 2}},
		"a file of the source":       {[]governor.Op{copyTo("d", "bk"), remove("d/x")}, tree{"d/new": "n"}, []int{1, 2}},
		"the source by another name": {[]governor.Op{copyTo("a", "bk/"), move("a", "c"), remove("c")}, tree{"bk/a": "other"}, []int{1, 2, 3}},
		"a copy that only depends":   {[]governor.Op{move("a", "c"), copyTo("d/x", "a"), remove("d/x")}, tree{"a": "edited"}, []int{1, 2, 3}},
		"an emptied folder":          {[]governor.Op{move("d/x", "out/"), remove("d")}, tree{"d/x": "edited"}, []int{1, 2}},
		"a chain of edits":           {[]governor.Op{overwrite("a", "1"), overwrite("a", "2"), overwrite("a", "3")}, tree{"a": "edited"}, []int{1, 2, 3}},
		"not the copy before":        {[]governor.Op{copyTo("a", "bk/"), move("a", "c")}, tree{"c": "other"}, []int{2}},
		"not a folder that is there": {[]governor.Op{mkdir("out"), move("a", "out/")}, tree{"out/mine": "m"}, []int{1}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"a": "precious", "d/x": "x", "apart": "p"})
			req := w.request(append(c.ops, remove("apart"))...)
			w.write(c.later)
			review := w.review(req.ID)
			var marked []int
			for i, remark := range view.RemarksOf(review) {
				if remark.Text == "no longer holds" {
					marked = append(marked, i+1)
				}
			}
			if slices.Sort(marked); !slices.Equal(marked, c.stale) || !slices.Equal(review.StaleOps, c.stale) {
				t.Fatalf("%v are marked and %v are stale, want %v", marked, review.StaleOps, c.stale)
			}
			part, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{SkipOps: review.StaleOps})
			w.check(err)
			if part.Status != governor.StatusExecuted || len(part.Ops) != len(req.Ops)-len(c.stale) {
				t.Fatalf("the rest is %s: %s", part.Status, part.Summary())
			}
		})
	}
}

func TestSkippingACopyDoesNotLetItsSourceGo(t *testing.T) {
	w := newWorld(t, tree{"a": "precious", "b": "b"})
	req := w.request(copyTo("a", "bk/"), remove("a"), remove("b"))
	_, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{SkipOps: []int{1}})
	w.failsWith(err, governor.ErrConflict, "would not have been copied")
	_, err = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{SkipOps: []int{1, 2}})
	w.check(err)
	w.holds(tree{"a": "precious"})
}

func TestAFolderThatNobodyTouchedIsNotSaidToHaveChanged(t *testing.T) {
	w := newWorld(t, tree{"d/a": "a", "d/junk": "j"})
	req := w.request(move("d/a", "k/"), removeTree("d"))
	w.write(tree{"k/a": "mine"})
	if warnings := w.review(req.ID).Warnings; len(warnings) != 2 || !strings.Contains(warnings[1].Message, "would take a directory that holds 2 files") {
		t.Errorf("the warnings are %q", warnings)
	}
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
