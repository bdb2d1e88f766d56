package host

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

// An Action is what a tool would do: one of the types in this file. Every path
// in one is absolute.
type Action interface{ action() }

// Shell runs a command in the call's directory.
type Shell struct{ Command string }

// Write creates a file or replaces all of it.
type Write struct{ Path, Content string }

// Edit replaces text in a file.
type Edit struct {
	Path string
	Old  string // empty to create the file
	New  string
	All  bool // every match, where otherwise there must be exactly one
}

// Patch applies text in Codex's apply_patch format to the call's directory.
type Patch struct{ Text string }

// Opaque changes one file in a way that cannot be computed beforehand.
type Opaque struct {
	Path string
	// Arguments is JSON that is equal for two calls exactly when they ask for
	// the same change, whatever their spacing and order of keys.
	Arguments string
}

// Delete removes one file.
type Delete struct{ Path string }

// RemoveWorktree removes the git worktree that the tool runs in, and its branch.
type RemoveWorktree struct {
	Force bool // even if that loses commits or changes
}

// Unknown is a tool that we know nothing about, such as another MCP server's.
// It may write anywhere.
type Unknown struct{ Arguments string }

func (Shell) action()          {}
func (Write) action()          {}
func (Edit) action()           {}
func (Patch) action()          {}
func (Opaque) action()         {}
func (Delete) action()         {}
func (RemoveWorktree) action() {}
func (Unknown) action()        {}

// ErrInexact means that an edit does not match the file as it is written.
var ErrInexact = errors.New("the edit does not match the file")

// Apply returns what the edit makes of a file's content, which is empty for a
// missing file. An edit written with LF also matches a file with CRLF. No other
// byte changes, where a host might also tidy a newline.
//
// An error matches [ErrInexact], and does not mean that the host would fail
// too: hosts fall back on fuzzy matching, and Gemini CLI looks for a missing
// file in other folders. Block such a call, or, if the file exists, govern it
// as [Edit.Opaque].
func (e Edit) Apply(content []byte) ([]byte, error) {
	if e.Old == "" {
		if len(content) > 0 {
			return nil, fmt.Errorf("%w: it would create %q, which exists; give the text to replace", ErrInexact, e.Path)
		}
		return []byte(e.New), nil
	}
	from := e.Old
	to := e.New
	if crlf := bytes.Count(content, []byte("\r\n")); crlf > 0 {
		onlyCRLF := crlf == bytes.Count(content, []byte("\n"))
		if onlyCRLF || !bytes.Contains(content, []byte(from)) {
			toCRLF := strings.NewReplacer("\r\n", "\r\n", "\n", "\r\n")
			from = toCRLF.Replace(from)
			to = toCRLF.Replace(to)
		}
	}
	switch n := bytes.Count(content, []byte(from)); {
	case n == 0:
		return nil, fmt.Errorf("%w: the text to replace is not in %q; read the file again", ErrInexact, e.Path)
	case n > 1 && !e.All:
		return nil, fmt.Errorf("%w: the text to replace is in %q %d times; give more of it", ErrInexact, e.Path, n)
	}
	return bytes.ReplaceAll(content, []byte(from), []byte(to)), nil
}

// Opaque returns the edit as a change whose result is left to the host.
func (e Edit) Opaque() Opaque {
	return Opaque{Path: e.Path, Arguments: string(bytes.TrimSpace(encode(struct {
		Path string `json:"file_path"`
		Old  string `json:"old_string"`
		New  string `json:"new_string"`
		All  bool   `json:"replace_all"`
	}(e))))}
}
