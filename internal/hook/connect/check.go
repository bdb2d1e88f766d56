package connect

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/internal/hook/host"
)

// Status is the health of one host's settings in a project. All but Connected
// is empty when the host is not connected.
type Status struct {
	Connected bool      // the hook or the MCP server is registered
	Problems  []Problem // running [Install] again mends each one
	Reminder  string    // a step of the user's that the settings cannot show to be done
}

// A Problem is something wrong in one file.
type Problem struct{ Path, Message string }

// Check reads h's settings in project. It fails if they cannot be read. It does
// not see settings in the home directory, which can turn hooks off.
func Check(h host.Host, project string) (Status, error) {
	hookPath := filepath.Join(project, h.Settings.HookFile)
	serverPath := filepath.Join(project, h.Settings.MCPFile)
	skillPath := filepath.Join(project, skillFile(h))
	hooks, err := inspect(hookPath, func(content []byte) ([]registration, error) { return hooksIn(content, h) })
	if err != nil {
		return Status{}, err
	}
	server, err := inspect(serverPath, serverFormatOf(h).command)
	if err != nil || len(hooks) == 0 && server == "" {
		return Status{}, err
	}
	hasSkill, err := inspect(skillPath, func(content []byte) (bool, error) { return isOurSkill(content), nil })
	if err != nil {
		return Status{}, err
	}

	status := Status{Connected: true, Reminder: h.Settings.Reminder}
	report := func(path, message string) { status.Problems = append(status.Problems, Problem{path, message}) }
	if len(hooks) == 0 {
		report(hookPath, "the hook is not registered")
	}
	for _, hook := range hooks {
		if !canRun(hook.binary, project) {
			report(hookPath, fmt.Sprintf("the hook runs %q, which is missing or not executable", hook.binary))
		}
		if matcher := hook.matcher; !slices.Contains([]string{h.Matcher(), "", "*", ".*"}, matcher) {
			report(hookPath, fmt.Sprintf("the hook is called for %q, not for %q", matcher, h.Matcher()))
		}
	}
	if server == "" {
		report(serverPath, "the MCP server is not registered")
	} else if !canRun(server, project) {
		report(serverPath, fmt.Sprintf("the MCP server runs %q, which is missing or not executable", server))
	}
	if !hasSkill {
		report(skillPath, "the skill is missing")
	}
	return status, nil
}

// inspect parses the file at path, which reads as empty if it is missing.
func inspect[T any](path string, parse func([]byte) (T, error)) (found T, err error) {
	d, err := readDraft(path)
	if err != nil {
		return found, err
	}
	if found, err = parse(d.before); err != nil {
		return found, fmt.Errorf("%s: %w", path, err)
	}
	return found, nil
}

func hooksIn(content []byte, h host.Host) (hooks []registration, err error) {
	_, err = editJSON(func(f *jsonFile) { hooks = findHooks(f, h) })(content)
	return hooks, err
}

func canRun(program, project string) bool {
	if !filepath.IsAbs(program) && filepath.Base(program) != program {
		program = filepath.Join(project, program)
	}
	_, err := exec.LookPath(program)
	return err == nil
}
