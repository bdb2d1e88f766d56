package governor_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
)

func TestNothingHappensBeforeApprovalAndThenOnce(t *testing.T) {
	w := newWorld(t, tree{"a": "old"})
	start := w.snapshot()
	content := []byte("as requested")
	req := w.request(governor.Overwrite("a", bytes.NewReader(content)))
	copy(content, "changed later")
	w.isAsIt(start)

	w.reopen(func(o *governor.Options) { o.Roots = nil }) // the seal carries the root
	first := w.approve(req)
	w.holds(tree{"a": "as requested"})
	w.write(tree{"a": "later work"})
	if again := w.approve(req); !again.Repeated || first.Repeated || again.UndoToken != first.UndoToken {
		t.Fatalf("approved as %+v, then as %+v", first, again)
	}
	w.holds(tree{"a": "later work"})
	_, err := w.reviewer.Deny(ctx, req.ID, "")
	w.failsWith(err, governor.ErrDecided, "executed")
	w.isSound()
}

func TestApprovalRefusesAnotherFingerprint(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	req := w.request(remove("a"))
	_, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{Fingerprint: w.request(move("a", "b")).Fingerprint})
	w.failsWith(err, governor.ErrConflict, "fingerprint")
	w.isNow(req.ID, governor.StatusPending)
}

func TestOnlyTheOrgsOwnReviewerHasAuthority(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	req, token := w.request(remove("a")), w.do(remove("b"))
	for _, p := range []governor.Principal{{Name: "eve", Orgs: []string{"rival"}}, {Name: "nobody"}} {
		other := w.g.Reviewer(p)
		_, approveErr := other.Approve(ctx, req.ID, governor.ApproveOptions{})
		_, skipErr := other.Approve(ctx, req.ID, governor.ApproveOptions{Skip: []string{w.path("a")}})
		_, denyErr := other.Deny(ctx, req.ID, "")
		_, cancelErr := other.Cancel(ctx, req.ID)
		_, reviewErr := other.Review(ctx, req.ID, governor.ReviewOptions{})
		_, undoErr := other.Undo(ctx, token, governor.UndoOptions{})
		_, _, findErr := other.Find(ctx, string(req.ID))
		for _, err := range []error{approveErr, skipErr, denyErr, cancelErr, reviewErr, undoErr, findErr} {
			w.failsWith(err, governor.ErrForbidden)
		}
		listed, listErr := other.List(ctx, governor.ListOptions{})
		logged, logErr := other.Log(ctx, governor.LogOptions{})
		purged, purgeErr := other.Purge(ctx, governor.PurgeOptions{All: true})
		if w.check(errors.Join(listErr, logErr, purgeErr)); len(listed)+len(logged)+len(purged) > 0 {
			t.Fatalf("%s reaches %v, %v and %v", p.Name, listed, logged, purged)
		}
	}
	w.holds(tree{"a": "a"})
	w.isNow(req.ID, governor.StatusPending)
}

func TestAnAgentSeesOnlyItsOwnRequestsAndNoApprovalCrossesScopes(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	req := w.request(remove("a"))
	for _, scope := range []governor.Scope{{Org: "rival", Agent: "bot", Run: "r1"}, {Org: "acme", Agent: "other", Run: "r1"}, {Org: "acme", Agent: "bot", Run: "r2"}} {
		other := w.g.Agent(scope)
		theirs, err := other.Request(ctx, governor.Plan{Ops: []governor.Op{remove("a")}})
		if w.check(err); theirs.ID == req.ID || theirs.Fingerprint == req.Fingerprint {
			t.Fatalf("%v shares the request", scope)
		}
		if _, err = other.Status(ctx, req.ID); scope.Run == "r2" {
			w.check(err)
			continue
		}
		w.failsWith(err, governor.ErrNotFound)
		_, err = other.Cancel(ctx, req.ID)
		w.failsWith(err, governor.ErrNotFound)
	}
	_, err := w.agent.Status(ctx, "not an id")
	w.failsWith(err, governor.ErrNotFound)
}

