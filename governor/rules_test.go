package governor_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestTheStrictestMatchingRuleDecides(t *testing.T) {
	rules := []governor.Rule{
		{Name: "edits", Decision: governor.Allow, Ops: []governor.OpKind{governor.OpOverwrite}, Paths: []string{"src/**"}, Agents: []string{"bot"}, MaxSize: 10},
		{Name: "moves", Decision: governor.Allow, Ops: []governor.OpKind{governor.OpMove}, Paths: []string{"inbox/**"}},
		{Name: "others", Decision: governor.Allow, Agents: []string{"other"}},
		{Name: "build", Decision: governor.Allow, Paths: []string{"build"}},
		{Name: "careful", Decision: governor.Ask, Paths: []string{"*.lock"}},
		{Name: "never", Decision: governor.Deny, Paths: []string{"*.sql"}},
	}
	for name, c := range map[string]struct {
		ops  []governor.Op
		want governor.Decision
	}{
		"all conditions met":            {[]governor.Op{overwrite("src/a", "x")}, governor.Allow},
		"too large after":               {[]governor.Op{overwrite("src/a", "well over ten bytes")}, governor.Ask},
		"too large before":              {[]governor.Op{overwrite("src/large", "x")}, governor.Ask},
		"another kind":                  {[]governor.Op{remove("src/a")}, governor.Ask},
		"ask beats allow":               {[]governor.Op{overwrite("src/x.lock", "x")}, governor.Ask},
		"deny beats allow":              {[]governor.Op{overwrite("src/x.sql", "x")}, governor.Deny},
		"the strictest of a plan":       {[]governor.Op{overwrite("src/a", "x"), remove("inbox/a")}, governor.Ask},
		"both ends allowed":             {[]governor.Op{move("inbox/a", "inbox/old/")}, governor.Allow},
		"one end allowed":               {[]governor.Op{move("inbox/a", "a")}, governor.Ask},
		"one end denied":                {[]governor.Op{move("inbox/a", "inbox/a.sql")}, governor.Deny},
		"replacing is also overwriting": {[]governor.Op{replace("inbox/a", "inbox/b")}, governor.Ask},
		"a whole directory":             {[]governor.Op{removeTree("web/build")}, governor.Allow},
		"denied inside a directory":     {[]governor.Op{removeTree("build")}, governor.Deny},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"src/a": "a", "src/large": "well over ten bytes", "inbox/a": "a", "inbox/b": "b", "build/db/x.sql": "s", "web/build/o": "o"},
				func(o *governor.Options) { o.Rules = rules })
			start := w.snapshot()
			req, err := w.try(c.ops...)
			switch c.want {
			case governor.Deny:
				w.failsWith(err, governor.ErrDenied, "never")
			case governor.Ask:
				w.isNow(req.ID, governor.StatusPending)
			case governor.Allow:
				if w.check(err); !strings.HasPrefix(req.DecidedBy, "rule ") {
					t.Fatalf("got %+v", req)
				}
				w.undo(req.UndoToken)
			}
			w.isAsIt(start)
		})
	}
}

func TestAPlanShedsNoRule(t *testing.T) {
	w := newWorld(t, tree{"orig/a": "a", "orig/deep/b": "b", "src/small": "s", "src/large": "well over ten bytes", "x": "x", "bin/": ""}, func(o *governor.Options) {
		o.Rules = []governor.Rule{
			{Decision: governor.Allow},
			{Name: "kept", Decision: governor.Deny, Ops: []governor.OpKind{governor.OpDelete, governor.OpOverwrite}, Paths: []string{"orig/deep"}},
			{Name: "kept", Decision: governor.Deny, Paths: []string{"src/small"}, MaxSize: 10},
		}
	})
	for _, ops := range [][]governor.Op{
		{removeTree("src")},
		{move("orig", "new"), removeTree("new")},
		{move("orig/deep/b", "b"), remove("b")},
		{move("orig/deep/b", "bin/"), removeTree("bin")},
		{move("orig", "new"), overwrite("new/deep/b", "")},
		{move("orig/deep/b", "b"), replace("x", "b")},
	} {
		_, err := w.try(ops...)
		w.failsWith(err, governor.ErrDenied, "kept")
	}
	if req, err := w.try(move("orig", "new"), remove("new/a")); err != nil || req.Status != governor.StatusExecuted {
		t.Errorf("beside the rule: %s, %v", req.Status, err)
	}
}

