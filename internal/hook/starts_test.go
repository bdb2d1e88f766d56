//go:build hosts

package hook

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hook/connect"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/hook/host/hosttest"
)

func TestProbe(t *testing.T) {
	for _, name := range hosttest.Names() {
		t.Run(name, func(t *testing.T) {
			hosttest.Isolate(t, func(t *testing.T) {
				s := hosttest.New(t, name)
				h, _ := host.Lookup(name)
				place := filetest.Place{Root: s.Project, UserHome: s.Home, Home: filepath.Join(s.Home, "filegov")}
				p := (&project{Place: place, t: t}).inProcesses()
				filetest.Write(t, s.Project, tree{"a.txt": "a", "sub/a.txt": "a", "sub/deep/a.txt": "a"})
				runIn(t, s.Project, "git init -q && git add -A && git -c user.name=t -c user.email=t@t commit -qm x && git worktree add -q ../wt")
				try := func(what, dir string) {
					s.Dir = dir
					got := s.Run(hosttest.Shell("rm a.txt"))[0]
					t.Log("RESULT", name, what, strings.Contains(got, "T3_BL") || strings.Contains(got, "REFUSED"), "predicted", connect.GuardsStartIn(h, dir))
					_ = os.WriteFile(filepath.Join(dir, "a.txt"), nil, 0o644)
				}
				out, _ := p.command("connect", name).CombinedOutput()
				t.Log(string(out))
				try("sub", p.path("sub"))
				try("worktree", filepath.Join(filepath.Dir(s.Project), "wt"))
				p.command("connect", name, "--remove").Run()
				p.command("connect", name, "--root", "sub").Run()
				try("mono", p.path("sub"))
				try("mono-deep", p.path("sub/deep"))
			})
		})
	}
}
