//go:build hosts

package hosttest

import "path/filepath"

// A Step is one thing that the model does, with whichever tools the host has for
// it. Relative paths are relative to the project.
type Step func(s *Session, results []string) []toolCall

// Args are the arguments of a tool.
type Args = map[string]any

type toolCall struct {
	name      string
	namespace string // Codex's name for an MCP server
	args      Args
	text      string // in place of args, for a tool that takes plain text
}

// Shell runs a command.
func Shell(command string) Step {
	return func(s *Session, _ []string) []toolCall { return []toolCall{s.driver.shell(command)} }
}

// Write replaces or creates a file. For Codex content must end in a newline.
func Write(path, content string) Step {
	return func(s *Session, _ []string) []toolCall { return s.driver.write(s.absolute(path), content) }
}

// Edit replaces text in a file. For Codex the texts must be whole lines.
func Edit(path, from, to string) Step {
	return func(s *Session, _ []string) []toolCall { return s.driver.edit(s.absolute(path), from, to) }
}

// MCP calls a tool of the server named filegov.
func MCP(tool string, args Args) Step {
	return func(s *Session, _ []string) []toolCall { return []toolCall{s.driver.mcp(tool, args)} }
}

// Tool calls one of the host's own tools, by the name that the model knows.
func Tool(name string, args Args) Step {
	return func(*Session, []string) []toolCall { return []toolCall{{name: name, args: args}} }
}

// Do calls f on the test's goroutine, with the results so far, while the host
// waits for the model.
func Do(f func(results []string)) Step {
	return func(_ *Session, results []string) []toolCall {
		f(results)
		return nil
	}
}

// Then takes the step that choose makes of the results so far.
func Then(choose func(results []string) Step) Step {
	return func(s *Session, results []string) []toolCall { return choose(results)(s, results) }
}

func (s *Session) absolute(path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(s.Project, path)
}
