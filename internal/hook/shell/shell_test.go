package shell_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/hook/shell"
	"github.com/filegov/filegov/internal/hook/shell/shelltest"
)

const table = "testdata/commands.jsonl"

func envOf(f shelltest.Fixture) shell.Env {
	return shell.Env{Dir: f.Root, Home: f.Home, TempDir: f.TempDir}
}

func analyze(t *testing.T, f shelltest.Fixture, command string) shell.Analysis {
	t.Helper()
	analysis, err := shell.Analyze(t.Context(), command, envOf(f))
	if err != nil {
		t.Fatalf("%s: %v", command, err)
	}
	return analysis
}

func relative(f shelltest.Fixture, paths []string) (names []string) {
	for _, p := range paths {
		names = append(names, strings.TrimPrefix(p, f.Root+"/"))
	}
	return names
}

// verdict stands in for the hook, with a gate that knows only the fixture.
func verdict(f shelltest.Fixture, analysis shell.Analysis) string {
	if len(analysis.Searches) > 0 {
		return "refuse" // the fixture has no checkpoints
	}
	governed := len(analysis.BeyondUndo) > 0
	for _, e := range analysis.Effects {
		for _, p := range append([]string{e.Path, e.To}, e.AtRisk...) {
			if p == "" || strings.HasPrefix(p, f.TempDir+"/") {
				continue
			}
			name, inside := strings.CutPrefix(p, f.Root+"/")
			top, _, _ := strings.Cut(name, "/")
			if top == ".git" || top == ".env" || !inside && e.Kind.Destructive() {
				return "refuse"
			}
			governed = governed || e.Kind.Destructive()
		}
	}
	switch {
	case !governed:
		return "pass"
	case analysis.IsPlan:
		return "park"
	}
	return "grant"
}

func TestTable(t *testing.T) {
	f := shelltest.New(t)
	for _, c := range shelltest.Cases(t, table) {
		analysis, err := shell.Analyze(t.Context(), c.Command, envOf(f))
		got := verdict(f, analysis)
		if err != nil {
			got = "refuse"
			if refusal, ok := errors.AsType[*shell.RefusalError](err); !ok || refusal.Reason == "" || refusal.Hint == "" {
				t.Errorf("%q: the error %#v lacks a reason or a hint", c.Command, err)
			}
		}
		atRisk := relative(f, analysis.AtRisk())
		if !slices.Contains(c.Verdicts, got) || c.AtRisk != nil && !slices.Equal(atRisk, c.AtRisk) {
			t.Errorf("%q: %s %q (error: %v), want %s %q", c.Command, got, atRisk, err, c.Verdicts, c.AtRisk)
		}
	}
}

