package hook

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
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
	r := rand.New(rand.NewPCG(1, 2))
	const wanted = 60
	for parked, tried := 0, 0; parked < wanted; tried++ {
		if tried > 100*wanted {
			t.Fatalf("only %d of %d commands park", parked, tried)
		}
		command := randomCommand(r)
		j, err := Local("", governor.LoadOptions).Explain(t.Context(), "claude", p.Root, command)
		if filetest.Check(t, err); j.Verdict != governor.VerdictPark {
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
