package shell_test

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hook/shell"
	"github.com/filegov/filegov/internal/hook/shell/shelltest"
)

// atRiskIn returns what a command puts at risk, joined by spaces, or "refused".
func atRiskIn(t *testing.T, f shelltest.Fixture, env shell.Env, command string) string {
	analysis, err := shell.Analyze(t.Context(), command, env)
	if err != nil {
		return "refused"
	}
	return strings.Join(relative(f, analysis.AtRisk()), " ")
}

func TestOnAMacBothSpellingsAreJudged(t *testing.T) {
	f := shelltest.New(t)
	f.Write(t, "docs/a.txt", "")
	f.Write(t, "build/sub/y.tmp", "")
	mac := envOf(f)
	mac.BSD = true
	for command, want := range map[string][2]string{
		"cp -R sub/ docs":        {"", "docs/a.txt"},
		"cp -R sub/ build":       {"build/sub/y.tmp", "build/sub/y.tmp"},
		"cp -R sub docs":         {"", ""},
		"cp -n -f a.txt b.txt":   {"", "b.txt"},
		"cp -f -n a.txt b.txt":   {"", ""},
		"cp -S a.txt b.txt":      {"", "b.txt"},
		"install -S a.txt b.txt": {"", "b.txt"},
	} {
		if got := [2]string{atRiskIn(t, f, envOf(f), command), atRiskIn(t, f, mac, command)}; got != want {
			t.Errorf("%q: at risk on Linux and on a Mac are %q, want %q", command, got, want)
		}
	}
}

func TestWordsThatZshReadsOtherwiseAreUnknown(t *testing.T) {
	f := shelltest.New(t)
	zsh := envOf(f)
	zsh.Zsh = true
	for command, want := range map[string]string{
		"l=(a.txt b.txt); rm ${l[1]}":   "refused",
		"l=(a.txt b.txt); rm $l":        "refused",
		"f=sub/a.txt; rm -r $f:h":       "refused",
		`f=sub/a.txt; rm -r "${f:h}"`:   "refused",
		`f=sub/a.txt; d=$f:h; rm -r $d`: "refused",
		"f=ab; rm $f[1].txt":            "refused",
		"p='*.tmp'; rm $~p":             "refused",
		"p='a.txt b.txt'; rm $=p":       "refused",
		"p='my file.txt'; rm $p":        "refused",
		"echo x >! a.txt":               "refused",
		"echo | cd sub; rm a.txt":       "refused",
		"=rm a.txt":                     "a.txt",
		`l=(a.txt b.txt); rm "${l[@]}"`: "a.txt b.txt",
		`p='my file.txt'; rm "$p"`:      "my file.txt",
		`f=a.txt; rm $f`:                "a.txt",
		`bash -c 'l=(a.txt); rm $l'`:    "a.txt",
		`[ a = b ] || echo "$PWD:h"`:    "",
	} {
		if got := atRiskIn(t, f, zsh, command); got != want {
			t.Errorf("%q: at risk is %q, want %q", command, got, want)
		}
	}
}

