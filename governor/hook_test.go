package governor_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

type hookOps = []governor.Op

// hookEdit is a command that rewrites files in a way that no plan can.
func hookEdit(w *world, names ...string) governor.Call {
	call := governor.Call{Tool: "Bash", Dir: w.root, Content: "sed -i s/a/b/ " + strings.Join(names, " ")}
	for _, name := range names {
		call.AtRisk = append(call.AtRisk, governor.Overwrite(w.path(name), nil))
	}
	return call
}

func hookJudge(w *world, call governor.Call, want governor.Verdict) governor.Request {
	w.t.Helper()
	j := w.g.Hook(acme).Judge(ctx, call)
	if j.Verdict != want {
		w.t.Fatalf("%s: got %s (%s), want %s", call.Content, j.Verdict, j.Reason, want)
	}
	return j.Request
}

func hookGrant(w *world, call governor.Call) governor.Request {
	w.t.Helper()
	req, err := w.reviewer.Approve(ctx, hookJudge(w, call, governor.VerdictGrant).ID, governor.ApproveOptions{})
	w.check(err)
	w.isNow(req.ID, governor.StatusGranted)
	return req
}

func TestHookVerdicts(t *testing.T) {
	temp, home := filetest.TempDir(t, ""), filetest.TempDir(t, "")
	t.Setenv("HOME", home)
	filetest.Write(t, home, tree{"notes": "n", "plans/p": "p"})
	filetest.Write(t, temp, tree{"t": "t", "clone/.git/HEAD": "h", "mount/.filegov-trash/": ""})
	w := newWorld(t, tree{
		"a": "a", "b": "b", "link": "-> a", "secret": "-> .env", ".env": "e", "drafts/d": "d", "kept/k": "k", "inner/": "",
		"cache/c": "c", "cache/out": "-> ../a", "sub/cache/state/": "",
	}, func(o *governor.Options) {
		o.Scratch = []string{"cache", "~/plans"}
		o.Rules = []governor.Rule{
			{Decision: governor.Allow, Ops: []governor.OpKind{governor.OpOverwrite}, Paths: []string{"drafts/**"}},
			{Decision: governor.Deny, Paths: []string{"kept/**"}},
		}
		o.Commands = []governor.CommandRule{
			{Decision: governor.Ask, Match: []string{"git", "push"}},
			{Decision: governor.Deny, Match: []string{"npm", "publish"}},
			{Decision: governor.Allow, Match: []string{"git", "restore"}},
			{Decision: governor.Allow, Match: []string{"git", "stash", "drop"}},
		}
	})
	at := w.path
	w.reopen(func(o *governor.Options) { o.Roots, o.Home = append(o.Roots, at("inner")), at("sub/cache/state") })
	risk := func(ops ...governor.Op) governor.Call { return governor.Call{AtRisk: ops} }
	plan := func(ops ...governor.Op) governor.Call { return governor.Call{AtRisk: ops, Plan: ops} }
	writes := func(path string) governor.Call { return governor.Call{Writes: []string{path}} }
	argv := func(commands ...string) (all [][]string) {
		for _, command := range commands {
			all = append(all, strings.Fields(command))
		}
		return all
	}
	rm, mv, edit := governor.DeleteTree, governor.Move, hookEdit(w, "a").AtRisk

	for name, c := range map[string]struct {
		call governor.Call
		want string // the verdict, then the code of a refusal or the paths at risk
	}{
		"nothing":                    {governor.Call{}, "pass"},
		"create":                     {writes(at("new/file")), "pass"},
		"create outside":             {writes(home + "/new"), "pass"},
		"create below a file":        {writes(at("a/new")), "pass"},
		"chmod a root":               {writes(w.root), "pass"},
		"chmod an inner root":        {writes(at("inner")), "pass"},
		"create a key":               {writes(at("tls.key")), "refuse protected"},
		"append through a link":      {writes(at("secret")), "refuse protected"},
		"append to ~/.ssh":           {writes(home + "/.ssh/config"), "refuse protected"},
		"create .env in temp":        {writes(temp + "/.env"), "pass"},
		"delete":                     {plan(rm(at("a"))), "park a"},
		"replace":                    {plan(replace(at("a"), at("b"))), "park a b"},
		"delete and more":            {risk(rm(at("a"))), "grant a"},
		"a plan that would fail":     {plan(mv(at("a"), at("b"))), "grant a"},
		"to a directory yet to come": {risk(mv(at("a"), at("b/a"))), "grant a"},
		"to a key yet to come":       {risk(mv(at("a"), at("b/id_rsa"))), "refuse protected"},
		"allowed":                    {hookEdit(w, "drafts/d"), "snapshot drafts/d"},
		"partly allowed":             {hookEdit(w, "a", "drafts/d"), "grant a drafts/d"},
		"denied":                     {plan(rm(at("kept"))), "refuse denied"},
		"outside":                    {plan(rm(home + "/notes")), "refuse outside_root"},
		"scratch":                    {plan(rm(at("cache"))), "pass"},
		"scratch and more":           {plan(rm(at("cache")), rm(at("a"))), "grant a"},
		"a link out of scratch":      {hookEdit(w, "cache/out"), "grant a"},
		"scratch that holds state":   {plan(rm(at("sub/cache"))), "refuse protected"},
		"named scratch":              {plan(rm(home + "/plans/p")), "pass"},
		"temp":                       {plan(rm(temp + "/clone/.git")), "pass"},
		"temp that holds a root":     {plan(rm(w.outside)), "refuse outside_root"},
		"temp that holds a trash":    {plan(rm(temp + "/mount")), "refuse outside_root"},
		"a home in temp":             {plan(rm(home)), "refuse outside_root"},
		"into scratch":               {plan(mv(at("a"), temp+"/a")), "grant a"},
		"out of scratch":             {plan(mv(temp+"/t", at("t"))), "pass"},
		"out of scratch, to a key":   {plan(mv(temp+"/t", at("id_rsa"))), "refuse protected"},
		"out of scratch, allowed":    {plan(replace(temp+"/t", at("drafts/d"))), "snapshot drafts/d"},
		"out of scratch, to a link":  {plan(replace(temp+"/t", at("link"))), "grant link"},
		"a command that asks":        {governor.Call{Commands: argv("ls", "git push origin")}, "grant"},
		"a denied command":           {governor.Call{Commands: argv("git push", "npm publish")}, "refuse denied"},
		"denied, past options":       {governor.Call{Commands: argv("npm -w a --registry=x -s publish")}, "refuse denied"},
		"a later word":               {governor.Call{Commands: argv("npm --registry=x view publish")}, "pass"},
		"allowed, but for options":   {governor.Call{Commands: argv("git -x y restore a"), AtRisk: edit}, "grant a"},
		"an allowed command":         {governor.Call{Commands: argv("git restore a"), AtRisk: edit}, "snapshot a"},
		"allowed, in a chain":        {governor.Call{Commands: argv("git restore a", "make"), AtRisk: edit}, "grant a"},
		"beyond undo":                {governor.Call{BeyondUndo: argv("git branch -D x")}, "grant"},
		"beyond undo, allowed":       {governor.Call{BeyondUndo: argv("git stash drop")}, "pass"},
		"refused by the caller":      {governor.Call{Refusal: &governor.Error{Code: governor.CodeForbidden}}, "refuse forbidden"},
	} {
		c.call.Dir = w.root
		j := w.g.Hook(acme).Explain(ctx, c.call)
		got := append([]string{string(j.Verdict)}, j.AtRisk...)
		if j.Refusal != nil {
			got = append(got, string(j.Refusal.Code))
		}
		if got := strings.ReplaceAll(strings.Join(got, " "), w.root+"/", ""); got != c.want {
			t.Errorf("%s: got %q (%s), want %q", name, got, j.Reason, c.want)
		}
	}
	hookJudge(w, writes(at("new")), governor.VerdictPass)
	filetest.Equal(t, "the home after Explain and a pass", filetest.Read(t, w.opts.Home), tree{})
}

