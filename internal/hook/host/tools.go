package host

import (
	"bytes"
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf8"
)

// A tool is one that can change a file. Hosts that share a tool's name must
// share its arguments.
type tool struct {
	name   string
	decode decoder
}

type (
	decoder  func(*input) Action
	pathRule func(in *input, key string) string
)

// An input is a tool's arguments and the directory that it runs in.
type input struct {
	object
	dir string
}

func shell(in *input) Action {
	return Shell{Command: required[string](&in.object, "command")}
}

// shellIn is a shell whose argument key may name another directory to run in.
func shellIn(key string) decoder {
	return func(in *input) Action {
		if optional[string](&in.object, key) != "" {
			in.dir = plainPath(in, key)
		}
		return shell(in)
	}
}

// monitor watches either a command or a WebSocket.
func monitor(in *input) Action {
	if in.has("ws") && !in.has("command") {
		return nil
	}
	return shell(in)
}

func write(path pathRule) decoder {
	return func(in *input) Action {
		return Write{Path: path(in, "file_path"), Content: required[string](&in.object, "content")}
	}
}

func edit(path pathRule, allKey string) decoder {
	return func(in *input) Action {
		return Edit{
			Path: path(in, "file_path"),
			Old:  required[string](&in.object, "old_string"),
			New:  required[string](&in.object, "new_string"),
			// Older versions of Gemini CLI give a count instead of a flag.
			All: optional[bool](&in.object, allKey) || optional[int](&in.object, "expected_replacements") > 1,
		}
	}
}

func applyPatch(in *input) Action {
	return Patch{Text: required[string](&in.object, "command")}
}

func opaque(pathKey string) decoder {
	return func(in *input) Action {
		// Decoding and encoding again sorts the keys and evens out the escapes.
		values := make(map[string]any)
		for key, raw := range in.members {
			dec := json.NewDecoder(bytes.NewReader(raw))
			dec.UseNumber()
			var value any
			if dec.Decode(&value) != nil {
				in.fail(key, "is not JSON")
			}
			values[key] = value
		}
		return Opaque{Path: plainPath(in, pathKey), Arguments: string(bytes.TrimSpace(encode(values)))}
	}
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

// guessedPath is for Gemini CLI's file tools, which undo percent escapes and may
// drop a leading @. Taken literally, such a path would look like a new file
// while the host wrote over an old one.
func guessedPath(in *input, key string) string {
	if strings.HasPrefix(optional[string](&in.object, key), "@") {
		in.fail(key, "starts with @, which the host may drop; give an absolute path")
	}
	path := plainPath(in, key)
	if decoded, err := url.PathUnescape(path); err == nil && decoded != path && utf8.ValidString(decoded) {
		in.fail(key, "holds a percent escape, which the host may decode; write the plain name, or use the request_overwrite tool")
	}
	return path
}