func TestDeniedCancelledAndExpiredRequestsNeverRun(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "c": "c"})
	denied, cancelled := w.request(remove("a")), w.request(remove("b"))
	for _, repeated := range []bool{false, true} {
		d, denyErr := w.reviewer.Deny(ctx, denied.ID, "still needed")
		c, cancelErr := w.agent.Cancel(ctx, cancelled.ID)
		if w.check(errors.Join(denyErr, cancelErr)); d.Repeated != repeated || c.Repeated != repeated {
			t.Fatalf("got %+v and %+v", d, c)
		}
	}
	w.cannotApprove(denied, governor.ErrDecided, "denied", "still needed")
	w.cannotApprove(cancelled, governor.ErrDecided, "cancelled")

	again := w.request(remove("a"))
	if w.warns(again.Warnings, "denied_before"); again.ID == denied.ID || !strings.Contains(again.Warnings[0].Message, "still needed") {
		t.Fatalf("after a denial: %+v", again)
	}

	w.reopen(func(o *governor.Options) { o.Expire = time.Millisecond })
	expired, err := w.try(remove("c"))
	w.check(err)
	time.Sleep(2 * time.Millisecond)
	w.cannotApprove(expired, governor.ErrExpired)
	if got := w.list(governor.StatusExpired); len(got) != 1 || got[0].ID != expired.ID {
		t.Fatalf("expired: %+v", got)
	}
}

func TestWhatChangedSinceTheRequestMakesItStale(t *testing.T) {
	large := strings.Repeat("x", 4<<20+1)
	keepingTimes := func(path, content string) func(*world) {
		return func(w *world) { w.editKeepingTimes(path, content) }
	}
	add := func(files tree) func(*world) { return func(w *world) { w.write(files) } }
	swap := func(path string, files tree) func(*world) {
		return func(w *world) {
			w.check(os.Rename(w.path(path), w.path("aside")))
			w.write(files)
		}
	}
	for name, c := range map[string]struct {
		op     governor.Op
		change func(*world)
		says   string
	}{
		"edited, keeping size and mtime":   {remove("a"), keepingTimes("a", "AAA"), `a" has changed`},
		"a large file grew":                {remove("large"), add(tree{"large": large + "y"}), `large" has changed`},
		"a file was added to the tree":     {removeTree("dir"), add(tree{"dir/sub/new": "n"}), "holds 2 files"},
		"the destination appeared":         {move("a", "new"), add(tree{"new": "n"}), `new" has appeared`},
		"it appeared in spite of replace":  {replace("a", "new"), add(tree{"new": "n"}), `new" has appeared`},
		"the file to replace was edited":   {replace("a", "dir/sub/b"), add(tree{"dir/sub/b": "B"}), `b" has changed`},
		"the file to create appeared":      {overwrite("new", "x"), add(tree{"new": "n"}), `new" has appeared`},
		"the file to overwrite went":       {overwrite("a", "x"), swap("a", nil), `a" is gone`},
		"the file to delete went":          {remove("a"), swap("a", nil), "does not exist"},
		"the file became a directory":      {removeTree("a"), swap("a", tree{"a/x": "x"}), "is now a dir"},
		"another directory took its place": {move("dir", "new"), swap("dir", tree{"dir/sub/b": "b"}), `dir" has changed`},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"a": "aaa", "dir/sub/b": "b"})
			if c.op.Path == "large" {
				w.write(tree{"large": large})
			}
			req := w.request(c.op)
			c.change(w)
			w.cannotApprove(req, governor.ErrStale, c.says)
			w.isNow(req.ID, governor.StatusStale)
			w.cannotApprove(req, governor.ErrStale, c.says)
		})
	}
}

func TestWhatLosesNothingDoesNotMakeItStale(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "dir/c": "c"})
	req := w.request(remove("a"), move("dir", "moved"), move("b", "made/b"))
	w.check(os.Chtimes(w.path("a"), time.Now(), time.Now().Add(time.Hour)))
	w.write(tree{"dir/new": "n", "made/first": "f"})
	w.approve(req)
	w.holds(tree{"moved/c": "c", "moved/new": "n", "made/b": "b", "made/first": "f"})
}