func TestHookRefusesUnderBrokenSettings(t *testing.T) {
	for _, adjust := range []func(*governor.Options){
		func(o *governor.Options) { o.Scratch = []string{"["} },
		func(o *governor.Options) { o.ProjectFiles = true },
	} {
		w := newWorld(t, tree{".filegov.toml": "not toml"}, adjust)
		if j := w.g.Hook(acme).Explain(ctx, governor.Call{}); j.Refusal == nil || j.Refusal.Code != governor.CodeInvalid {
			t.Errorf("got %s (%s)", j.Verdict, j.Reason)
		}
		hookJudge(w, governor.Call{}, governor.VerdictRefuse)
	}
}

func TestHookRefusesUnknownWritesIntoARoot(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	if j := w.g.Hook(acme).Explain(ctx, hookEdit(w, "")); j.Verdict != governor.VerdictRefuse || !strings.Contains(j.Reason, "may overwrite any file") {
		t.Errorf("got %s (%s)", j.Verdict, j.Reason)
	}
}

func TestTheTempDirectoryCanBeWrittenIntoButNotRemoved(t *testing.T) {
	w := newWorld(t, nil)
	temp := filetest.TempDir(t, "/var/tmp") // anything in /tmp is scratch anyway
	t.Setenv("TMPDIR", temp)
	hookJudge(w, governor.Call{AtRisk: []governor.Op{governor.Overwrite(temp, nil)}}, governor.VerdictPass)
	hookJudge(w, governor.Call{AtRisk: []governor.Op{governor.DeleteTree(temp)}}, governor.VerdictRefuse)
}

