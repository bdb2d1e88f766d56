package connect

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/filegov/filegov/internal/hook/host"
)

const (
	homeVar    = "FILEGOV_HOME"
	tokenVar   = "FILEGOV_TOKEN"
	serversKey = "mcpServers"
)

// A server is our entry among a host's MCP servers.
type server struct {
	kind    string
	command string
	args    []string
	env     map[string]string
	inherit []string
}

var errOtherServer = fmt.Errorf("it has an MCP server called %q that runs no command", Name)

func newServer(agent string, settings host.Settings, opts Options) server {
	s := server{
		kind:    settings.MCPType,
		command: opts.Binary,
		args:    []string{"mcp", "--root", opts.Project},
		env:     map[string]string{},
	}
	if agent != "" {
		s.args = append(s.args, "--agent", agent)
	}
	if opts.Home != "" {
		s.env[homeVar] = opts.Home
	}
	// The server must find the same store as the hook, and, under `files run`,
	// the governor outside the sandbox.
	switch settings.MCPEnv {
	case host.InheritListed:
		s.inherit = []string{homeVar, "FILEGOV_URL", tokenVar, "XDG_CONFIG_HOME", "XDG_STATE_HOME"}
	case host.InheritNoSecrets:
		s.env[tokenVar] = "${" + tokenVar + ":-}"
	}
	return s
}

// MCPEntry returns the JSON that registers the server with most other hosts.
// agent may be empty, and opts.Skill is not used.
func MCPEntry(agent string, opts Options) ([]byte, error) {
	if err := opts.validate(); err != nil {
		return nil, err
	}
	return addJSONServer(newServer(agent, host.Settings{}, opts))(nil)
}

// A serverFormat reads and edits one kind of file of MCP servers. add keeps any
// keys that the user gave our entry.
type serverFormat struct {
	add     func(server) transform
	remove  transform
	command func(content []byte) (string, error) // empty if we are not registered
}

func serverFormatOf(h host.Host) serverFormat {
	if path.Ext(h.Settings.MCPFile) == ".toml" {
		return serverFormat{addTOMLServer, removeTOMLServer, tomlServerCommand}
	}
	return serverFormat{addJSONServer, editJSON(removeJSONServer), jsonServerCommand}
}

func addJSONServer(s server) transform {
	return editJSON(func(root object) error {
		servers, err := root.ensureObject(serversKey)
		if err != nil {
			return err
		}
		entry, err := servers.ensureObject(Name)
		if err != nil {
			return err
		}
		if len(entry.Members) > 0 && entry.text("command") == "" {
			return errOtherServer
		}
		if s.kind != "" {
			entry.set("type", s.kind)
		}
		entry.set("command", s.command)
		entry.set("args", s.args)
		env, err := entry.ensureObject("env")
		if err != nil {
			return err
		}
		if s.env[homeVar] == "" {
			env.delete(homeVar)
		}
		for _, name := range slices.Sorted(maps.Keys(s.env)) {
			env.set(name, s.env[name])
		}
		entry.deleteIfEmpty("env")
		return nil
	})
}

func findJSONServer(root object) (servers object, command string, err error) {
	if servers, err = root.object(serversKey); err != nil {
		return servers, "", err
	}
	entry, err := servers.object(Name)
	return servers, entry.text("command"), err
}

func removeJSONServer(root object) error {
	servers, command, err := findJSONServer(root)
	if command != "" {
		servers.delete(Name)
		root.deleteIfEmpty(serversKey)
	}
	return err
}

func jsonServerCommand(content []byte) (command string, err error) {
	_, err = editJSON(func(root object) (err error) {
		_, command, err = findJSONServer(root)
		return err
	})(content)
	return command, err
}
