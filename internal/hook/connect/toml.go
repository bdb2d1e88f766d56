package connect

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

const serversTable = "mcp_servers"

// A table is decoded TOML, whose keys are the user's and so have no Go type.
type table = map[string]any

var errInlineServers = fmt.Errorf("%s is written inline, and cannot be edited; give each server a [%[1]s.NAME] table", serversTable)

// tomlServer returns our entry, or nil if there is none.
func tomlServer(content []byte) (table, error) {
	var doc table // a struct would match keys in any case, which Codex does not
	err := toml.Unmarshal(bytes.TrimPrefix(content, []byte(byteOrderMark)), &doc)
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
	entry["command"], entry["args"] = s.command, s.args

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

// replaceTOMLServer takes out the lines of our entry, and puts block where its
// header was, or else at the end.
func replaceTOMLServer(content, block []byte) ([]byte, error) {
	want, err := tomlServer(block)
	if err != nil {
		return nil, err
	}
	newline := []byte(newlineOf(content))
	block = bytes.ReplaceAll(block, []byte("\n"), newline)
	text := bytes.TrimPrefix(content, []byte(byteOrderMark))
	head, tail := cutTOMLServer(text)
	switch {
	case len(block) == 0 && len(tail) == 0 && bytes.HasSuffix(head, bytes.Repeat(newline, 2)):
		head = bytes.TrimSuffix(head, newline)
	case len(block) > 0 && len(tail) > 0:
		block = append(block, newline...)
	case len(block) > 0 && len(head) > 0:
		for !bytes.HasSuffix(head, bytes.Repeat(newline, 2)) {
			head = append(head, newline...)
		}
	}
	edited := slices.Concat(content[:len(content)-len(text)], head, block, tail)
	if got, err := tomlServer(edited); err != nil || !reflect.DeepEqual(got, want) {
		return nil, errInlineServers
	}
	return edited, nil
}

// cutTOMLServer returns valid TOML without our entry, split at its first header.
// Comments on lines of their own all stay.
func cutTOMLServer(text []byte) (head, tail []byte) {
	var (
		header []string
		start  int     // of the lines not yet handed out
		ours   bool    // whether those are ours
		kept   = &head // where they go if not
	)
	p := unstable.Parser{KeepComments: true}
	for p.Reset(text); p.NextExpression(); {
		expr := p.Expression()
		key, offset := keyOf(expr)
		lineStart := bytes.LastIndexByte(text[:offset], '\n') + 1
		if !ours {
			*kept = append(*kept, text[start:lineStart]...)
		}
		isHeader := expr.Kind == unstable.Table || expr.Kind == unstable.ArrayTable
		if isHeader {
			header = key
		} else if expr.Kind == unstable.KeyValue {
			key = slices.Concat(header, key)
		}
		start, ours = lineStart, len(key) >= 2 && key[0] == serversTable && key[1] == Name
		if ours && isHeader {
			kept = &tail
		}
	}
	if !ours {
		*kept = append(*kept, text[start:]...)
	}
	return head, tail
}

// keyOf returns the parts of an expression's key, and an offset in its first line.
func keyOf(expr *unstable.Node) (key []string, offset uint32) {
	if expr.Kind == unstable.Comment {
		return nil, expr.Raw.Offset
	}
	for parts := expr.Key(); parts.Next(); {
		key, offset = append(key, string(parts.Node().Data)), parts.Node().Raw.Offset
	}
	return key, offset
}