func TestSearches(t *testing.T) {
	f := shelltest.New(t)
	for command, want := range map[string]string{
		"grep -rl x sub docs | xargs sed -i s/a/b/":                          "overwrite docs; overwrite sub",
		"grep -rlZ --include '*.txt' x . | xargs -0 perl -pi -e s/a/b/":      "overwrite .",
		"cd sub && sed -i.bak s/a/b/ $(git grep -l x)":                       "overwrite sub",
		"cd sub && git ls-files .. | xargs sed -i s/a/b/":                    "overwrite .",
		`rg -l x sub | while read -r f; do sort "$f" > "$f.new"; done`:       "overwrite sub",
		"find sub -name '*.txt' | grep -v deep | sort | xargs sed -i s/a/b/": "overwrite sub",
		"find sub -type f | xargs grep -l x | xargs sed -i s/a/b/":           "overwrite sub",
		"find sub -type f -exec grep -l x {} + | xargs sed -i s/a/b/":        "overwrite sub",
		"ls | grep tmp | xargs rm":                                           "delete .",
		"ls -t sub/*.tmp | tail -n +2 | xargs rm":                            "delete sub",
		`for f in $(git ls-files '*.txt'); do mv "$f" "${f%.txt}.md"; done`:  "delete .; overwrite .",
		`for f in $(grep -rl x sub); do git mv "$f" "$f.old"; done`:          "delete sub; overwrite sub",
		"git ls-files | xargs gzip":                                          "delete .",
		"grep -rl x ~ | xargs rm":                                            "delete ../home",
		"mv docs sub/ && grep -rl x sub | xargs rm":                          "delete sub; delete docs",
		"grep -rl x . | xargs wc -l":                                         "",
		"grep -Rl x . | xargs rm":                                            "refused",
		"grep -r x . | xargs rm":                                             "refused",
		`grep -rl x "$D" | xargs rm`:                                         "refused",
		"find -L . | grep x | xargs rm":                                      "refused",
		"find . -printf '%l\\n' | grep x | xargs rm":                         "refused",
		"git ls-files | sed s,^,/, | xargs rm":                               "refused",
		"git ls-files | grep -o x | xargs rm":                                "refused",
		"git ls-files | xargs cat | xargs rm":                                "refused",
		"{ git ls-files; cat list; } | sort | xargs rm":                      "refused",
		"echo .git | sort | xargs rm -r":                                     "refused",
		`for f in $(ls); do rm -r "$f/../.."; done`:                          "refused",
		`for f in $(ls); do rm "$OUT/$f"; done`:                              "refused",
		`for f in $(ls); do cd "$f" && rm a.txt; done`:                       "refused",
		`for f in $(ls); do find "$f" -exec mv {} ~/notes.txt \; ; done`:     "refused",
	} {
		analysis, err := shell.Analyze(t.Context(), command, envOf(f))
		var got []string
		for _, search := range analysis.Searches {
			dir, _ := filepath.Rel(f.Root, search.Dir)
			got = append(got, string(search.Kind)+" "+dir)
		}
		if err != nil {
			got = []string{"refused"}
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%q: got %q (%v), want %q", command, got, err, want)
		}
	}
	for _, command := range []string{`for f in $(ls); do mv b.txt "$f"; done`, `for f in $(ls); do mv "$f" b.txt; done`} {
		if got := relative(f, analyze(t, f, command).AtRisk()); !slices.Equal(got, []string{"b.txt"}) {
			t.Errorf("%q: at risk are %q", command, got)
		}
	}
}

func TestAFileThatCannotBeExaminedIsNotTakenForAbsent(t *testing.T) {
	dir := t.TempDir()
	root, err := os.OpenRoot(dir)
	filetest.Check(t, err)
	defer root.Close()
	half := strings.Repeat(strings.Repeat("d", 200)+"/", 12)
	filetest.Check(t, root.MkdirAll(half+half, 0o700))
	filetest.Check(t, root.WriteFile(half+half+"f", nil, 0o600))
	for _, step := range []string{"rm " + half + "f", "echo > " + half + "f", "find " + half + " -delete", "rm " + dir + "/" + half + half + "f"} {
		if _, err := shell.Analyze(t.Context(), "cd "+half+" && "+step, shell.Env{Dir: dir}); !errors.Is(err, syscall.ENAMETOOLONG) {
			t.Errorf("%.10s: got %.200v", step, err)
		}
	}
}

func TestARefusalNamesItsCommand(t *testing.T) {
	_, err := shell.Analyze(t.Context(), `ls && TOKEN=ghp_`+strings.Repeat("aB3", 12)+` sed -i s/a/b/ "$F"; ls`, shell.Env{Dir: t.TempDir()})
	if err == nil || !strings.HasSuffix(err.Error(), "sed -i s/a/b/ \"$F\"`") || strings.Contains(err.Error(), "aB3aB3") {
		t.Errorf("got %v", err)
	}
}
