//go:build unix

package connect_test

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/hook/connect"
	"github.com/filegov/filegov/internal/hook/host"
)

const (
	skill       = "---\nname: filegov\ndescription: A skill.\n---\n"
	sharedSkill = ".agents/skills/filegov/SKILL.md"
)

// A tree maps paths in a project to their content.
type tree map[string]string

type project struct {
	t *testing.T
	connect.Options
}

func newProject(t *testing.T, files tree) *project {
	p := &project{t, connect.Options{Project: t.TempDir(), Binary: "/opt/files", Skill: skill}}
	for name, content := range files {
		p.write(name, content)
	}
	return p
}

func (p *project) must(err error) {
	p.t.Helper()
	if err != nil {
		p.t.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.Project, name) }

func (p *project) write(name, content string) {
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.must(os.WriteFile(p.path(name), []byte(content), 0o644))
}

func (p *project) files() tree {
	files := tree{}
	p.must(fs.WalkDir(os.DirFS(p.Project), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(p.path(name))
		files[name] = string(content)
		return err
	}))
	return files
}

func (p *project) host(name string) host.Host {
	h, err := host.Lookup(name)
	p.must(err)
	return h
}

func (p *project) install(name string) []connect.File {
	p.t.Helper()
	files, err := connect.Install(p.host(name), p.Options)
	p.must(err)
	return files
}

func (p *project) remove(name string) []connect.File {
	p.t.Helper()
	files, err := connect.Remove(p.host(name), p.Project)
	p.must(err)
	return files
}

func (p *project) check(name string) connect.Status {
	p.t.Helper()
	status, err := connect.Check(p.host(name), p.Project)
	p.must(err)
	return status
}

func (p *project) wantOutcome(files []connect.File, want connect.Outcome) {
	p.t.Helper()
	if len(files) < 2 {
		p.t.Errorf("reported only %v", files)
	}
	for _, f := range files {
		if f.Outcome != want {
			p.t.Errorf("%s was %s, want %s", f.Path, f.Outcome, want)
		}
	}
}

func TestLifeOfAConnection(t *testing.T) {
	for _, name := range host.Names() {
		p := newProject(t, nil)
		p.Binary = "/gone/renamed"
		p.Home = "/gone/home"
		p.wantOutcome(p.install(name), connect.Created)
		p.wantOutcome(p.install(name), connect.Unchanged)
		if status := p.check(name); !status.Connected || len(status.Problems) == 0 || !strings.Contains(status.Problems[0].Message, p.Binary) {
			t.Errorf("%s with a dead path: %+v", name, status)
		}

		p.Binary = "/bin/sh"
		p.Home = ""
		p.Skill = skill + "Newer.\n"
		p.wantOutcome(p.install(name), connect.Updated)
		for file, content := range p.files() {
			if strings.Contains(content, "/gone") {
				t.Errorf("%s kept a stale path:\n%s", file, content)
			}
		}
		if status := p.check(name); len(status.Problems) > 0 || status.Outdated {
			t.Errorf("%s when healthy: %+v", name, status)
		}

		p.wantOutcome(p.remove(name), connect.Removed)
		if left, err := os.ReadDir(p.Project); err != nil || len(left) > 0 || p.check(name).Connected || len(p.remove(name)) > 0 {
			t.Errorf("%s left %v, %v", name, left, err)
		}
	}
}

