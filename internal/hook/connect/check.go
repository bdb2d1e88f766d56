package connect

import (
	"fmt"
	"os"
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
	// Outdated says that the hook is called before the tools that change files,
	// but not for every tool and event, as earlier versions registered it.
	Outdated bool
	// Former says that the hook is only in the host's FormerHookFile.
	Former bool
}

// A Problem is something wrong in one place. Hint says how to mend it, unless [Install] does.
type Problem struct{ Path, Message, Hint string }

// Check reads h's settings in project. It fails if they cannot be read. It does
// not look for what else can keep the hook from running: see [Obstacles].
func Check(h host.Host, project string) (Status, error) {
	h = inProject(h, project)
	var status Status
	report := func(path, format string, args ...any) {
		status.Problems = append(status.Problems, Problem{Path: path, Message: fmt.Sprintf(format, args...)})
	}
	hookPath := filepath.Join(project, h.Settings.HookFile)
	hooks, err := readHooks(h, hookPath)
	if err != nil {
		return Status{}, err
	}
	if h.Settings.FormerHookFile != "" {
		formerPath := filepath.Join(project, h.Settings.FormerHookFile)
		former, err := readHooks(h, formerPath)
		switch {
		case err != nil:
			return Status{}, err
		case len(former) > 0 && len(hooks) > 0:
			report(formerPath, "the hook is registered here as well as in %s, so a grant may be spent twice", h.Settings.HookFile)
		case len(former) > 0:
			hookPath = formerPath
			hooks = former
			status.Former = true
		}
	}
	server, err := serverProgram(h, project)
	if err != nil || len(hooks) == 0 && server == "" {
		return Status{}, err
	}
	skillPath := filepath.Join(project, skillFile(h))
	hasSkill, err := inspect(skillPath, func(content []byte) (bool, error) { return isOurSkill(content), nil })
	if err != nil {
		return Status{}, err
	}

	status.Connected = true
	status.Outdated = slices.ContainsFunc(h.Triggers, func(t host.Trigger) bool {
		return !slices.ContainsFunc(hooks, func(r registration) bool { return r.trigger == t && r.takesEveryTool() })
	})
	for _, fault := range hookFaults(h, hooks, project) {
		report(hookPath, "%s", fault)
	}
	switch serverPath := filepath.Join(project, h.Settings.MCPFile); {
	case h.Settings.MCPFile == "":
	case server == "":
		report(serverPath, "the MCP server is not registered")
	case !canRun(server, project):
		report(serverPath, "the MCP server runs %q, which is missing or not executable", server)
	}
	if root := missingServerRoot(h, project); root != "" {
		report(filepath.Join(project, h.Settings.MCPFile), "the MCP server is started for %q, which is gone", root)
	}
	if !hasSkill {
		report(skillPath, "the skill is missing")
	}
	return status, nil
}

// hookFaults says why the hooks do not guard h's calls, if they do not.
func hookFaults(h host.Host, hooks []registration, project string) (faults []string) {
	before := 0
	for _, hook := range hooks {
		if !canRun(hook.binary, project) {
			faults = append(faults, fmt.Sprintf("the hook runs %q, which is missing or not executable", hook.binary))
		}
		if hook.trigger.Moment != host.Before {
			continue
		}
		before++
		if hook.async {
			faults = append(faults, "the hook is async, so a call runs without waiting for it")
		}
		if hook.timeout > 0 && hook.timeout < HookTimeout {
			faults = append(faults, fmt.Sprintf("the hook is given %s, but may need %s to save files", hook.timeout, HookTimeout))
		}
		if !hook.takesEveryTool() && hook.matcher != h.Settings.FormerMatcher {
			faults = append(faults, fmt.Sprintf("the hook is called for %q, not for every tool", hook.matcher))
		}
	}
	if before == 0 {
		faults = append(faults, "the hook is not registered")
	}
	return slices.Compact(faults)
}

// Guards reports whether h has a hook of its own in project that works.
func Guards(h host.Host, project string) bool {
	hooks, err := readHooks(h, filepath.Join(project, h.Settings.HookFile))
	return err == nil && len(hookFaults(h, hooks, project)) == 0 && len(switchedOff(h, project)) == 0
}

func serverProgram(h host.Host, project string) (string, error) {
	if h.Settings.MCPFile == "" {
		return "", nil
	}
	return inspect(filepath.Join(project, h.Settings.MCPFile), serverFormatOf(h).command)
}

// missingServerRoot returns the server's --root if there is no such directory, as after a project has moved.
func missingServerRoot(h host.Host, project string) string {
	path := filepath.Join(project, h.Settings.MCPFile)
	args := slices.Concat(texts(setting(path, "mcpServers", Name, "args")), texts(setting(path, serversTable, Name, "args")))
	flag := slices.Index(args, "--root")
	if flag < 0 || flag == len(args)-1 {
		return ""
	}
	root := args[flag+1]
	if _, err := os.Stat(root); err != nil && filepath.IsAbs(root) {
		return root
	}
	return ""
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

func canRun(program, project string) bool {
	if !filepath.IsAbs(program) && filepath.Base(program) != program {
		program = filepath.Join(project, program)
	}
	_, err := exec.LookPath(program)
	return err == nil
}
