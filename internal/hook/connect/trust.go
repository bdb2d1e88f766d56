package connect

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/hook/hostfile"
)

// distrust reports a host that would work in project without its hooks, because
// the user has not trusted the folder. Trusting stays with the user.
func distrust(h host.Host, project string) []Problem {
	switch h.Name {
	case "codex":
		config := userFile(h, hostfile.CodexConfig)
		if setting(config, "projects", project, "trust_level") == "untrusted" {
			return []Problem{{config, "the project is untrusted, so Codex runs none of its hooks", `set its trust_level to "trusted"`}}
		}
	case "gemini":
		// Where the user has not decided yet, Gemini CLI asks, or does not start.
		file := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), userFile(h, hostfile.GeminiTrust))
		checked := setting(userFile(h, hostfile.GeminiSettings), "security", "folderTrust", "enabled") != false && !isTrue("GEMINI_CLI_TRUST_WORKSPACE")
		if checked && geminiTrust(file, project) == "DO_NOT_TRUST" {
			return []Problem{{file, "the folder is not trusted, so Gemini CLI runs none of its hooks", "run /permissions in Gemini CLI, and trust it"}}
		}
	case "copilot":
		// With -p it neither asks nor stops. Until it has a state file, it has never run.
		state := userFile(h, hostfile.CopilotState)
		trusted := slices.Concat(texts(setting(state, "trustedFolders")), texts(setting(userFile(h, hostfile.CopilotUserSettings), "trustedFolders")))
		holdsProject := func(dir string) bool { return paths.Within(paths.Real(dir), project) }
		if _, err := os.Stat(state); err == nil && !slices.ContainsFunc(trusted, holdsProject) && os.Getenv("COPILOT_ALLOW_ALL") != "true" {
			return []Problem{{state, "the folder is not trusted, so `copilot -p` runs none of its hooks", "start copilot there, and have it remember that you trust the folder"}}
		}
	}
	return nil
}

// geminiTrust returns the rule with the longest path among those that cover project.
func geminiTrust(file, project string) (level string) {
	rules, _ := setting(file).(table)
	longest := 0
	for path, rule := range rules {
		covered := paths.Real(path)
		if rule == "TRUST_PARENT" {
			covered = filepath.Dir(covered)
		}
		if paths.Within(covered, project) && len(path) > longest {
			longest = len(path)
			level, _ = rule.(string)
		}
	}
	return level
}