func TestApprovalGatesAgainWithTodaysRules(t *testing.T) {
	for name, c := range map[string]struct {
		today func(*governor.Options)
		want  error
	}{
		"denylisted":       {func(o *governor.Options) { o.Protect = []string{"k.pem"}; o.Unprotect = []string{"k.*"} }, governor.ErrProtected},
		"no longer lifted": {func(o *governor.Options) { o.Unprotect = nil }, governor.ErrProtected},
		"denied by a rule": {func(o *governor.Options) { o.Rules = []governor.Rule{{Decision: governor.Deny}} }, governor.ErrDenied},
		"root removed":     {func(o *governor.Options) { o.Roots, o.SavedRoots = nil, nil }, governor.ErrOutsideRoot},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"k.pem": "k"}, func(o *governor.Options) { o.SavedRoots, o.Unprotect = o.Roots, []string{"*.pem"} })
			req := w.request(remove("k.pem"))
			w.reopen(c.today)
			w.cannotApprove(req, c.want)
			w.isNow(req.ID, governor.StatusDenied)
		})
	}
}

func TestTheSameRequestAtOnceGivesOneID(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	var wg sync.WaitGroup
	errs := make([]error, 20)
	for i := range errs {
		wg.Go(func() { _, errs[i] = w.try(overwrite("a", "same")) })
	}
	wg.Wait()
	if w.check(errors.Join(errs...)); len(w.list()) != 1 {
		t.Fatalf("parked %d requests", len(w.list()))
	}
	latest := w.request(remove("a")).ID
	if got, err := w.reviewer.Backlog(ctx); err != nil || got != (governor.Backlog{Pending: 2, Latest: latest}) {
		t.Fatalf("the backlog is %+v, %v", got, err)
	}
}

func TestOneOfManyDecisionsWinsAndTheRestAreTold(t *testing.T) {
	for range 5 {
		w := newWorld(t, tree{"a": "a"})
		req := w.request(move("a", "b"))
		results, errs := make([]governor.Request, 9), make([]error, 9)
		var wg sync.WaitGroup
		for i := range 8 {
			wg.Go(func() { results[i], errs[i] = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{}) })
		}
		wg.Go(func() { results[8], errs[8] = w.reviewer.Deny(ctx, req.ID, "no") })
		wg.Wait()

		outcome, winners := w.status(req.ID), 0
		for i, result := range results {
			if (i == 8) != (outcome.Status == governor.StatusDenied) {
				w.failsWith(errs[i], governor.ErrDecided)
			} else if w.check(errs[i]); result.UndoToken != outcome.UndoToken {
				t.Fatalf("told %+v, but it is %+v", result, outcome)
			} else if !result.Repeated {
				winners++
			}
		}
		if winners != 1 {
			t.Fatalf("%d decisions won", winners)
		}
		w.holds(map[governor.Status]tree{governor.StatusDenied: {"a": "a"}, governor.StatusExecuted: {"b": "a"}}[outcome.Status])
	}
}

func TestWaitHearsOfADecisionMadeElsewhere(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	req, waiter := w.request(remove("a")), w.agent
	brief, cancel := context.WithTimeout(ctx, 20*time.Millisecond)
	defer cancel()
	if got, err := waiter.Wait(brief, req.ID); !errors.Is(err, context.DeadlineExceeded) || got.Status != governor.StatusPending {
		t.Fatalf("got %v, %v", got.Status, err)
	}
	heard := make(chan governor.Request)
	go func() {
		got, _ := waiter.Wait(ctx, req.ID)
		heard <- got
	}()
	w.reopen()
	if approved, got := w.approve(req), <-heard; got.UndoToken != approved.UndoToken {
		t.Fatalf("heard %+v", got)
	}
}

// homeBytes returns all that the home holds outside the trash.
func (w *world) homeBytes() (all []byte) {
	w.check(filepath.WalkDir(w.opts.Home, func(path string, d fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case d.Name() == "trash":
			return filepath.SkipDir
		case !d.IsDir():
			var data []byte
			data, err = os.ReadFile(path)
			all = append(all, data...)
		}
		return err
	}))
	return all
}

