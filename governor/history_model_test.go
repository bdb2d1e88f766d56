package governor_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// A story is a random history of one run. After each step the whole tree is
// compared with a prediction: the model's for a request, and for an undo, the
// tree before it with the result's own claims applied.
type story struct {
	*world
	t *rapid.T
	m *model

	start    tree
	seen     map[string]bool // every content that a file has had
	owed     map[string]bool // those that must still be in the root or the trash
	requests []governor.Token
	undos    []governor.Token
	// oneGo holds the tokens whose undo is sure to happen in one go, so that its claims can be replayed.
	oneGo map[governor.Token]bool
	// disturbed says that an outside edit or a purge may keep the run from its start.
	disturbed bool
	calls     *session // set if a checkpoint watches the root
}

func newStory(t *rapid.T, watched bool) *story {
	w, m := newModel(t)
	s := &story{world: w, t: t, m: m, seen: map[string]bool{}, owed: map[string]bool{}, oneGo: map[governor.Token]bool{}}
	if watched {
		w.restart(func(o *governor.Options) { o.Checkpoint = o.Roots })
		w.checkpoint()
		s.calls = w.session(acme.Run)
	}
	s.start = s.read()
	t.Logf("START %q", s.start)
	return s
}

func (s *story) read() tree {
	files := filetest.Read(s.t, s.root)
	for path, content := range files {
		if !strings.HasSuffix(path, "/") {
			s.seen[content] = true
			s.owed[content] = true
		}
	}
	return files
}

// adopt makes the model's directory like the root, once that has been checked.
func (s *story) adopt() {
	s.check(os.RemoveAll(s.m.dir))
	filetest.Write(s.t, s.m.dir, s.read())
}

func (s *story) request() {
	ops, _ := s.m.plan(s.world)
	token := s.do(ops()...)
	s.t.Logf("REQUEST %d is %s", len(s.requests), token)
	filetest.Equal(s.t, "the root", s.read(), filetest.Read(s.t, s.m.dir))
	s.requests = append(s.requests, token)
	s.oneGo[token] = true
}

// script changes the root with plain system calls, as a command that a hook lets through would.
func (s *story) script() {
	ops, _ := s.m.plan(s.world)
	call := s.calls.begin()
	direct := &model{t: s.t, dir: s.root, numbers: map[string]int{}}
	for i, op := range ops() {
		_, err := direct.apply(op, fmt.Sprintf("written by call %d, step %d", s.calls.calls, i))
		s.check(err)
	}
	for _, req := range s.calls.end(call) {
		s.t.Logf("SCRIPT %d is %s: %s", len(s.requests), req.UndoToken, describeAll(req.Ops))
		s.requests = append(s.requests, req.UndoToken)
	}
	s.adopt()
}

func (s *story) editOutside() {
	path := s.m.likelyPath()
	actual, err := s.m.actual(path)
	if err != nil {
		return
	}
	path = s.root + strings.TrimPrefix(actual, s.m.dir)
	s.disturbed = true
	s.check(os.RemoveAll(path))
	if rapid.Bool().Draw(s.t, "written") {
		filetest.Write(s.t, "/", tree{path: strings.Repeat("by hand ", 10+len(s.seen))})
	}
	s.t.Logf("OUTSIDE %q", path)
	clear(s.owed) // what a person removes is not ours to keep
	s.adopt()
}

func (s *story) purge() {
	token := rapid.SampledFrom(s.requests).Draw(s.t, "purged")
	before := s.snapshot()
	others := s.keptByOthers(token)
	_, err := s.reviewer.Purge(ctx, governor.PurgeOptions{Tokens: []governor.Token{token}})
	s.t.Logf("PURGE %s: %v", token, err)
	if !errors.Is(err, governor.ErrNotFound) {
		s.check(err)
	}
	s.disturbed = true
	clear(s.owed)
	s.isAsIt(before)
	if now := s.keptByOthers(token); !reflect.DeepEqual(now, others) {
		s.t.Fatalf("the other requests kept %v, and now keep %v", others, now)
	}
}

func (s *story) keptByOthers(token governor.Token) map[governor.Token][]governor.TrashedItem {
	kept := map[governor.Token][]governor.TrashedItem{}
	for _, t := range s.trash() {
		if t.UndoToken != token {
			kept[t.UndoToken] = t.Items
		}
	}
	return kept
}

