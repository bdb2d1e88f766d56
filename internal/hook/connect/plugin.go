package connect

import (
	"bytes"
	_ "embed" // for the plugin
	"encoding/json"
	"errors"
	"strings"

	"github.com/filegov/filegov/internal/hook/host"
)

//go:embed plugin.js
var plugin string

// pluginSettings take the place of the word SETTINGS in the plugin.
type pluginSettings struct {
	Binary  string            `json:"binary"`
	Args    []string          `json:"args"` // of the MCP server
	Env     map[string]string `json:"env"`
	Timeout int64             `json:"timeout"`
}

func isOurPlugin(content []byte) bool {
	return bytes.HasPrefix(content, []byte("// Written by `files connect opencode`"))
}

func addPlugin(opts Options) transform {
	return func(content []byte) ([]byte, error) {
		if len(content) > 0 && !isOurPlugin(content) {
			return nil, errors.New("it is not filegov's plugin, and would be lost")
		}
		s := newServer("opencode", host.Settings{}, opts)
		settings, err := json.Marshal(pluginSettings{s.command, s.args, s.env, HookTimeout.Milliseconds()})
		return []byte(strings.Replace(plugin, "SETTINGS", string(settings), 1)), err
	}
}

func removePlugin(content []byte) ([]byte, error) {
	if isOurPlugin(content) {
		return nil, nil
	}
	return content, nil
}

// hooksInPlugin finds none unless the plugin is the one that this version writes:
// what edited code would do cannot be known.
func hooksInPlugin(h host.Host, content []byte) (found []registration) {
	head, tail, _ := strings.Cut(plugin, "SETTINGS")
	middle, hasHead := bytes.CutPrefix(content, []byte(head))
	middle, hasTail := bytes.CutSuffix(middle, []byte(tail))
	var settings pluginSettings
	if !hasHead || !hasTail || json.Unmarshal(middle, &settings) != nil {
		return nil
	}
	for _, trigger := range h.Triggers {
		found = append(found, registration{trigger: trigger, binary: settings.Binary})
	}
	return found
}
