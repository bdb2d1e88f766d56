package hook

import (
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestAGrantPassesOnceWhenEightRace(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a"}, "")
	id := p.blocked(p.shell("sed -i 's/a/b/' a"), "exact_content: sed -i 's/a/b/' a\n", "overwrite "+p.path("a"), "retry: yes")
	if again := p.blocked(p.shell(`sed  -i "s/a/b/" a # again`)); again != id {
		t.Fatalf("a retry before approval got %s, not %s", again, id)
	}
	p.approve(id)
	messages := make([]string, 8)
	var racers sync.WaitGroup
	for i := range messages {
		racers.Go(func() { messages[i] = p.shell("sed -i 's/a/b/' a") })
	}
	racers.Wait()
	slices.Sort(messages)
	p.passes(messages[0])
	for _, message := range messages[1:] {
		p.blocked(message)
	}
	if next := p.blocked(p.shell("sed -i 's/a/b/' a")); next == id {
		t.Error("a spent grant is offered again")
	}
}

func TestAGrantFitsNothingElse(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a", "b": "a", "sub/": ""}, "")
	command := "sed -i s/a/b/ " + p.path("a")
	id := p.blocked(p.shell(command))
	p.approve(id)
	inSub := *p
	otherRun := *p
	inSub.dir = p.path("sub")
	otherRun.session = "s2"
	for name, message := range map[string]string{
		"flag":      p.shell("sed -i -E s/a/b/ " + p.path("a")),
		"path":      p.shell("sed -i s/a/b/ " + p.path("b")),
		"chain":     p.shell(command + " && ls"),
		"tool":      p.call("Monitor", input{"command": command}),
		"directory": inSub.shell(command),
		"run":       otherRun.shell(command),
	} {
		if p.blocked(message) == id {
			t.Errorf("another %s got the granted id", name)
		}
	}
	p.passes(p.shell(command))

	p.approve(p.blocked(p.shell(command)))
	filetest.Write(t, p.Root, tree{"a": "changed"})
	p.blocked(p.shell(command))
}

func TestAGrantLapses(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a"}, "grant = '10ms'")
	id := p.blocked(p.shell("sed -i d a"))
	p.approve(id)
	time.Sleep(10 * time.Millisecond)
	if p.blocked(p.shell("sed -i d a")) == id {
		t.Error("a lapsed grant is offered again")
	}
}

func TestUndoRestoresWhatAHardResetDestroyed(t *testing.T) {
	p := gitProcessProject(t, "")
	holds := func(want string) {
		t.Helper()
		if got, _ := os.ReadFile(p.path("tracked.txt")); string(got) != want {
			t.Fatalf("tracked.txt holds %q, want %q", got, want)
		}
	}
	p.approve(p.blocked(p.shell("git reset --hard"), "would_lose:\n  overwrite "+p.path("tracked.txt")+" (1 file, 13 B)\nretry"))
	holds("edited since\n")
	p.passes(p.shell("git reset --hard"))
	runIn(t, p.Root, "git reset --hard")
	holds("tracked.txt\n")
	p.undo()
	holds("edited since\n")
}

func TestAChainIsOneRequest(t *testing.T) {
	var config string
	for _, command := range []string{"git add", "git commit", "git push"} {
		config += "[[commands]]\nmatch = '" + command + "'\ndecision = 'ask'\n"
	}
	p := gitProcessProject(t, config)
	const chain = "git add -A && git commit -m x && git push"
	id := p.blocked(p.shell(chain), `"git push" does is beyond undo`)
	p.blocked(p.shell(chain))
	all, err := p.reviewer().List(t.Context(), governor.ListOptions{})
	if err != nil || len(all) != 1 || all[0].ExactContent != chain {
		t.Fatalf("the requests are %+v (%v)", all, err)
	}
	p.approve(id)
	p.blocked(p.shell("git push"))
	p.passes(p.shell(chain))
	p.blocked(p.shell(chain))
}

func TestUndoSaysWhatIsBeyondIt(t *testing.T) {
	p := newProject(t, tree{"a": "a"}, "")
	undo := func(command string) (governor.Undo, error) {
		id := p.blocked(p.shell(command))
		p.approve(id)
		p.passes(p.shell(command))
		req, err := p.reviewer().Status(t.Context(), id)
		filetest.Check(t, err)
		return p.reviewer().Undo(t.Context(), req.UndoToken, governor.UndoOptions{})
	}
	if _, err := undo("git push -f"); !errors.Is(err, governor.ErrConflict) || !strings.Contains(err.Error(), "beyond undo") {
		t.Errorf("with no file saved: %v", err)
	}
	if got, err := undo("rm a && git push -f"); err != nil || got.Warnings[0].Code != "beyond_undo" {
		t.Errorf("with a file saved: %+v, %v", got, err)
	}
}
