//go:build unix

package connect_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/hook/connect"
	"github.com/filegov/filegov/internal/hook/host"
)

// withOwnSettings returns the named host with its system-wide files moved into the
// project, and gives the test a home of its own.
func withOwnSettings(p *project, name string) host.Host {
	p.t.Setenv("HOME", p.path("home"))
	for _, variable := range []string{"CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME"} {
		p.t.Setenv(variable, "")
	}
	h := p.host(name)
	for _, variable := range h.Settings.OffVars {
		p.t.Setenv(variable, "")
	}
	for i, s := range h.Settings.Switches {
		files := slices.Clone(s.Files)
		for j, file := range files {
			if path.IsAbs(file) {
				files[j] = p.path("system" + file)
			}
		}
		h.Settings.Switches[i].Files = files
	}
	return h
}

func TestEachSettingThatSwitchesTheHookOffIsFound(t *testing.T) {
	for _, c := range []struct{ host, file, content, says string }{
		{"claude", "system/etc/claude-code/managed-settings.json", `{"allowManagedHooksOnly": true}`, "allowManagedHooksOnly"},
		{"claude", "system/etc/claude-code/managed-settings.d/10.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{"claude", "system/Library/Application Support/ClaudeCode/managed-settings.json", `{"strictPluginOnlyCustomization": true}`, "strictPlugin"},
		{"claude", "system/etc/claude-code/managed-settings.json", `{"strictPluginOnlyCustomization": ["hooks"]}`, "strictPlugin"},
		{"claude", ".claude/settings.local.json", `{"disableAllHooks": true}`, "disableAllHooks"},
		{"codex", "system/etc/codex/requirements.toml", "allow_managed_hooks_only = true", "allow_managed_hooks_only"},
		{"codex", "home/.codex/config.toml", "[features]\ncodex_hooks = false", "codex_hooks"},
		{"codex", "home/.codex/config.toml", "[projects.'PROJECT']\ntrust_level = 'untrusted'", "untrusted"},
		{"gemini", "system/etc/gemini-cli/settings.json", `{"hooksConfig": {"enabled": false}}`, "hooksConfig.enabled"},
		{"copilot", ".github/hooks/filegov.json", `{"disableAllHooks": true}`, "disableAllHooks"},
	} {
		t.Run(c.host+" "+c.says, func(t *testing.T) {
			p := newProject(t, nil)
			h := withOwnSettings(p, c.host)
			if found := connect.Obstacles(h, p.Project); len(found) > 0 {
				t.Fatalf("with no settings: %+v", found)
			}
			p.write(c.file, strings.ReplaceAll(c.content, "PROJECT", p.Project))
			found := connect.Obstacles(h, p.Project)
			if len(found) != 1 || found[0].Path != p.path(c.file) || !strings.Contains(found[0].Message, c.says) || found[0].Hint == "" {
				t.Errorf("found %+v", found)
			}
		})
	}
}

func TestEachVariableThatSwitchesTheHookOffIsFound(t *testing.T) {
	for variable, name := range map[string]string{
		"CLAUDE_CODE_SIMPLE": "claude", "CLAUDE_CODE_SAFE_MODE": "claude", "OPENCODE_PURE": "opencode", "OPENCODE_DISABLE_PROJECT_CONFIG": "opencode",
	} {
		p := newProject(t, nil)
		h := withOwnSettings(p, name)
		t.Setenv(variable, "true")
		if found := connect.Obstacles(h, p.Project); len(found) != 1 || !strings.Contains(fmt.Sprint(found), variable) {
			t.Errorf("with %s set: %+v", variable, found)
		}
	}
}
