package hook

import (
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/hook/shell"
)

// randomCommand names only relative paths without "..", and the fixture's links
// only lead down, so nothing that it returns can reach out of its directory.
func randomCommand(r *rand.Rand) string {
	pick := func(items ...string) string { return items[r.IntN(len(items))] }
	path := func() string {
		return pick("a", "b", "a", "./b", "'c d'", "./-f", "d", "d/", "d/a", "d/e", "d/e/f", "g", "g/", "empty", "empty/", "link", "dirlink", "dirlink/", "dirlink/f",
			"dangling", "new", "new", "new/a", "d/new", "*.tmp", "d/*", "{a,b}", "[ab]")
	}
	var line strings.Builder
	for i := range 1 + r.IntN(3) {
		if i > 0 {
			line.WriteString(pick(" && ", " && ", "; "))
		}
		for _, word := range strings.Fields(pick(
			"rm P", "rm -f P P", "rm -r P", "rm -rf -- P P", "rm -d P", "rmdir P", "rmdir -p P", "unlink P", "find P -name '*.tmp' -delete",
			"mv P P", "mv P P", "mv P P", "mv -f P P", "mv -n P P", "mv -T P P", "mv -t P P", "mv P P P",
		)) {
			if word == "P" {
				word = path()
			}
			line.WriteString(word + " ")
		}
	}
	return line.String()
}

func TestApprovalDoesWhatCoreutilsWould(t *testing.T) {
	needsGNU(t)
	fixture := tree{
		"a": "a", "b": "b", "c d": "c", "-f": "dash", "x.tmp": "x", "d/a": "da", "d/y.tmp": "y", "d/e/f": "f", "g/a": "ga", "empty/": "",
		"link": "-> a", "dirlink": "-> d/e", "dangling": "-> nowhere",
	}
	p := newProject(t, fixture, "")
	t.Setenv("SHELL", "/bin/bash")
	r := rand.New(rand.NewPCG(1, 2))
	const wanted = 60
	for parked, tried := 0, 0; parked < wanted; tried++ {
		if tried > 100*wanted {
			t.Fatalf("only %d of %d commands park", parked, tried)
		}
		command := randomCommand(r)
		j, err := Local("", governor.LoadOptions).Explain(t.Context(), "claude", p.Root, command)
		filetest.Check(t, err)
		if j.Verdict != governor.VerdictPark {
			continue
		}
		parked++
		twin := filetest.TempDir(t, p.Dir)
		filetest.Write(t, twin, fixture)
		runIn(t, twin, command)
		p.approve(p.blocked(p.shell(command)))
		filetest.Equal(t, "the root after "+command, filetest.Read(t, p.Root), filetest.Read(t, twin))
		p.undo()
		p.holds(fixture)
	}
}

// Whatever a granted command then does, every file that it found comes back.
func TestUndoRestoresWhatAGrantedCommandDestroyed(t *testing.T) {
	needsGNU(t)
	fixture := tree{"a": "a", "b": "b", "d/a": "da", "d/e/f": "f", "link": "-> a", "dirlink": "-> d/e"}
	for _, command := range []string{
		"sed -i s/a/x/ a", "sed -i s/a/x/ link", "echo x > link", "ln -sf b link", "cp b dirlink/f", "truncate -s0 a b", "rm -r d && mkdir d && echo x > d/a",
		"mv a t && mv b a && mv t b && ls", "mv d n && rm n/a && ls", "mv a b; echo x > b", "mkdir n && mv a n/ && mv n m && rm -r m", "cp -r d/. . ",
		"mv a t && mkdir a && mv t a/", "sort b > t && mv t a", "find d -type f -exec sed -i s/./x/ {} +",
	} {
		t.Run(command, func(t *testing.T) {
			p := newProject(t, fixture, "")
			p.approve(p.blocked(p.shell(command), "retry: yes"))
			p.passes(p.shell(command))
			runIn(t, p.Root, command)
			p.undo()
			now := filetest.Read(t, p.Root)
			for name, content := range fixture {
				if now[name] != content {
					t.Errorf("%s holds %q, want %q", name, now[name], content)
				}
			}
		})
	}
}

// A trial runs a command for real in a fresh directory, and compares that with its analysis.
type trial struct {
	destroyed  int // files that the command deleted or changed
	refused    bool
	unforeseen []string // those that the analysis did not put at risk
}

