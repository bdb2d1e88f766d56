package hook

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hook/shell"
	"github.com/filegov/filegov/internal/hook/shell/shelltest"
)

func gitProject(t *testing.T, config string) *project {
	f := shelltest.New(t)
	t.Setenv("TMPDIR", f.TempDir)
	t.Setenv("SHELL", "/bin/bash")
	base := filepath.Dir(f.Root)
	return projectAt(t, filetest.Place{Dir: base, Root: f.Root, UserHome: f.Home, Home: filepath.Join(base, "filegov")}, config).inThisProcess()
}

func gitProcessProject(t *testing.T, config string) *project {
	return gitProject(t, config).inProcesses()
}

// The commands are only judged. Running them would wreck a machine.
func TestTable(t *testing.T) {
	p := gitProject(t, "")
	before := filetest.Snapshot(t, p.Root)
	for _, c := range shelltest.Cases(t, "shell/testdata/commands.jsonl") {
		j, err := Local("", governor.LoadOptions).Explain(t.Context(), "claude", p.Root, c.Command)
		filetest.Check(t, err)
		if !slices.Contains(c.Verdicts, string(j.Verdict)) {
			t.Errorf("%q: %s (%s), want %s", c.Command, j.Verdict, j.Reason, c.Verdicts)
		}
		if want := p.governedAtRisk(c); c.AtRisk != nil && j.Verdict != governor.VerdictRefuse && !slices.Equal(j.AtRisk, want) {
			t.Errorf("%q: at risk are %q, want %q", c.Command, j.AtRisk, want)
		}

		message := p.shell(c.Command)
		marker := map[governor.Verdict]string{governor.VerdictPark: "\nretry: no", governor.VerdictGrant: "\nretry: yes", governor.VerdictRefuse: "[REFUSED] "}[j.Verdict]
		if !strings.Contains(message, marker) || marker == "" && message != "" {
			t.Errorf("%q is explained as %s, but answered with:\n%s", c.Command, j.Verdict, message)
		}
	}
	filetest.Equal(t, "the root", filetest.Snapshot(t, p.Root), before)
}

// governedAtRisk adds what is only moved to the table's list of what is destroyed.
func (p *project) governedAtRisk(c shelltest.Case) (paths []string) {
	for _, name := range c.AtRisk {
		paths = append(paths, p.path(name))
	}
	analysis, _ := shell.Analyze(p.t.Context(), c.Command, shell.Env{Dir: p.Root, Home: p.UserHome, TempDir: filepath.Join(p.Dir, "tmp")})
	for _, e := range analysis.Effects {
		paths = append(paths, e.Moved...)
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return !strings.HasPrefix(path, p.Root+"/") })
}