func TestABrokenProjectFileHoldsUpOnlyItsRootAndOnlyForNow(t *testing.T) {
	other := filetest.TempDir(t, "")
	filetest.Write(t, other, tree{"x": "x", "y": "y"})
	w := newWorld(t, tree{"a": "a", "b": "b"})
	w.reopen(func(o *governor.Options) { o.ProjectFiles, o.Roots = true, append(o.Roots, other) })
	here, there := w.request(remove(w.path("a"))), w.request(remove(other+"/x"))

	w.write(tree{".filegov.toml": "protec = ['b']\n"})
	w.cannotApprove(here, governor.ErrInvalid, "line 1")
	w.isNow(here.ID, governor.StatusPending)
	w.refuses(remove(w.path("b")), governor.ErrInvalid, "line 1")
	_, err := w.g.Reader().Open(w.path("b"))
	w.failsWith(err, governor.ErrInvalid, "line 1")
	hookJudge(w, governor.Call{Dir: other, Writes: []string{w.path("new")}}, governor.VerdictRefuse)
	if findings := w.unsound(governor.DoctorOptions{}); !strings.Contains(findings, "protec") {
		t.Errorf("the doctor found %q", findings)
	}

	w.approve(there)
	w.request(remove(other + "/y"))
	hookJudge(w, governor.Call{Dir: other}, governor.VerdictPass)

	w.write(tree{".filegov.toml": "protect = ['b']\n"})
	w.approve(here)
}

func TestNoRuleOutranksTheGateAndBadOnesAreErrors(t *testing.T) {
	w := newWorld(t, tree{".env": "x"}, func(o *governor.Options) { o.Rules = []governor.Rule{{Decision: governor.Allow}} })
	w.refuses(remove(".env"), governor.ErrProtected)
	for _, bad := range []governor.Options{{Rules: []governor.Rule{{Decision: "yes"}}}, {Rules: []governor.Rule{{Decision: governor.Deny, Paths: []string{"[a"}}}}, {Protect: []string{"[a"}}} {
		bad.Home = w.opts.Home
		_, err := governor.Open(bad)
		w.failsWith(err, governor.ErrInvalid)
	}
}

func TestOnlyLoadOptionsReadsTheConfig(t *testing.T) {
	w := newWorld(t, tree{"a": "a", "b": "b", "c": "c", "d": "d", ".filegov.toml": "[[rules]]\ndecision = 'deny'\npaths = ['c']\n"})
	filetest.Write(t, w.opts.Home, tree{"config.toml": fmt.Sprintf("roots = [%q]\n[[rules]]\ndecision = 'allow'\n", w.root)})
	t.Setenv("FILEGOV_HOME", w.opts.Home)
	w.request(remove("a"), remove("c"))

	loaded, err := governor.LoadOptions()
	w.check(err)
	w.reopen(func(o *governor.Options) { *o = loaded })
	req, err := w.try(remove("b"))
	if w.check(err); req.DecidedBy != "rule config.toml:2" {
		t.Fatalf("got %+v", req)
	}
	w.refuses(remove("c"), governor.ErrDenied, ".filegov.toml:1")

	w.reopen(func(o *governor.Options) { o.Roots = []string{w.outside} })
	w.request(remove("shop/d")) // no allow rule holds in a root that is not saved

	w.write(tree{".filegov.toml": "unprotect = ['.env']\n"})
	w.refuses(remove("shop/d"), governor.ErrInvalid, "line 1")
	w.undo(req.UndoToken)

	filetest.Write(t, os.Getenv("FILEGOV_HOME"), tree{"config.toml": "rots = []\n"})
	_, err = governor.LoadOptions()
	w.failsWith(err, governor.ErrInvalid, "rots")
}