// undoSomething undoes or redoes by a token, or rewinds, with any options.
func (s *story) undoSomething() {
	opts := governor.RewindOptions{Force: rapid.Bool().Draw(s.t, "force")}
	if rapid.IntRange(0, 3).Draw(s.t, "limited") == 0 {
		names := slices.Concat(pathsOf(s.start), pathsOf(s.read()))
		opts.Only = []string{s.path(rapid.SampledFrom(append(names, "a")).Draw(s.t, "only"))}
	}
	var token governor.Token
	switch how := rapid.IntRange(0, 7).Draw(s.t, "how"); {
	case how == 0:
		opts.Run = acme.Run
	case how == 1:
	case how < 4 && len(s.undos) > 0:
		token = rapid.SampledFrom(s.undos).Draw(s.t, "redone")
	default:
		token = rapid.SampledFrom(s.requests).Draw(s.t, "undone")
	}
	_, _ = s.undoChecked(token, opts) // it checks a refusal too
}

func (s *story) attempt(token governor.Token, opts governor.RewindOptions) ([]governor.Undo, error) {
	if token == "" {
		return s.rewindAll(opts)
	}
	undo, err := s.reviewer.Undo(ctx, token, governor.UndoOptions{Force: opts.Force, Only: opts.Only, DryRun: opts.DryRun})
	return []governor.Undo{undo}, err
}

// undoChecked tries an undo dry and then for real, and returns its token if it changed anything.
func (s *story) undoChecked(token governor.Token, opts governor.RewindOptions) (governor.Token, error) {
	before, exactly := s.read(), s.snapshot()
	opts.DryRun = true
	foretold, foretoldErr := s.attempt(token, opts)
	s.isAsIt(exactly)
	opts.DryRun = false
	results, err := s.attempt(token, opts)
	s.t.Logf("UNDO %q run=%q only=%q force=%t: %q", token, opts.Run, opts.Only, opts.Force, fmt.Sprint(err))
	for _, undo := range results {
		s.t.Logf("  %s is %s by %s: %s", undo.Undone, undo.Status, undo.UndoToken, describeAll(undo.Ops))
	}
	if fmt.Sprint(err) != fmt.Sprint(foretoldErr) {
		s.t.Fatalf("the dry run said %v, and the undo %v", foretoldErr, err)
	}
	if err != nil {
		if !slices.ContainsFunc([]error{governor.ErrConflict, governor.ErrNotFound, governor.ErrMissing, governor.ErrExpired}, func(kind error) bool { return errors.Is(err, kind) }) {
			s.t.Fatalf("undo failed: %v", err)
		}
	}
	if err != nil || results[0].Repeated {
		s.isAsIt(exactly)
		return "", err
	}
	var claims []governor.Effect
	for i, undo := range results {
		if !reflect.DeepEqual(undo.Ops, foretold[i].Ops) || undo.UndoToken != results[0].UndoToken || len(undo.Conflicts) > 0 && !opts.Force {
			s.t.Fatalf("the dry run said %+v, and the undo %+v", foretold[i], undo)
		}
		claims = append(claims, undo.Ops...)
	}
	redo := results[0].UndoToken
	after := filetest.Read(s.t, s.root)
	if s.oneGo[token] {
		filetest.Equal(s.t, "the files after the undo's claims", filesOf(after), s.applyClaims(before, claims, after))
		s.oneGo[redo] = true
	}
	// A request that has been undone or redone may take several rounds from now on.
	for _, undo := range results {
		for _, id := range append(undo.Requests, undo.ID) {
			delete(s.oneGo, s.status(id).UndoToken)
		}
	}
	if len(s.undos) > 0 {
		delete(s.oneGo, s.undos[len(s.undos)-1])
	}
	s.undos = append(s.undos, redo)
	s.checkNothingIsLost()
	s.adopt()
	return redo, nil
}

func describeAll(ops []governor.Effect) (text string) {
	for _, e := range ops {
		text += fmt.Sprintf("%s %q %q; ", e.Op, e.Path, e.To)
	}
	return text
}

func filesOf(all tree) tree {
	files := maps.Clone(all)
	maps.DeleteFunc(files, func(path, _ string) bool { return strings.HasSuffix(path, "/") })
	return files
}