func TestNoPathReasonOrContentIsReadableInTheStore(t *testing.T) {
	w := newWorld(t, tree{"salary-review.txt": "x"})
	for _, repeats := range []int{1, 100_000} { // in the store, and beside it
		_, err := w.agent.Request(ctx, governor.Plan{Reason: "confidential motive", Ops: []governor.Op{overwrite("salary-review.txt", strings.Repeat("parked plaintext ", repeats))}})
		w.check(err)
	}
	w.refuses(remove("absent-dossier"), governor.ErrMissing)
	stored := w.homeBytes()
	if len(stored) < 1<<20 {
		t.Fatalf("the home holds only %d bytes", len(stored))
	}
	for _, text := range []string{"salary-review", "confidential", "parked plaintext", "absent-dossier", w.root, acme.Org} {
		if bytes.Contains(stored, []byte(text)) {
			t.Errorf("%q can be read", text)
		}
	}
}

func TestDeniedContentIsDropped(t *testing.T) {
	if os.Getenv(homeParentEnv) != "" {
		t.Skip("it writes more than a test disk needs to see")
	}
	w := newWorld(t, nil)
	content := make([]byte, 5_000_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	for i := range 100 {
		_, err := w.reviewer.Deny(ctx, w.request(governor.Overwrite(fmt.Sprint(i), bytes.NewReader(content))).ID, "")
		w.check(err)
	}
	if n := len(w.homeBytes()); n > 2<<20 {
		t.Fatalf("the home still holds %d bytes", n)
	}
}

func TestSkipApprovesTheRestAsANewRequest(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "keep/1": "1", "keep/2": "2"})
	req := w.request(remove("keep/1"), overwrite("a", "skipped"), overwrite("b", "written"), move("keep/2", "2"))
	skip := func(paths ...string) (governor.Request, error) {
		return w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{Fingerprint: req.Fingerprint, Skip: paths})
	}
	for _, paths := range [][]string{{w.path("absent")}, {w.root}, {"relative"}} {
		_, err := skip(paths...)
		w.failsWith(err, governor.ErrInvalid)
	}
	rest, err := skip(w.path("keep"), w.path("a"))
	if w.check(err); rest.MadeFrom != req.ID || len(rest.Ops) != 1 || rest.Status != governor.StatusExecuted {
		t.Fatalf("the rest is %+v", rest)
	}
	w.holds(tree{"a": "a", "b": "written", "keep/1": "1", "keep/2": "2"})
	w.cannotApprove(req, governor.ErrDecided, string(rest.ID))

	if again, err := skip(w.path("a"), w.path("keep")); err != nil || !again.Repeated || again.UndoToken != rest.UndoToken {
		t.Fatalf("the same skip again: %+v, %v", again, err)
	}
	_, err = skip(w.path("a"))
	w.failsWith(err, governor.ErrDecided)
}

func TestSkipNeverRunsWhatWasNotShown(t *testing.T) {
	w := newWorld(t, tree{"inbox/rescued": "r", "inbox/junk": "j", "a": "a"})
	req := w.request(move("inbox/rescued", "rescued"), removeTree("inbox"), remove("a"))
	_, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{Skip: []string{w.path("inbox/rescued")}})
	w.failsWith(err, governor.ErrConflict, "depend", "holds 2 files")
	w.isNow(req.ID, governor.StatusPending)

	_, err = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{SkipOps: []int{0}})
	w.failsWith(err, governor.ErrInvalid)

	w.write(tree{"a": "edited"})
	_, err = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{SkipOps: []int{2}})
	w.failsWith(err, governor.ErrStale)
	w.holds(tree{"inbox/rescued": "r", "inbox/junk": "j", "a": "edited"})
}

func TestFindTakesAnyUniquePrefix(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	req := w.approve(w.request(remove("a")))
	redo := w.undo(req.UndoToken).UndoToken
	id := string(req.ID)
	for typed, want := range map[string]governor.Token{id: req.UndoToken, id[:10]: req.UndoToken, strings.ToUpper(id[2:10]): req.UndoToken, string(redo[:10]): redo} {
		if gotID, got, err := w.reviewer.Find(ctx, typed); err != nil || gotID != req.ID || got != want {
			t.Errorf("%s finds %s, %s, %v", typed, gotID, got, err)
		}
	}
	for typed, want := range map[string]error{id[:5]: governor.ErrInvalid, "P-nothex": governor.ErrInvalid, "": governor.ErrInvalid, "U-" + id[2:]: governor.ErrNotFound} {
		_, _, err := w.reviewer.Find(ctx, typed)
		w.failsWith(err, want)
	}
}