func TestHookAuditsRefusals(t *testing.T) {
	w := newWorld(t, tree{})
	hookJudge(w, governor.Call{Refusal: &governor.Error{Code: governor.CodeForbidden, Message: "not for agents"}}, governor.VerdictRefuse)
	log, err := w.reviewer.Log(ctx, governor.LogOptions{})
	if w.check(err); len(log) != 1 || log[0].Event != "refused" || log[0].Detail != "forbidden: not for agents" {
		t.Errorf("the log is %+v", log)
	}
}

func TestHookParksAPlanWhateverTheApprover(t *testing.T) {
	w := newWorld(t, tree{"a": "a"}, func(o *governor.Options) { o.Approver = governor.ApproveAll("nobody") })
	ops := hookOps{governor.Delete(w.path("a"))}
	req := hookJudge(w, governor.Call{Content: "rm a", AtRisk: ops, Plan: ops}, governor.VerdictPark)
	if req.ExactContent != "rm a" || req.RunByHost {
		t.Errorf("parked %+v", req)
	}
	w.holds(tree{"a": "a"})
	w.approve(req)
	w.holds(tree{})
}

func TestHookSnapshotUndoes(t *testing.T) {
	w := newWorld(t, tree{"a": "old"}, func(o *governor.Options) { o.Rules = []governor.Rule{{Name: "edits", Decision: governor.Allow}} })
	req := hookJudge(w, hookEdit(w, "a"), governor.VerdictSnapshot)
	if req.DecidedBy != "rule edits" {
		t.Errorf("decided by %q", req.DecidedBy)
	}
	w.write(tree{"a": "written in place"})
	undo := w.undo(req.UndoToken)
	w.holds(tree{"a": "old"})
	w.undo(undo.UndoToken)
	w.holds(tree{"a": "written in place"})
}

func TestHookSnapshotOfAFileThatIsGoneClaimsToTrashNothing(t *testing.T) {
	w := newWorld(t, tree{"a": "old"}, func(o *governor.Options) { o.Rules = []governor.Rule{{Name: "edits", Decision: governor.Allow}} })
	req := hookJudge(w, hookEdit(w, "a"), governor.VerdictSnapshot)
	w.shell("rm a")
	w.says(w.undo(req.UndoToken).Warnings, "snapshot", "if they replace anything")
}