// applyClaims returns the files that the claims, made all at once, turn before into. What is
// restored is taken from after, if it has the claimed size and has been seen before.
func (s *story) applyClaims(before tree, claims []governor.Effect, after tree) tree {
	rel := func(path string) string { return strings.TrimPrefix(path, s.root+"/") }
	leaves := map[string]string{} // to where, or "" for the trash
	arrives := map[string]governor.Effect{}
	for _, e := range claims {
		switch e.Op {
		case governor.OpMove:
			leaves[rel(e.Path)] = rel(e.To)
			arrives[rel(e.To)] = e
		case governor.OpRestore:
			arrives[rel(e.Path)] = e
		default:
			leaves[rel(e.Path)] = ""
		}
	}
	for path, e := range arrives {
		if _, moves := leaves[path]; e.Replaces && !moves {
			leaves[path] = ""
		}
	}
	want := tree{}
	for path, content := range filesOf(before) {
		dir := innermost(leaves, path)
		if dir == "" {
			want[path] = content
		} else if leaves[dir] != "" {
			want[leaves[dir]+path[len(dir):]] = content
		}
	}
	restored := map[string]int{}
	for path, content := range filesOf(after) {
		dir := innermost(arrives, path)
		if _, stayed := want[path]; !stayed && arrives[dir].Op == governor.OpRestore && s.seen[content] {
			want[path] = content
			restored[dir]++
		}
	}
	for path, e := range arrives {
		if e.Op == governor.OpRestore && restored[path] != e.Files {
			s.t.Fatalf("%q came back with %d files, not the %d that were claimed", path, restored[path], e.Files)
		}
	}
	return want
}

// innermost returns the longest key that is path or lies above it, or "".
func innermost[V any](set map[string]V, path string) string {
	for ; path != "."; path = filepath.Dir(path) {
		if _, ok := set[path]; ok {
			return path
		}
	}
	return ""
}

func (s *story) checkNothingIsLost() {
	if s.calls != nil { // the checkpoint's store has the rest
		return
	}
	kept := slices.Collect(maps.Values(filetest.Read(s.t, s.root)))
	for _, t := range s.trash() {
		if t.Problem != "" {
			s.t.Fatalf("%s: %s", t.UndoToken, t.Problem)
		}
	}
	for _, dir := range []string{s.opts.Home + "/trash", s.path(".filegov-trash")} {
		if _, err := os.Stat(dir); err == nil {
			kept = slices.AppendSeq(kept, maps.Values(filetest.Read(s.t, dir)))
		}
	}
	for content := range s.owed {
		if !slices.Contains(kept, content) {
			s.t.Fatalf("%q is nowhere", content)
		}
	}
}

// undoAndRedo checks that an undo's token leads straight back.
func (s *story) undoAndRedo() {
	before := s.read()
	known := len(s.undos)
	s.undoSomething()
	if len(s.undos) > known {
		_, err := s.undoChecked(s.undos[known], governor.RewindOptions{})
		s.check(err)
		s.holds(before)
	}
}

// rewindAndRedo checks that the whole run goes back to its start, and that the token leads to its end.
func (s *story) rewindAndRedo() {
	final := s.read()
	redo, err := s.undoChecked("", governor.RewindOptions{Run: acme.Run, Force: s.disturbed})
	if !s.disturbed {
		if !errors.Is(err, governor.ErrNotFound) {
			s.check(err)
		}
		s.holds(s.start)
	}
	if redo != "" {
		_, err := s.undoChecked(redo, governor.RewindOptions{})
		s.check(err)
		s.holds(final)
	}
}

func tellStories(t *testing.T, watched bool) {
	inMemory(t)
	// A story takes much longer than the other properties' cases.
	if checks := flag.Lookup("rapid.checks"); !thorough && checks.Value.String() == checks.DefValue {
		filetest.Check(t, checks.Value.Set("30"))
		defer func() { filetest.Check(t, checks.Value.Set(checks.DefValue)) }()
	}
	seeded(t, func(t *rapid.T) {
		s := newStory(t, watched)
		steps := []func(){s.undoSomething, s.undoSomething, s.undoSomething, s.request, s.request, s.undoAndRedo, s.rewindAndRedo}
		if watched {
			steps = append(steps, s.script, s.script, s.script)
		} else if rapid.Bool().Draw(t, "disturbed") {
			steps = append(steps, s.editOutside, s.editOutside, s.purge)
		}
		s.request()
		for range rapid.IntRange(2, 10).Draw(t, "steps") {
			steps[rapid.IntRange(0, len(steps)-1).Draw(t, "step")]()
		}
		s.rewindAndRedo()
		s.isSound()
	})
}

func TestRandomHistoriesDoWhatTheyClaim(t *testing.T) { tellStories(t, false) }

func TestRandomHistoriesWithObservedCallsRewind(t *testing.T) { tellStories(t, true) }
