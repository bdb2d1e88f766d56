package hook

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hook/host"
)

func TestGitCleanAndStashLeaveEveryHostConnected(t *testing.T) {
	t.Parallel()
	p := newProcessProject(t, tree{"a": "a"}, "")
	runIn(t, p.Root, commitAll)
	for _, name := range host.Names() {
		p.files("connect", name, "--no-checkpoints")
	}
	settings := func() tree {
		all := filetest.Read(t, p.Root)
		for name := range all {
			if strings.HasPrefix(name, ".git/") {
				delete(all, name)
			}
		}
		return all
	}
	before := settings()
	for _, command := range []string{"git clean -fd", "git -c user.name=t -c user.email=t@example.com stash -u"} {
		filetest.Write(t, p.Root, tree{"untracked": "goes"})
		runIn(t, p.Root, command)
		filetest.Equal(t, "the project after "+command, settings(), before)
	}
}

func TestConnectsRulesMatchAProjectWhosePathLooksLikeAPattern(t *testing.T) {
	t.Parallel()
	place := filetest.NewPlace(t, nil)
	place.Root = filepath.Join(place.Dir, `back\slash [1] {a,b}`)
	filetest.Write(t, place.Root, tree{"a": "a", "node_modules/x": ""})
	p := projectAt(t, place, "").inProcesses()
	p.blocked(p.shell("echo > a"))
	p.files("connect", "claude")
	p.passes(p.shell("echo > a"))
	p.passes(p.shell("rm -r node_modules"))
	p.blocked(p.shell("rm a"))
}