func TestHookGrantIsSpentOnce(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	call := hookEdit(w, "a")
	if first, again := hookJudge(w, call, governor.VerdictGrant), hookJudge(w, call, governor.VerdictGrant); first.ID != again.ID {
		t.Errorf("a retry got %s, not %s", again.ID, first.ID)
	}
	granted := hookGrant(w, call)
	verdicts := make([]governor.Verdict, 8)
	var racers errgroup.Group
	for i := range verdicts {
		racers.Go(func() error {
			g, err := governor.Open(w.opts)
			if err == nil {
				verdicts[i] = g.Hook(acme).Judge(ctx, call).Verdict
			}
			return err
		})
	}
	w.check(racers.Wait())
	slices.Sort(verdicts)
	if want := append(slices.Repeat([]governor.Verdict{governor.VerdictGrant}, 7), governor.VerdictSnapshot); !slices.Equal(verdicts, want) {
		t.Errorf("eight retries got %v", verdicts)
	}
	w.isNow(granted.ID, governor.StatusExecuted)
	w.isSound()
}

func TestHookGrantIsBound(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "sub/": ""})
	call := hookEdit(w, "a")
	granted := hookGrant(w, call)
	for name, change := range map[string]func(*governor.Call, *governor.Scope){
		"command":   func(c *governor.Call, _ *governor.Scope) { c.Canonical = "another" },
		"tool":      func(c *governor.Call, _ *governor.Scope) { c.Tool = "Monitor" },
		"directory": func(c *governor.Call, _ *governor.Scope) { c.Dir = filepath.Join(c.Dir, "sub") },
		"org":       func(_ *governor.Call, s *governor.Scope) { s.Org = "other" },
		"agent":     func(_ *governor.Call, s *governor.Scope) { s.Agent = "other" },
		"run":       func(_ *governor.Call, s *governor.Scope) { s.Run = "other" },
	} {
		other, scope := call, acme
		change(&other, &scope)
		if j := w.g.Hook(scope).Judge(ctx, other); j.Verdict != governor.VerdictGrant || j.Request.ID == granted.ID {
			t.Errorf("another %s: %s for %s", name, j.Verdict, j.Request.ID)
		}
	}
	w.isNow(granted.ID, governor.StatusGranted)

	w.write(tree{"a": "b"})
	hookJudge(w, call, governor.VerdictGrant)
	w.isNow(granted.ID, governor.StatusStale)
	w.write(tree{"a": "a"})
	hookJudge(w, call, governor.VerdictGrant)
}

func TestHookGrantLapses(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b"})
	if left := time.Until(hookGrant(w, hookEdit(w, "a")).ExpiresAt); left > 5*time.Minute || left < 4*time.Minute {
		t.Errorf("a grant lasts %v", left)
	}
	w.reopen(func(o *governor.Options) { o.Grant = time.Nanosecond })
	lapsed, err := w.reviewer.Approve(ctx, hookJudge(w, hookEdit(w, "b"), governor.VerdictGrant).ID, governor.ApproveOptions{})
	w.check(err)
	hookJudge(w, hookEdit(w, "b"), governor.VerdictGrant)
	w.isNow(lapsed.ID, governor.StatusExpired)
}

func TestHookGrantOutlivesAFullDisk(t *testing.T) {
	w := newWorld(t, tree{"a": "a"})
	call := hookEdit(w, "a")
	granted := hookGrant(w, call)
	restore := fsys.Intercept(func(_, path string) error {
		if strings.Contains(path, "trash"+string(os.PathSeparator)) {
			return syscall.ENOSPC
		}
		return nil
	})
	j := w.g.Hook(acme).Judge(ctx, call)
	restore()
	if j.Verdict != governor.VerdictRefuse {
		t.Fatalf("with no room for the copy: %s", j.Verdict)
	}
	w.isNow(granted.ID, governor.StatusGranted)
	hookJudge(w, call, governor.VerdictSnapshot)
}
