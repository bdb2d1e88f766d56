package policy

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// knownOrigins lists paths by their ends.
type knownOrigins struct{ made, moved []string }

func endsIn(ends []string, path string) bool {
	return slices.ContainsFunc(ends, func(end string) bool { return strings.HasSuffix(path, "/"+end) })
}

func (o knownOrigins) MadeByRun(path string) bool  { return endsIn(o.made, path) }
func (o knownOrigins) HoldsMoved(path string) bool { return endsIn(o.moved, path) }
func (knownOrigins) Covers(string) bool            { return true }

func TestRulesOnWhereAFileCameFrom(t *testing.T) {
	root := filetest.NewPlace(t, filetest.Tree{
		".gitignore": "dist\nout\nkept\n*.o\nnested\n", "dist/a/b.js": "", "out/thesis.md": "", "kept/tracked": "", "kept/built": "",
		"src/x.o": "", "src/x.c": "", "mine.txt": "", "nested/work.txt": "",
	}).Root
	for _, args := range [][]string{{"init"}, {"add", "-f", "kept/tracked"}, {"init", "nested"}} {
		cmd := exec.CommandContext(t.Context(), "git", append([]string{"-C", root}, args...)...)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("git %q: %v\n%s", args, err, out)
		}
	}
	settings := Settings{Roots: []string{root}, Rules: []model.Rule{
		{Name: "made", Decision: model.Allow, MadeByRun: true},
		{Name: "ignored", Decision: model.Allow, Ignored: true},
	}}
	pol, err := settings.Current()
	filetest.Check(t, err)
	defer pol.Close()
	ruleFor := func(name string) string {
		path, err := pol.Gate.Resolve(root+"/"+name, confine.ResolveOptions{})
		filetest.Check(t, err)
		return pol.RuleAct(Act{Kind: model.OpDelete, Ends: []confine.Path{path}}).Rule
	}
	if got := ruleFor("dist"); got != "" {
		t.Errorf("without checkpoints, rule %q matches", got)
	}
	pol.Origins = knownOrigins{made: []string{"mine.txt"}, moved: []string{"out"}}
	for name, want := range map[string]string{
		"mine.txt": "made", "dist": "ignored", "dist/a/b.js": "ignored", "src/x.o": "ignored", "kept/built": "ignored",
		"src": "", "src/x.c": "", "out": "", "kept": "", "kept/tracked": "", "nested/work.txt": "",
	} {
		if got := ruleFor(name); got != want {
			t.Errorf("deleting %s matches rule %q, want %q", name, got, want)
		}
	}
}