func TestEffectsFollowEarlierSteps(t *testing.T) {
	f := shelltest.New(t)
	at := func(name string) string { return f.Root + "/" + name }
	got := analyze(t, f, "mv a.txt sub && rm -r dirlink/../../sub; echo >> link; chmod -R +w docs").Effects
	want := []shell.Effect{
		{Kind: shell.Move, Path: at("a.txt"), Named: at("a.txt"), To: at("sub/a.txt"), Replace: true, AtRisk: []string{at("sub/a.txt")}, Moved: []string{at("a.txt")}},
		{Kind: shell.Delete, Path: at("sub"), Named: at("dirlink/../../sub"), Recursive: true, AtRisk: []string{at("a.txt"), at("sub")}},
		{Kind: shell.Append, Path: at("a.txt"), Named: at("link")},
		{Kind: shell.Metadata, Path: at("docs"), Named: at("docs"), Recursive: true},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestCommands(t *testing.T) {
	f := shelltest.New(t)
	for command, want := range map[string]string{
		"git add -A && git commit -m x && git push":    "git add -A; git commit -m x; git push",
		"sudo env A=1 /usr/bin/git -C sub -c a=b push": "git push",
		`bash -c 'timeout 5 npm publish'`:              "npm publish",
		`echo "$(terraform destroy)"`:                  "terraform destroy; echo …",
		"cat list | xargs -n1 docker rm":               "cat list; docker rm …",
		"for i in 1 2; do make; done":                  "make",
		"bash build.sh":                                "bash build.sh",
		"git co other":                                 "git co other; git checkout other",
	} {
		var got []string
		for _, argv := range analyze(t, f, command).Commands {
			got = append(got, strings.Join(argv, " "))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: got %q, want %q", command, got, want)
		}
	}
}

func TestCanonical(t *testing.T) {
	// Commands match within a group and differ between groups.
	groups := [][]string{
		{"rm a.txt", "rm   a.txt # gone", "rm 'a.txt';", `"rm" a".txt"`, "rm \\\n a\\.txt\n"},
		{"rm -f a.txt"}, {"rm a.txt &"}, {"! rm a.txt"}, {"(rm a.txt)"},
		{"rm 'a b'", `rm a\ b`, `rm "a b"`}, {"rm a b"}, {"rm a b ''", `rm a b ""`},
		{"ls; ls", "ls\n\nls"}, {"ls && ls", "ls &&\nls"}, {"ls || ls"}, {"ls | ls"},
		{"ls *"}, {"ls '*'", `ls \*`}, {"ls ~"}, {"ls '~'"}, {"ls {a,b}"}, {"ls {a','b}"},
		{"ls $a", "ls ${a}"}, {`ls "$a"`, `ls "${a}"`}, {"ls '$a'", `ls "\$a"`}, {`ls ""$a`}, {`ls $'\n'`}, {`ls '\n'`},
		{"ls > n", "ls >'n'"}, {"ls >> n"}, {"ls 2> n"},
		{"cat <<E\n\\$a\nE"}, {"cat <<'E'\n\\$a\nE"}, {"cat <<E\n \\$a\nE"},
		{"for a; do ls; done"}, {"for a in; do ls; done"},
		{"[[ a =~ a.b ]]"}, {"[[ a =~ 'a.b' ]]"},
	}
	env := shell.Env{Dir: t.TempDir()}
	groupOf := map[string]int{}
	for i, group := range groups {
		for j, command := range group {
			analysis, err := shell.Analyze(t.Context(), command, env)
			if err != nil {
				t.Fatalf("%q: %v", command, err)
			}
			other, seen := groupOf[analysis.Canonical()]
			if seen && other != i {
				t.Errorf("%q is taken for %q", command, groups[other][0])
			} else if !seen && j > 0 {
				t.Errorf("%q differs from %q", command, group[0])
			}
			groupOf[analysis.Canonical()] = i
		}
	}
}

func TestRefusalCauses(t *testing.T) {
	nest := func(open, inner, end string, n int) string {
		return strings.Repeat(open, n) + inner + strings.Repeat(end, n)
	}
	for name, c := range map[string]struct {
		command string
		want    error
	}{
		"syntax":            {"if then", shell.ErrUnparsable},
		"NUL":               {"ls\x00", shell.ErrUnparsable},
		"computed target":   {"rm $X", shell.ErrUnknown},
		"reviewer":          {"files undo", shell.ErrForbidden},
		"10 MiB":            {strings.Repeat("a", 10<<20), shell.ErrTooLarge},
		"64 levels":         {nest("( ", "ls", " )", 64), nil},
		"64 substitutions":  {nest(`echo "$(`, "ls", `)"`, 64), nil},
		"65 levels":         {nest("( ", "ls", " )", 65), shell.ErrTooLarge},
		"subshells":         {strings.Repeat("( ", 500_000), shell.ErrTooLarge},
		"substitutions":     {strings.Repeat("$(", 500_000), shell.ErrTooLarge},
		"arithmetic":        {"((" + strings.Repeat("!", 1_000_000), shell.ErrTooLarge},
		"conditionals":      {nest("if a; then ", "b", "; fi", 50_000), shell.ErrTooLarge},
		"evals":             {strings.Repeat("eval ", 100) + "ls", shell.ErrTooLarge},
		"wrappers":          {strings.Repeat("env ", 100) + "ls", shell.ErrTooLarge},
		"endless chain":     {strings.Repeat("a&&", 50_000) + "a", shell.ErrTooLarge},
		"long chain":        {strings.Repeat("a&&", 1000) + "a", nil},
		"brackets in text":  {"cat <<'E'\n" + strings.Repeat("$({", 100_000) + "\nE", nil},
		"braces":            {"rm " + strings.Repeat("{a,b}", 40), shell.ErrTooLarge},
		"nested braces":     {"rm " + nest("{a,", "b", "}", 100_000), shell.ErrTooLarge},
		"doubling variable": {"a=x;" + strings.Repeat("a=$a$a;", 64), shell.ErrTooLarge},
		"loops":             {nest("for i in {1..99}; do ", "ls", "; done", 9), shell.ErrTooLarge},
	} {
		if _, err := shell.Analyze(t.Context(), c.command, shell.Env{Dir: t.TempDir()}); !errors.Is(err, c.want) {
			t.Errorf("%s: got %.200v, want %v", name, err, c.want)
		}
	}
}

func TestGlobExplosion(t *testing.T) {
	dir := t.TempDir()
	for _, name := range strings.Split("abcdefghijklmnopqrstuvwxyz0123456789", "") {
		if err := os.Symlink(".", filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
	glob := strings.Repeat("*/", 12) + "*"
	if _, err := shell.Analyze(t.Context(), "rm "+glob, shell.Env{Dir: dir}); !errors.Is(err, shell.ErrTooLarge) {
		t.Errorf("rm: got %v, want too large", err)
	}
	if _, err := shell.Analyze(t.Context(), "ls "+glob, shell.Env{Dir: dir}); err != nil {
		t.Errorf("ls: %v", err)
	}
}

func TestDeadline(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err := shell.Analyze(ctx, "ls", shell.Env{})
	if !errors.Is(err, shell.ErrTooLarge) || !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want too large because of the deadline", err)
	}
}

func BenchmarkPass(b *testing.B) {
	for b.Loop() {
		if _, err := shell.Analyze(b.Context(), "git status && ls -la | head", shell.Env{Dir: "/"}); err != nil {
			b.Fatal(err)
		}
	}
}
