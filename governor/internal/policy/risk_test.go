package policy

import (
	"testing"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/failure"
)

func current(t *testing.T, settings Settings) *Policy {
	t.Helper()
	pol, err := settings.Current()
	filetest.Check(t, err)
	t.Cleanup(pol.Close)
	return pol
}

// outcome sums up an assessment in one word.
func outcome(risk Risk, err error) string {
	switch {
	case err != nil:
		return string(failure.From(err).Code)
	case len(risk.Asks) > 0:
		return "asks"
	case risk.IsZero():
		return "passes"
	case len(risk.Ops) > 0:
		return "gate"
	}
	return "allowed"
}

func TestNamesFromASearch(t *testing.T) {
	root := filetest.NewPlace(t, filetest.Tree{"src/a.go": "", "db/1.sql": "", "legal/x": "", "node_modules/m": "", ".git/HEAD": ""}).Root
	overwrites := []model.OpKind{model.OpOverwrite}
	pol := current(t, Settings{Roots: []string{root}, Scratch: []string{"node_modules"}, Rules: []model.Rule{
		{Decision: model.Allow, Agents: []string{"trusted"}},
		{Decision: model.Allow, Agents: []string{"small"}, MaxSize: 1 << 20},
		{Decision: model.Ask, Ops: overwrites, Paths: []string{"*.sql"}},
		{Decision: model.Deny, Paths: []string{"legal"}},
	}})
	assess := func(agent string, kind model.OpKind, dir string) string {
		return outcome(pol.Assess(model.Call{Dir: root, Searched: []model.Op{{Kind: kind, Path: root + dir}}}, agent))
	}
	if got := assess("trusted", model.OpOverwrite, "/src"); got != "invalid" {
		t.Errorf("without a checkpoint: %s", got)
	}
	pol.Origins = knownOrigins{}
	for _, c := range []struct {
		agent     string
		kind      model.OpKind
		dir, want string
	}{
		{"trusted", model.OpOverwrite, "/src", "allowed"},
		{"trusted", model.OpDelete, "/src", "asks"},
		{"other", model.OpOverwrite, "/src", "asks"},
		{"small", model.OpOverwrite, "/src", "asks"},
		{"trusted", model.OpOverwrite, "/db", "asks"},
		{"trusted", model.OpOverwrite, "", "asks"},
		{"trusted", model.OpDelete, "/legal", "denied"},
		{"trusted", model.OpOverwrite, "/.git", "protected"},
		{"other", model.OpDelete, "/node_modules", "passes"},
	} {
		if got := assess(c.agent, c.kind, c.dir); got != c.want {
			t.Errorf("%+v: %s", c, got)
		}
	}
}

func TestANewEnvFileAndGitsLocks(t *testing.T) {
	root := filetest.NewPlace(t, filetest.Tree{".env": "", ".env.link": "-> .ssh/new", ".git/index.lock": "", ".git/index": "", ".git/d.lock/x": ""}).Root
	pol := current(t, Settings{Roots: []string{root}, Protect: []string{".env.prod"}})
	for name, want := range map[string]string{
		".env.local": "passes", "api/.env": "passes",
		".env": "protected", ".env.prod": "protected", ".env.link": "protected", ".git/.env": "protected", ".env.d/key": "protected",
	} {
		if got := outcome(pol.Assess(model.Call{Writes: []string{root + "/" + name}}, "")); got != want {
			t.Errorf("writing %s: %s, want %s", name, got, want)
		}
	}
	for name, want := range map[string]string{".git/index.lock": "asks", ".git/index": "gate", ".git/d.lock": "gate", "yarn.lock": "gate"} {
		if got := outcome(pol.Assess(model.Call{AtRisk: []model.Op{deleteTree(root + "/" + name)}}, "")); got != want {
			t.Errorf("deleting %s: %s, want %s", name, got, want)
		}
	}
}

func TestARuleForMovesDoesNotAllowOneIntoScratch(t *testing.T) {
	root := filetest.NewPlace(t, filetest.Tree{"a": "", "node_modules/m": ""}).Root
	pol := current(t, Settings{Roots: []string{root}, Scratch: []string{"node_modules"}, Rules: []model.Rule{
		{Decision: model.Allow, Ops: []model.OpKind{model.OpMove}},
	}})
	for move, want := range map[[2]string]model.Decision{
		{"a", "b"}: model.Allow, {"node_modules/m", "node_modules/n"}: model.Allow, {"a", "node_modules/a"}: "",
	} {
		act := Act{Kind: model.OpMove}
		for _, name := range move {
			path, err := pol.Gate.Resolve(root+"/"+name, confine.ResolveOptions{})
			filetest.Check(t, err)
			act.Ends = append(act.Ends, path)
		}
		if got := pol.RuleAct(act).Decision; got != want {
			t.Errorf("%q: %q, want %q", move, got, want)
		}
	}
}
