package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/filegov/filegov/internal/hook/patch"
)

// applyPatch is the program that Codex puts on its shell's PATH.
func applyPatch(c *call) {
	if isLonePatch(c.tree) {
		return
	}
	text := strings.Join(c.args, " ")
	if text == "" {
		text = c.read(c.streams.in)
	}
	p, err := patch.Parse(text)
	if err != nil || !known(text) {
		refusal := unknownCode("what the patch changes")
		refusal.Hint = "give it to the apply_patch tool, as a call of its own"
		c.stop(refusal)
	}
	for _, section := range p.Sections() {
		switch {
		case section.Op == patch.Delete:
			c.discard(section.Path)
		case section.MoveTo != "":
			c.write(section.MoveTo)
			c.discard(section.Path)
		default:
			c.write(section.Path)
		}
	}
}

// isLonePatch reports whether a command is just a heredoc into apply_patch,
// perhaps after a cd. Codex does not run that: it sends the patch to its own
// tool, and to the hook a second time.
func isLonePatch(tree *syntax.File) bool {
	if len(tree.Stmts) != 1 {
		return false
	}
	stmt := tree.Stmts[0]
	if chain, ok := stmt.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt {
		if cd := plainWords(chain.X); len(cd) != 2 || cd[0] != "cd" || cd[1] == "" || chain.X.Redirs != nil {
			return false
		}
		stmt = chain.Y
	}
	words := plainWords(stmt)
	return len(words) == 1 && (words[0] == "apply_patch" || words[0] == "applypatch") && len(stmt.Redirs) == 1 && stmt.Redirs[0].Op == syntax.Hdoc
}

// plainWords returns the words of a simple command, with "" for each that is not bare text.
func plainWords(stmt *syntax.Stmt) (words []string) {
	if simple, ok := stmt.Cmd.(*syntax.CallExpr); ok && simple.Assigns == nil && !stmt.Negated && !stmt.Background {
		for _, word := range simple.Args {
			words = append(words, word.Lit())
		}
	}
	return words
}
