package connect

import (
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/filegov/filegov/internal/hook/host"
)

const (
	homeVar     = "FILEGOV_HOME"
	tokenVar    = "FILEGOV_TOKEN"
	jsonServers = "/mcpServers"
	jsonServer  = jsonServers + "/" + Name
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
	return editJSON(func(f *jsonFile) {
		if serverCommand(f) == "" && len(f.keys(jsonServer)) > 0 {
			f.fail(errOtherServer)
		}
		if s.kind != "" {
			f.set(jsonServer+"/type", s.kind)
		}
		f.set(jsonServer+"/command", s.command)
		f.set(jsonServer+"/args", s.args)
		if s.env[homeVar] == "" {
			f.remove(jsonServer + "/env/" + homeVar)
		}
		for _, name := range slices.Sorted(maps.Keys(s.env)) {
			f.set(jsonServer+"/env/"+name, s.env[name])
		}
		f.prune(jsonServer + "/env")
	})
}

func serverCommand(f *jsonFile) string {
	if !slices.Contains(f.keys(jsonServers), Name) {
		return ""
	}
	return f.text(jsonServer + "/command")
}

func removeJSONServer(f *jsonFile) {
	if serverCommand(f) != "" {
		f.remove(jsonServer)
		f.prune(jsonServers)
	}
}

func jsonServerCommand(content []byte) (command string, err error) {
	_, err = editJSON(func(f *jsonFile) { command = serverCommand(f) })(content)
	return command, err
}
