package governor_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// newWatchedWorld is a world whose root has had its first checkpoint, and whose reviewer is the local user.
func newWatchedWorld(t filetest.TB, files tree, adjust ...func(*governor.Options)) *world {
	t.Helper()
	w := newWorld(t, files, append(adjust, func(o *governor.Options) { o.Checkpoint = o.Roots })...)
	w.restart()
	w.checkpoint()
	return w
}

// restart is reopen for a watched world.
func (w *world) restart(adjust ...func(*governor.Options)) {
	w.reopen(adjust...)
	w.reviewer = w.g.Reviewer(governor.Principal{Name: "ops", AllOrgs: true})
}

func (w *world) checkpoint() governor.Coverage {
	w.t.Helper()
	coverage, err := w.g.Checkpoint(ctx, w.root)
	w.check(err)
	return coverage
}

// A session stands for an agent's host: it reports calls to a hook, and the test makes their changes.
type session struct {
	*world
	run   string
	calls int
}

func (w *world) session(run string) *session { return &session{world: w, run: run} }

func (s *session) hook() *governor.Hook {
	return s.g.Hook(governor.Scope{Org: acme.Org, Agent: "bot", Run: s.run})
}

// newCall returns a script, which may be known to put some things at risk.
func (s *session) newCall(atRisk ...governor.Op) governor.Call {
	s.calls++
	for i := range atRisk {
		atRisk[i].Path = s.path(atRisk[i].Path)
	}
	return governor.Call{ID: fmt.Sprint("call-", s.calls), Tool: "Bash", Dir: s.root, Content: "./script", Reach: governor.ReachAnything, AtRisk: atRisk}
}

// start reports a call that must be let through.
func (s *session) start(call governor.Call) governor.Call {
	s.t.Helper()
	if j := s.hook().Judge(ctx, call); j.Verdict != governor.VerdictPass && j.Verdict != governor.VerdictSnapshot {
		s.t.Fatalf("the verdict is %s: %s", j.Verdict, j.Reason)
	}
	return call
}

func (s *session) begin() governor.Call {
	s.t.Helper()
	return s.start(s.newCall())
}

func outcomeOf(call governor.Call) governor.Outcome {
	return governor.Outcome{ID: call.ID, Dir: call.Dir, Reach: call.Reach}
}

func (s *session) end(call governor.Call) []governor.Request {
	s.t.Helper()
	news, err := s.hook().After(ctx, outcomeOf(call))
	s.check(err)
	return news
}

func (s *session) turn() []governor.Request {
	s.t.Helper()
	news, err := s.hook().Turn(ctx, s.root)
	s.check(err)
	return news
}

// sh runs a shell script in the root as one call, and returns the records that it left.
func (s *session) sh(script string) []governor.Request {
	s.t.Helper()
	call := s.begin()
	s.shell(script)
	return s.end(call)
}

// shell runs a shell script in the root, with no hook to see it.
func (w *world) shell(script string) string {
	w.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = w.root
	cmd.Env = []string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + w.outside, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com", "GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return strings.TrimSpace(string(out))
}

// only checks that there is one record, with these effects, and returns it.
func (w *world) only(records []governor.Request, effects ...string) governor.Request {
	w.t.Helper()
	if len(records) != 1 {
		w.t.Fatalf("there are %d records, want one: %+v", len(records), records)
	}
	req := records[0]
	var got []string
	for _, e := range req.Ops {
		got = append(got, strings.TrimSpace(strings.ReplaceAll(e.Verb()+" "+e.Path+" "+e.To, w.root+"/", "")))
	}
	if !slices.Equal(got, effects) || !req.Observed || req.Status != governor.StatusExecuted || req.UndoToken == "" {
		w.t.Fatalf("the record has %q, want %q: %+v", got, effects, req)
	}
	return req
}

func (w *world) rewindWith(opts governor.RewindOptions) (undos []governor.Undo, err error) {
	for undo, err := range w.reviewer.Rewind(ctx, opts) {
		if err != nil {
			return undos, err
		}
		undos = append(undos, undo)
	}
	return undos, nil
}

// undoRun undoes the session's run, and returns the token that redoes it and all its warnings.
func (s *session) undoRun() (redo governor.Token, warnings []governor.Warning) {
	s.t.Helper()
	undos, err := s.rewindWith(governor.RewindOptions{Run: s.run})
	s.check(err)
	for _, undo := range undos {
		warnings = append(warnings, undo.Warnings...)
	}
	return undos[0].UndoToken, warnings
}

// state is a snapshot in which a directory has only its mode: its mtime follows its entries.
func (w *world) state() tree {
	w.t.Helper()
	state := w.snapshot()
	for rel := range maps.Keys(state) {
		if info, err := os.Lstat(w.path(rel)); err == nil && info.IsDir() {
			state[rel] = info.Mode().String()
		} else if err == nil && info.Mode()&fs.ModeSocket != 0 {
			delete(state, rel)
		}
	}
	return state
}

func (w *world) isIn(state tree) {
	w.t.Helper()
	filetest.Equal(w.t, "the root", w.state(), state)
}

// says checks that one of the warnings has that code, and each of the words.
func (w *world) says(warnings []governor.Warning, code string, words ...string) {
	w.t.Helper()
	matches := func(warning governor.Warning) bool {
		return warning.Code == code && !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(warning.Message, word) })
	}
	if !slices.ContainsFunc(warnings, matches) {
		w.t.Fatalf("no %s warning mentions %q: %v", code, words, warnings)
	}
}
