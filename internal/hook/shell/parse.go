package shell

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxBytes  = 1 << 20
	maxLevels = 64
	// A chain is one level to its author, but a tree as tall as it is long.
	maxHeight = 20_000
	// Far more than the parser needs for maxLevels, far less than a stack holds.
	maxFrames = 8192
)

func tooDeep() *RefusalError { return tooLarge("the command is nested more than 64 levels deep") }

func parse(text string) (*syntax.File, error) {
	if len(text) > maxBytes {
		return nil, tooLarge("the command is longer than 1 MiB")
	}
	if strings.Contains(text, "\x00") {
		return nil, unparsable(errors.New("it holds a NUL byte"))
	}
	source := &shallowReader{text: strings.NewReader(text)}
	tree, err := syntax.NewParser().Parse(source, "")
	if source.overflowed {
		return nil, tooDeep()
	}
	if err != nil {
		return nil, unparsable(err)
	}
	return tree, checkDepth(tree)
}

// A shallowReader stops feeding a parser that has recursed too far. Measuring
// the stack is exact, where counting brackets would be fooled by quoted text.
type shallowReader struct {
	text       io.Reader
	overflowed bool
}

func (r *shallowReader) Read(p []byte) (int, error) {
	var frame [1]uintptr
	if r.overflowed || runtime.Callers(maxFrames, frame[:]) > 0 {
		r.overflowed = true
		return 0, io.EOF
	}
	return r.text.Read(p[:min(len(p), 1024)])
}

func checkDepth(tree *syntax.File) (err error) {
	levels := []int{0}
	syntax.Walk(tree, func(n syntax.Node) bool {
		if n == nil {
			levels = levels[:len(levels)-1]
			return true
		}
		level := levels[len(levels)-1]
		if nests(n) {
			level++
		}
		switch glob, _ := n.(*syntax.ExtGlob); {
		case glob != nil && (strings.Contains(glob.Pattern.Value, "$(") || strings.Contains(glob.Pattern.Value, "`")):
			err = unknownCode("a command inside a pattern") // the parser keeps it as text
		case level > maxLevels:
			err = tooDeep()
		case len(levels) > maxHeight:
			err = tooLarge("the command chains too many steps")
		}
		if err != nil {
			return false
		}
		levels = append(levels, level)
		return true
	})
	return err
}

func nests(n syntax.Node) bool {
	switch n := n.(type) {
	case *syntax.Stmt:
		switch n.Cmd.(type) {
		case nil, *syntax.CallExpr, *syntax.BinaryCmd, *syntax.DeclClause:
			return false
		}
		return true
	case *syntax.ParamExp:
		return !n.Short
	case *syntax.CmdSubst, *syntax.ProcSubst, *syntax.ArithmExp, *syntax.ParenArithm, *syntax.ParenTest:
		return true
	}
	return false
}