func TestOnlyAnApproversClearYesRunsAnything(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	yes := governor.Answer{Decision: governor.Allow}
	silent, _ := io.Pipe()
	notATerminal, err := os.Open(os.DevNull)
	filetest.Check(t, err)
	defer notATerminal.Close()
	for name, c := range map[string]struct {
		approver governor.Approver
		want     governor.Status
	}{
		"nil":         {nil, governor.StatusPending},
		"park":        {governor.Park(), governor.StatusPending},
		"zero answer": {func(context.Context, governor.Review) (governor.Answer, error) { return governor.Answer{}, nil }, governor.StatusPending},
		"failing":     {func(context.Context, governor.Review) (governor.Answer, error) { return yes, errors.New("broken") }, governor.StatusPending},
		"panicking":   {func(context.Context, governor.Review) (governor.Answer, error) { panic("broken") }, governor.StatusPending},
		"hanging":     {func(context.Context, governor.Review) (governor.Answer, error) { <-release; return yes, nil }, governor.StatusPending},
		"too late":    {func(ctx context.Context, _ governor.Review) (governor.Answer, error) { <-ctx.Done(); return yes, nil }, governor.StatusPending},
		"silence":     {governor.Interactive(silent, io.Discard), governor.StatusPending},
		"end of file": {governor.Interactive(strings.NewReader(""), io.Discard), governor.StatusPending},
		"enter":       {governor.Interactive(strings.NewReader("\n"), io.Discard), governor.StatusDenied},
		"no terminal": {governor.Auto(notATerminal, notATerminal), governor.StatusDenied},
		"deny":        {governor.DenyAll("not today"), governor.StatusDenied},
		"yes":         {governor.Interactive(strings.NewReader("Y\r\n"), io.Discard), governor.StatusExecuted},
		"approve":     {governor.ApproveAll("robot"), governor.StatusExecuted},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"a": "a"}, func(o *governor.Options) {
				if o.Approver = c.approver; c.want == governor.StatusPending {
					o.ApproverTimeout = 50 * time.Millisecond
				}
			})
			req, err := w.try(remove("a"))
			if errors.Is(err, governor.ErrDenied) != (c.want == governor.StatusDenied) || req.Status != c.want {
				t.Fatalf("got %s, %v", req.Status, err)
			}
			w.isNow(req.ID, c.want)
			if _, err := os.Stat(w.path("a")); (err != nil) != (c.want == governor.StatusExecuted) {
				t.Fatalf("the file: %v", err)
			}
		})
	}
}

func TestEventsArriveInOrder(t *testing.T) {
	events := make(chan governor.Event, 100)
	var mu sync.Mutex
	progress := map[governor.Task]governor.Progress{}
	w := newWorld(t, tree{"a": "a", "b": "b"}, func(o *governor.Options) {
		o.OnEvent = func(e governor.Event) { events <- e }
		o.OnProgress = func(p governor.Progress) { mu.Lock(); progress[p.Task] = p; mu.Unlock() }
	})
	w.undo(w.do(remove("a")))
	stale := w.request(remove("b"))
	w.write(tree{"b": "edited"})
	w.cannotApprove(stale, governor.ErrStale)
	for _, want := range []string{
		"approval.requested pending", "approval.resolved running", "operation.executed executed", "operation.undone undone",
		"approval.requested pending", "approval.resolved running", "operation.failed stale",
	} {
		if e := <-events; fmt.Sprint(e.Type, " ", e.Status) != want || e.Scope != acme {
			t.Fatalf("got %+v, want %s", e, want)
		}
	}
	if p := progress[governor.TaskUndoing]; !p.Done || p.Files == 0 {
		t.Fatalf("progress: %+v", progress)
	}
}

func TestBrokenListenersAndNotifiersChangeNoOutcome(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	for name, adjust := range map[string]func(*governor.Options){
		"panicking listener": func(o *governor.Options) { o.OnEvent = func(governor.Event) { panic("broken") } },
		"blocked listener":   func(o *governor.Options) { o.OnEvent = func(governor.Event) { <-release } },
		"panicking progress": func(o *governor.Options) { o.OnProgress = func(governor.Progress) { panic("broken") } },
		"missing notifier":   func(o *governor.Options) { o.Notify = []string{"/no/such/program"} },
		"failing notifier":   func(o *governor.Options) { o.Notify = []string{"false"} },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, tree{"a": "a"}, adjust)
			token := w.do(move("a", "b"))
			w.holds(tree{"b": "a"})
			w.undo(token)
			w.holds(tree{"a": "a"})
		})
	}
}

func TestNotifyGetsOneLineAsItsLastArgument(t *testing.T) {
	out := filepath.Join(t.TempDir(), "out")
	w := newWorld(t, tree{"$(x).txt": "abc"}, func(o *governor.Options) {
		o.Notify = []string{"sh", "-c", `printf %s "$1" > "$0.part" && mv "$0.part" "$0"`, out}
		o.Approver = governor.Park()
	})
	want := fmt.Sprintf("%.10s: bot asks to delete $(x).txt (3 B)", w.request(remove("$(x).txt")).ID)
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(5 * time.Millisecond) {
		if got, err := os.ReadFile(out); string(got) == want {
			return
		} else if err == nil || time.Now().After(deadline) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	}
}
