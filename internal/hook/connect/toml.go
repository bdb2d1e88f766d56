package connect

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2"

	"github.com/filegov/filegov/internal/config"
)

const serversTable = "mcp_servers"

// A table is decoded TOML, whose keys are the user's and so have no Go type.
type table = map[string]any

var errInlineServers = fmt.Errorf("%s is written inline, and cannot be edited; give each server a [%[1]s.NAME] table", serversTable)

// tomlServer returns our entry, or nil if there is none.
func tomlServer(content []byte) (table, error) {
	var doc table // a struct would match keys in any case, which Codex does not
	err := toml.Unmarshal(withoutMark(content), &doc)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		return nil, fmt.Errorf("line %d: %w", line, err)
	}
	servers, _ := doc[serversTable].(table)
	entry, _ := servers[Name].(table)
	if err == nil && (servers == nil && doc[serversTable] != nil || entry == nil && servers[Name] != nil) {
		err = fmt.Errorf("%s must be a table of tables", serversTable)
	}
	return entry, err
}

func tomlServerCommand(content []byte) (string, error) {
	entry, err := tomlServer(content)
	command, _ := entry["command"].(string)
	return command, err
}

func addTOMLServer(s server) transform {
	return func(content []byte) ([]byte, error) {
		entry, err := tomlServer(content)
		if err != nil {
			return nil, err
		}
		if len(entry) > 0 && entry["command"] == nil {
			return nil, errOtherServer
		}
		before, err := renderTOMLServer(entry)
		if err != nil {
			return nil, err
		}
		after, err := renderTOMLServer(s.mergeInto(entry))
		if err != nil || bytes.Equal(before, after) {
			return content, err
		}
		return replaceTOMLServer(content, after)
	}
}

func (s server) mergeInto(entry table) table {
	if entry == nil {
		entry = table{}
	}
	entry["command"] = s.command
	entry["args"] = s.args

	inherit, _ := entry["env_vars"].([]any)
	for _, name := range s.inherit {
		if !slices.Contains(inherit, any(name)) {
			inherit = append(inherit, name)
		}
	}
	entry["env_vars"] = inherit

	env, ok := entry["env"].(table)
	if !ok {
		env = table{}
	}
	delete(env, homeVar)
	for name, value := range s.env {
		env[name] = value
	}
	entry["env"] = env
	if len(env) == 0 {
		delete(entry, "env")
	}
	return entry
}

func renderTOMLServer(entry table) ([]byte, error) {
	text, err := toml.Marshal(table{serversTable: table{Name: entry}})
	// The file may have this header already, and does not need it.
	return bytes.TrimPrefix(text, []byte("["+serversTable+"]\n")), err
}

func removeTOMLServer(content []byte) ([]byte, error) {
	if command, err := tomlServerCommand(content); err != nil || command == "" {
		return content, err
	}
	return replaceTOMLServer(content, nil)
}

// replaceTOMLServer puts block in the place of our entry, and checks that this is all there is of it.
func replaceTOMLServer(content, block []byte) ([]byte, error) {
	want, err := tomlServer(block)
	if err != nil {
		return nil, err
	}
	edited, err := config.ReplaceTable(string(content), []string{serversTable, Name}, string(block))
	if err != nil {
		return nil, err
	}
	if got, err := tomlServer([]byte(edited)); err != nil || !reflect.DeepEqual(got, want) {
		return nil, errInlineServers
	}
	return []byte(edited), nil
}