func TestTheLogTellsAFilesHistory(t *testing.T) {
	w := newWorld(t, tree{"dir/a": "a", "b": "b"})
	w.do(remove("b"))
	w.undo(w.do(overwrite("dir/a", "A")))
	w.do(removeTree("dir"))
	log, err := w.reviewer.Log(ctx, governor.LogOptions{Path: w.path("dir/a"), Limit: 6})
	w.check(err)
	var got []string
	for _, e := range log {
		got = append(got, e.Event+" by "+e.Actor+": "+strings.Fields(e.Summary)[0])
	}
	want := "approved by ops: overwrite, executed by ops: overwrite, undone by ops: overwrite, requested by agent bot: delete, approved by ops: delete, executed by ops: delete"
	if strings.Join(got, ", ") != want {
		t.Fatalf("the history is %q", got)
	}
	if n, err := w.reviewer.VerifyLog(ctx); n != 10 || err != nil {
		t.Fatalf("verified %d records: %v", n, err)
	}
}

func TestTheLogFollowsARename(t *testing.T) {
	w := newWorld(t, tree{"d/z": "z", "other": "o"})
	w.do(overwrite("d/z", "Z"))
	w.do(remove("other"))
	w.do(move("d", "e"))
	log, err := w.reviewer.Log(ctx, governor.LogOptions{Path: w.path("e/z")})
	if w.check(err); len(log) != 6 || !strings.HasPrefix(log[0].Summary, "overwrite d/z") {
		t.Fatalf("the history is %+v", log)
	}
}

func TestAPlanCanBeRequestedAgainWithItsContent(t *testing.T) {
	w := newWorld(t, nil)
	ops := []governor.Op{overwrite("a", "seeks"), governor.Overwrite("b", bytes.NewBufferString("drains"))}
	_, err := w.try(append(ops, remove("absent"))...)
	w.failsWith(err, governor.ErrMissing)
	if first, again := w.request(ops...), w.request(ops...); first.ID != again.ID || again.Ops[0].Bytes != 5 || again.Ops[1].Bytes != 6 {
		t.Fatalf("got %+v, then %+v", first, again)
	}
}

func TestARequestThatLostItsRootIsNotOfferedAgain(t *testing.T) {
	w := newWorld(t, tree{"a": "a"}, func(o *governor.Options) { o.SavedRoots = o.Roots })
	w.request(remove("a"))
	w.reopen(func(o *governor.Options) { o.SavedRoots = nil })
	req := w.request(remove("a"))
	w.reopen(func(o *governor.Options) { o.Roots = nil })
	w.approve(req)
}

func TestSkipResolvesAPathAsTheRequestDid(t *testing.T) {
	w := newWorld(t, tree{"x/y/": "", "link": "-> x/y", "x/a": "kept", "a": "deleted"})
	req := w.request(remove("link/../a"), remove("a"))
	rest, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{Skip: []string{w.root + "/link/../a"}})
	if w.check(err); w.status(req.ID).ReplacedBy != rest.ID {
		t.Fatalf("the old request is %+v", w.status(req.ID))
	}
	w.holds(tree{"x/y/": "", "link": "-> x/y", "x/a": "kept"})
}

func TestSkipSaysWhatWouldBeAndNotThatSomethingChanged(t *testing.T) {
	w := newWorld(t, tree{"d/x": "x", "a": "a", "b": "b"})
	for says, plan := range map[string][]governor.Op{
		"would take a directory that holds 1 file": {move("d/x", "x"), removeTree("d")},
		"would not be empty":                       {move("d/x", "x"), remove("d")},
		"would still be in the way":                {move("a", "c"), move("b", "a")},
		"would not be there":                       {move("a", "c"), move("c", "e")},
		"would not be what was shown":              {move("a", "c"), overwrite("a", "new")},
	} {
		_, err := w.reviewer.Approve(ctx, w.request(plan...).ID, governor.ApproveOptions{SkipOps: []int{1}})
		if e := w.failsWith(err, governor.ErrConflict, says); e.Problems[0].Op != 2 {
			t.Errorf("%s: the problem is of operation %d, want 2", says, e.Problems[0].Op)
		}
	}
}
