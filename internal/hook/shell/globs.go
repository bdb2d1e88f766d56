package shell

import (
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func hasGlobStar(part syntax.WordPart) bool {
	lit, ok := part.(*syntax.Lit)
	return ok && strings.Contains(lit.Value, "**/")
}

// otherGlobbing stands among the glob options for any that is not followed.
const otherGlobbing = unknown

func (s *state) globsAsBash() bool { return allKnown(s.shopt) }

func hasExtGlob(text string) bool {
	return slices.ContainsFunc([]string{"!(", "@(", "+(", "*(", "?("}, func(open string) bool { return strings.Contains(text, open) })
}

// splits reports whether word has an unquoted expansion, whose value is read as a pattern.
func splits(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		switch part.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst:
			return true
		}
		return false
	})
}

// foreignPattern reports whether a shell may match files with a word that the
// expander would take as text. The host's shell may be zsh, with any options.
func foreignPattern(word *syntax.Word, s *state) bool {
	bare := ""
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			bare += lit.Value
		} else {
			bare += "_"
		}
	}
	_, afterStar, _ := strings.Cut(bare, "*")
	return hasExtGlob(bare) ||
		strings.Contains("/"+bare, "/^") || // all but
		strings.Contains(strings.TrimRight(afterStar, "~"), "~") || // except
		strings.Contains(bare, "***/") || // descends through links
		strings.Contains(bare, "[=") || strings.Contains(bare, "[[.") || // collation classes
		!s.globsAsBash() && strings.ContainsAny(bare, "^#")
}

// explodes reports whether the braces of word give more words than the expander allows.
func explodes(word *syntax.Word) bool {
	braces := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			braces += strings.Count(lit.Value, "{")
		}
	}
	split := *word
	if braces > maxBraces || !syntax.SplitBraces(&split) {
		return braces > maxBraces
	}
	parts := 0
	for w, err := range expand.BracesSeq(nil, &split) {
		if err != nil {
			return true
		}
		parts += len(w.Parts)
		if parts > maxWork {
			return true
		}
	}
	return false
}

// tildeAfterEquals expands the tilde of "of=~/file", which bash does and the expander does not.
func tildeAfterEquals(word *syntax.Word, s *state) *syntax.Word {
	if lit, ok := word.Parts[0].(*syntax.Lit); ok {
		if name, rest, ok := strings.Cut(lit.Value, "=~/"); ok && syntax.ValidName(name) {
			head := []syntax.WordPart{&syntax.SglQuoted{Value: name + "=" + s.get("HOME").Str}, &syntax.Lit{Value: "/" + rest}}
			return &syntax.Word{Parts: append(head, word.Parts[1:]...)}
		}
		if lit.Value == "~+" || lit.Value == "~-" || strings.HasPrefix(lit.Value, "~+/") || strings.HasPrefix(lit.Value, "~-/") {
			return &syntax.Word{Parts: append([]syntax.WordPart{&syntax.Lit{Value: unknown}}, word.Parts...)}
		}
	}
	return word
}

// climbsBack reports whether a path has ".." after a name, which may be a link.
func climbsBack(name string) bool {
	parts := strings.Split(name, "/")
	first := slices.IndexFunc(parts, func(p string) bool { return p != ".." && p != "." && p != "" })
	return first >= 0 && slices.Contains(parts[first:], "..")
}

func unquoteGlob(name string) string {
	return strings.NewReplacer(`\[`, "[", `\]`, "]", `\*`, "*", `\?`, "?", `\\`, `\`).Replace(name)
}

func (a *analyzer) physicalDir(s *state) string {
	if !known(s.dir) {
		return "/" + unknown
	}
	return a.disk.resolve(s.dir, true).path()
}

func (x *expansion) readDir(name string) ([]fs.DirEntry, error) {
	x.globbed = true
	x.blind = x.blind || !known(name)
	// The expander leaves its own escapes in a quoted directory such as "[id]".
	if plain := unquoteGlob(name); plain != name && !x.disk.resolve(name, true).exists() {
		name = plain
		x.escaped = true
	}
	dir := x.disk.resolve(name, true)
	switch {
	case !known(name) || !dir.exists():
		return nil, fs.ErrNotExist
	case dir.kind != directory:
		return nil, syscall.ENOTDIR
	}
	var entries []fs.DirEntry
	for _, child := range x.entries(dir) {
		entries = append(entries, child)
	}
	return entries, x.err
}
