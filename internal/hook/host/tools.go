package host

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"
)

type (
	decoder  func(*input) Action
	pathRule func(in *input, key string) string
)

// An input is a tool's arguments and the directory that it runs in.
type input struct {
	object
	text string // in place of members, for a tool that takes plain text
	dir  string
}

func shell(in *input) Action {
	return Shell{Command: required[string](&in.object, "command")}
}

// shellIn is a shell with an argument that may name another directory to run in.
func shellIn(keys ...string) decoder {
	return func(in *input) Action {
		if key := in.firstOf(keys...); optional[string](&in.object, key) != "" {
			in.dir = plainPath(in, key)
		}
		return shell(in)
	}
}

func write(path pathRule, pathKey, contentKey string) decoder {
	return func(in *input) Action {
		return Write{Path: path(in, pathKey), Content: required[string](&in.object, contentKey)}
	}
}

// editKeys are the names that a host gives to the arguments of an [Edit].
type editKeys struct{ path, old, new, all string }

func edit(path pathRule, keys editKeys) decoder {
	return func(in *input) Action {
		return Edit{
			Path: path(in, keys.path),
			Old:  required[string](&in.object, keys.old),
			New:  required[string](&in.object, keys.new),
			// Older versions of Gemini CLI give a count instead of a flag.
			All: optional[bool](&in.object, keys.all) || optional[int](&in.object, "expected_replacements") > 1,
		}
	}
}

func applyPatch(key string) decoder {
	return func(in *input) Action { return Patch{Text: required[string](&in.object, key)} }
}

func opaque(pathKeys ...string) decoder {
	return func(in *input) Action {
		return Opaque{Path: plainPath(in, in.firstOf(pathKeys...)), Arguments: in.canonical()}
	}
}

// canonical returns JSON that is equal for equal arguments. Decoding and
// encoding again sorts the keys and evens out the escapes.
func (in *input) canonical() string {
	if in.members == nil {
		return in.text
	}
	values := make(map[string]any)
	for key, raw := range in.members {
		decoder := json.NewDecoder(bytes.NewReader(raw))
		decoder.UseNumber()
		var value any
		if decoder.Decode(&value) != nil {
			in.fail(key, "is not JSON")
		}
		values[key] = value
	}
	return string(bytes.TrimSpace(encode(values)))
}

// plainPath makes a path absolute as the hosts do: by its text alone, so that
// "link/.." is the directory that holds the link.
func plainPath(in *input, key string) string {
	path := required[string](&in.object, key)
	switch {
	case path == "":
		in.fail(key, "is empty")
	case strings.ContainsRune(path, 0):
		in.fail(key, "holds a NUL byte")
	case path == "~" || strings.HasPrefix(path, "~/"):
		in.fail(key, "starts with ~, which hosts read in different ways; give an absolute path")
	case filepath.IsAbs(path):
		return filepath.Clean(path)
	}
	return filepath.Join(in.dir, path)
}
