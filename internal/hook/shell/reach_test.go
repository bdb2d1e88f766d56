package shell_test

import (
	"testing"

	"github.com/filegov/filegov/internal/hook/shell"
	"github.com/filegov/filegov/internal/hook/shell/shelltest"
)

func TestReach(t *testing.T) {
	for _, command := range []string{
		"ls -la ~/src", "cd sub && cat a.txt | grep -n x | head -20", "git status --short && git --no-pager diff --stat HEAD~1", "git branch -a",
		"sed -n '10,40p;$p' a.txt", "sed -n '/^func main/,/^}/p' a.go", "rg -n 'a|b' src 2>/dev/null", "LC_ALL=C sort -u a.txt 2>&1",
		`for f in *.go; do wc -l "$f"; done`, `find . -name '*.go' -exec grep -l x {} \;`, "git ls-files | xargs wc -l",
		`bash -lc 'ls; pwd'`, "awk '{print $1}' a.txt", `echo "$(pwd)"`, "timeout 5 cat a.txt", "[ -f a ] && echo y",
	} {
		if readOnly, background := shell.Reach(command); !readOnly || background {
			t.Errorf("%q: read-only %v, background %v", command, readOnly, background)
		}
	}
	for _, command := range []string{
		"make", "./ls", "$X", "ls > n", "ls >> $F", "ls >& n", "cat <> n", "rm -f absent", "echo $(make)", "cat <(make)", "cat <<E\n$(make)\nE",
		"PATH=. ls", "GIT_EXTERNAL_DIFF=x git diff", "for PATH in .; do ls; done", "ls() { :; }; ls", "sort -uo a a", "sort $O a", "sort {-o,a} a",
		"uniq a b", "uniq *.txt", "sed -i 1p a", "sed -n '1w b' a", "sed -n 1p a -i", "awk '{print > \"b\"}' a", "awk -f x.awk a", "rg --pre=x y", "tree -o n",
		"git diff --output=n", "git -c core.pager=x log", "git branch x", "git stash", "git st", "find . -delete", "find . -fprint n",
		`find . -exec ls {} \; -exec touch {} +`, "ls | xargs sort", "ls | xargs -I F F", "bash x.sh", "bash -c make", "timeout 5 make", "env make", "if then",
	} {
		if readOnly, _ := shell.Reach(command); readOnly {
			t.Errorf("%q is taken for read-only", command)
		}
	}
	for _, command := range []string{"npm run dev &", "(make &) ; ls", "nohup make", "bash -c 'make &'"} {
		if _, background := shell.Reach(command); !background {
			t.Errorf("%q is not seen to go to the background", command)
		}
	}
}

func TestNothingWithAnEffectIsReadOnly(t *testing.T) {
	f := shelltest.New(t)
	for _, c := range shelltest.Cases(t, table) {
		if readOnly, _ := shell.Reach(c.Command); readOnly {
			if analysis, _ := shell.Analyze(t.Context(), c.Command, envOf(f)); len(analysis.Effects) > 0 {
				t.Errorf("%q is taken for read-only, but has the effects %+v", c.Command, analysis.Effects)
			}
		}
	}
}