func TestInstallFollowsTheFilesStyle(t *testing.T) {
	p := newProject(t, tree{".gemini/settings.json": "{\n\t\"z\": 1.50 // why\n}\n"})
	p.install("gemini")
	want := `{
	"z": 1.50, // why
	"hooks": {
		"BeforeTool": [
			{
				"matcher": ".*",
				"hooks": [
					{
						"type": "command",
						"command": "/opt/files hook gemini || { echo 'filegov: the hook could not run; ask the user to run files doctor' >&2; exit 2; }",
						"timeout": 30000
					}
				]
			}
		],
		(the other events)
	},
	"mcpServers": {
		"filegov": {
			"command": "/opt/files",
			"args": [
				"mcp",
				"--root",
				"` + p.Project + `",
				"--agent",
				"gemini"
			],
			"env": {
				"FILEGOV_TOKEN": "${FILEGOV_TOKEN:-}"
			}
		}
	}
}
`
	head, tail, _ := strings.Cut(want, "(the other events)")
	if got := p.files()[".gemini/settings.json"]; !strings.HasPrefix(got, head) || !strings.HasSuffix(got, tail) {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestRemoveGivesBackEveryByte(t *testing.T) {
	for _, tt := range []struct{ host, file, content string }{
		{"claude", ".claude/settings.local.json", `{"b":1e3,"a":"\u00e9"}`},
		{"claude", ".claude/settings.local.json", `{"hooks":{"PreToolUse":[{"hooks":[{"command":"other hook claude"},{"command":"files hook claude && x"},7]}]}}`},
		{"claude", ".claude/settings.local.json", `{"env":{},"env":{},"hooks":{"Notification":[]}}`},
		{"gemini", ".gemini/settings.json", "{\r\n  \"a\": 1 // b\r\n}\r\n"},
		{"claude", ".mcp.json", "\ufeff{\r\n    \"mcpServers\": {\r\n        \"x\": {}\r\n    }\r\n}\r\n"},
		{"gemini", ".gemini/settings.json", "// top\n{\n  /* a */ \"a\": [1,], // b\n  // c\n}\n"},
		{"gemini", ".gemini/settings.json", "{\n  // only this\n}\n"},
		{"codex", ".codex/config.toml", "# mine\nmodel = 'x' # why\n\n[mcp_servers.other]\ncommand = \"o\"\n"},
		{"codex", ".codex/config.toml", "\ufefftext = '''\r\n[mcp_servers.filegov]\r\n'''\r\n[mcp_servers]\r\nother.command = 'o'\r\n"},
	} {
		before := tree{tt.file: tt.content}
		p := newProject(t, before)
		p.Home = "/state"
		p.install(tt.host)
		p.wantOutcome(p.install(tt.host), connect.Unchanged)
		if got := p.files()[tt.file]; strings.Contains(tt.content, "\r") && strings.Count(got, "\n") != strings.Count(got, "\r\n") {
			t.Errorf("mixed line endings in %q", got)
		}
		p.remove(tt.host)
		if after := p.files(); !maps.Equal(before, after) {
			t.Errorf("got %q, want %q", after, before)
		}
	}
}

func TestInstallKeepsWhatTheUserAdded(t *testing.T) {
	p := newProject(t, tree{
		".codex/hooks.json":  `{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[{"command":"files hook codex"},{"command":"theirs"}]}]}}`,
		".codex/config.toml": "[mcp_servers.\"filegov\"]\ncommand = 'old'\nargs = [\n  'mcp',\n]\nenabled = false\n\n# next\n[tui]\na = 1\n\n[mcp_servers.filegov.env]\nMINE = 'x'\n",
	})
	if status := p.check("codex"); !strings.Contains(status.Problems[len(status.Problems)-3].Message, `called for "Bash"`) {
		t.Errorf("a narrow matcher went unnoticed: %+v", status)
	}
	p.install("codex")
	hooks := p.files()[".codex/hooks.json"]
	config := p.files()[".codex/config.toml"]
	if !strings.Contains(hooks, `{"matcher":"Bash","hooks":[{"command":"theirs"}]},{"matcher":".*"`) || strings.Count(hooks, "hook codex") != len(p.host("codex").Triggers) {
		t.Errorf("hooks are %s", hooks)
	}
	for _, want := range []string{"enabled = false", "MINE = 'x'", "command = '/opt/files'", "# next\n[tui]\na = 1\n"} {
		if !strings.Contains(config, want) {
			t.Errorf("no %q in\n%s", want, config)
		}
	}
	p.remove("codex")
	if got := p.files()[".codex/config.toml"]; got != "\n# next\n[tui]\na = 1\n" {
		t.Errorf("left %q", got)
	}
}

func TestBadSettingsChangeNothing(t *testing.T) {
	for _, tt := range []struct{ host, file, content, want string }{
		{"claude", ".mcp.json", "{\n\"a\": ", "line 2"},
		{"claude", ".mcp.json", `[]`, "not a JSON object"},
		{"claude", ".mcp.json", `{"mcpServers":{"filegov":{"url":"u"}}}`, "runs no command"},
		{"claude", ".claude/settings.local.json", `{"hooks":{"PreToolUse":{}}}`, "not a list"},
		{"gemini", ".gemini/settings.json", `{"mcpServers":3}`, "not an object"},
		{"gemini", ".gemini/settings.json", `{"hooks":{},"hooks":{}}`, "given twice"},
		{"gemini", sharedSkill, "my notes", "would be lost"},
		{"codex", ".codex/config.toml", "a = 1\nb =\n", "line 2"},
		{"codex", ".codex/config.toml", "[[mcp_servers]]\n", "table of tables"},
		{"codex", ".codex/config.toml", "a = 1\na = 2\n", "already defined"},
		{"codex", ".codex/config.toml", "mcp_servers = {x = {command = 'x'}}\n", "inline"},
		{"codex", ".codex/config.toml", "[mcp_servers.filegov]\nurl = 'u'\n", "runs no command"},
	} {
		before := tree{tt.file: tt.content}
		p := newProject(t, before)
		_, err := connect.Install(p.host(tt.host), p.Options)
		if err == nil || !strings.Contains(err.Error(), tt.want) || !strings.Contains(err.Error(), tt.file) {
			t.Errorf("%q: got %v, want an error with %q", tt.content, err, tt.want)
		}
		_, _ = connect.Remove(p.host(tt.host), p.Project) // whether it fails or not, none of this is ours
		if after := p.files(); !maps.Equal(before, after) {
			t.Errorf("%q became %q", before, after)
		}
	}
}

func TestBadOptions(t *testing.T) {
	for _, spoil := range []func(*project){
		func(p *project) { p.Binary = "files" },
		func(p *project) { p.Home = "/a$HOME" },
		func(p *project) { p.Binary = "/a\xff" },
		func(p *project) { p.Skill = "" },
		func(p *project) { p.Project += "/missing" },
	} {
		p := newProject(t, nil)
		spoil(p)
		if files, err := connect.Install(p.host("claude"), p.Options); err == nil || len(files) > 0 {
			t.Errorf("%+v: got %v, %v", p.Options, files, err)
		}
	}
}

func TestSharedSkillStaysForTheOtherHost(t *testing.T) {
	p := newProject(t, nil)
	p.install("codex")
	p.install("gemini")
	p.must(os.Mkdir(p.path(".claude"), 0o755))
	p.must(os.Symlink("../.agents/skills", p.path(".claude/skills")))
	p.install("claude")
	for _, name := range []string{"codex", "gemini", "claude"} {
		if p.files()[sharedSkill] != skill {
			t.Fatalf("the skill went while %s was connected", name)
		}
		p.remove(name)
	}
	if left := p.files(); len(left) > 0 {
		t.Errorf("left %q", left)
	}
}

func TestLinksAndModesSurvive(t *testing.T) {
	p := newProject(t, tree{"real.json": "{}\n"})
	p.must(os.Chmod(p.path("real.json"), 0o660))
	p.must(os.Symlink("real.json", p.path(".mcp.json")))
	p.install("claude")
	if got := p.files()["real.json"]; !strings.Contains(got, "/opt/files") {
		t.Errorf("the link's target holds %q", got)
	}
	p.remove("claude")
	info, err := os.Stat(p.path(".mcp.json"))
	p.must(err)
	if files := p.files(); info.Mode().Perm() != 0o660 || !maps.Equal(files, tree{"real.json": "{}\n"}) {
		t.Errorf("mode %v, files %q", info.Mode(), files)
	}
}

func TestHookCommandIsQuotedAndFailsClosed(t *testing.T) {
	p := newProject(t, tree{"it's `here`/files": "#!/bin/sh\necho \"$FILEGOV_HOME $*\"\n"})
	p.Binary = p.path("it's `here`/files")
	p.Home = `/a "b"; c'`
	p.must(os.Chmod(p.Binary, 0o755))
	p.install("claude")
	if status := p.check("claude"); len(status.Problems) > 0 {
		t.Errorf("%+v", status)
	}
	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	p.must(json.Unmarshal([]byte(p.files()[".claude/settings.local.json"]), &settings))
	command := settings.Hooks["PreToolUse"][0].Hooks[0].Command
	if out, err := exec.Command("sh", "-c", command).Output(); err != nil || string(out) != p.Home+" hook claude\n" {
		t.Errorf("%s printed %q, %v", command, out, err)
	}
	p.must(os.Remove(p.Binary))
	dead := exec.Command("sh", "-c", command)
	if out, _ := dead.CombinedOutput(); dead.ProcessState.ExitCode() != 2 || !strings.Contains(string(out), "files doctor") {
		t.Errorf("without the binary: %v, %q", dead.ProcessState, out)
	}
}

func TestMCPEntry(t *testing.T) {
	entry, err := connect.MCPEntry("", connect.Options{Project: "/p", Binary: "/files", Home: "/h"})
	want := `{"mcpServers":{"filegov":{"command":"/files","args":["mcp","--root","/p"],"env":{"FILEGOV_HOME":"/h"}}}}`
	if got := strings.Join(strings.Fields(string(entry)), ""); err != nil || got != want {
		t.Errorf("got %s, %v", entry, err)
	}
}

func TestAHookThatTheHostDoesNotWaitForIsFoundAndMended(t *testing.T) {
	for key, want := range map[string]string{`"async":true`: "is async", `"timeout":1.5`: "is given 1.5s"} {
		p := newProject(t, tree{
			".claude/settings.local.json": `{"hooks":{"PreToolUse":[{"matcher":".*","hooks":[{"command":"files hook claude",` + key + `}]}]}}`,
		})
		isFound := func() bool {
			return slices.ContainsFunc(p.check("claude").Problems, func(p connect.Problem) bool { return strings.Contains(p.Message, want) })
		}
		if !isFound() {
			t.Errorf("%s went unnoticed", key)
		}
		p.install("claude")
		if isFound() {
			t.Errorf("%s outlasted connecting again", key)
		}
	}
}