// tryIn runs command with the named shell. Like runIn, it takes only commands that stay in their directory.
func tryIn(t *testing.T, program string, env shell.Env, command string) trial {
	t.Helper()
	fixture := tree{"a": "a", "b": "b", "a b": "ab", "x.tmp": "x", "list": "none\n", "src/a": "new a", "src/c": "c", "dst/a": "old", "dst/z": "z"}
	env.Dir = filetest.TempDir(t, "")
	filetest.Write(t, env.Dir, fixture)
	if strings.Contains(command, "t.tar") {
		runIn(t, env.Dir, "tar -cf t.tar -C src a c")
	}
	analysis, err := shell.Analyze(t.Context(), command, env)
	foreseen := analysis.AtRisk()
	for _, e := range analysis.Effects {
		foreseen = append(foreseen, e.Moved...)
	}
	cmd := exec.CommandContext(t.Context(), program, "-c", command)
	cmd.Dir = env.Dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + env.Dir, "LC_ALL=C"}
	_ = cmd.Run() // one that fails may have destroyed something first

	result := trial{refused: err != nil}
	now := filetest.Read(t, env.Dir)
	for name, content := range fixture {
		if now[name] == content {
			continue
		}
		result.destroyed++
		if err == nil && !slices.ContainsFunc(foreseen, func(path string) bool { return paths.Within(path, env.Dir+"/"+name) }) {
			result.unforeseen = append(result.unforeseen, name)
		}
	}
	return result
}

// Each option is real, and missing from the program's entry. It is tried after every word.
func TestAnUnknownOptionHidesNoLoss(t *testing.T) {
	t.Parallel()
	needsGNU(t)
	for command, options := range map[string][]string{
		"cp a b":                      {"--no-preserve mode", "--sparse never", "--preserve"},
		"cp -r src/. dst":             {"--no-preserve mode", "--one-file-system"},
		"mv a b":                      {"--strip-trailing-slashes"},
		"install a b":                 {"--strip-program true", "--preserve-timestamps"},
		"tar -xf t.tar -C dst":        {"--exclude-from list", "--record-size 512", "--overwrite"},
		"rsync -a --delete src/ dst/": {"--modify-window 1", "--compress-level 1", "--backup", "--checksum"},
		"echo a | xargs rm":           {"--process-slot-var N", "--no-run-if-empty"},
		"sed -i s/a/x/ a":             {"--posix"},
	} {
		t.Run(command, func(t *testing.T) {
			words := strings.Fields(command)
			if _, err := exec.LookPath(words[0]); err != nil {
				t.Skip(err)
			}
			for _, option := range options {
				caught := false
				for i := range words {
					line := strings.Join(slices.Insert(slices.Clone(words), i+1, option), " ")
					result := tryIn(t, "bash", shell.Env{}, line)
					if result.unforeseen != nil {
						t.Errorf("%q destroyed %q unforeseen", line, result.unforeseen)
					}
					caught = caught || result.destroyed > 0 && !result.refused
				}
				if !caught {
					t.Errorf("with %s it never destroyed anything, or was always refused", option)
				}
			}
		})
	}
}

func TestZshHidesNoLoss(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("zsh"); err != nil {
		t.Skip(err)
	}
	// Read as bash, each of these would destroy something unforeseen.
	for _, command := range []string{
		"l=(a b); rm ${l[1]}", "l=(a b); rm $l", "l=(a b); rm $l[2]", "f=ba; rm $f[1]", "f=src/a; rm -r $f:h", `f=src/a; rm "$f:t"`,
		"f=a.c; rm $f:r", "p='*.tmp'; rm $~p", "p='a b'; rm $=p", "p='a b'; rm $p", "l=(a c); rm src/$^l", "=rm a", "echo x >! a",
		"echo | cd src; rm a", "f() { rm $1:t; }; f src/b", "set -- 'a b'; rm $1",
	} {
		if result := tryIn(t, "zsh", shell.Env{Zsh: true}, command); result.unforeseen != nil {
			t.Errorf("%q destroyed %q unforeseen", command, result.unforeseen)
		}
		if result := tryIn(t, "zsh", shell.Env{}, command); result.unforeseen == nil {
			t.Errorf("%q does not tell zsh from bash: %+v", command, result)
		}
	}
	r := rand.New(rand.NewPCG(3, 4))
	for range 40 {
		command := strings.NewReplacer("d/", "dst/", "g ", "src ", "g/", "src/").Replace(randomCommand(r))
		if result := tryIn(t, "zsh", shell.Env{Zsh: true}, command); result.unforeseen != nil || result.refused {
			t.Errorf("%q: %+v", command, result)
		}
	}
}
