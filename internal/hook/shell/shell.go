// Package shell works out what a shell command would do to files, without
// running any of it.
//
// It follows the command step by step over a view of the disk that remembers
// what the earlier steps did. Where a step may or may not run, it reports what
// either outcome would destroy. It knows nothing of roots or rules.
//
// For example, take
//
//	mkdir -p old && mv a.txt old/; rm -r old
//
// The mkdir adds a directory to the view, and the mv puts a.txt in it. Nothing in
// the view has the name a.txt any more, but the node old/a.txt remembers where its
// content really lies. So the rm is reported as putting a.txt at risk.
//
// Text that only running the command would tell, such as "$OUT", is replaced by
// a marker called unknown, which passes through expansion like any text. A program
// that would destroy a path with the marker in it refuses the whole command.
//
// An analyzer walks the syntax tree (flow.go, loops.go), expands words (words.go)
// and keeps the shell's variables and directory in a state. Each simple command
// becomes a call, and programs.go finds the function that describes its program.
// That function changes the view (disk.go, node.go) through effects.go.
//
// It does not look into scripts, interpreters or programs that it has no entry
// for, and does not know the aliases and functions of the user's own shell.
package shell

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"mvdan.cc/sh/v3/syntax"
)

// Env is where a command would run. Every other variable counts as unknown.
type Env struct {
	Dir     string // the working directory; unknown unless absolute
	Home    string // $HOME; unknown when empty
	TempDir string // $TMPDIR; empty when it is not set
	// HostVars are variables that the hook was given, and the command may not be.
	HostVars map[string]string
	// Zsh says that the shell may be zsh. A word that it reads otherwise than bash is then unknown.
	Zsh bool
	// BSD says that a program may be BSD's, as on macOS, or GNU's. Both are then judged.
	BSD bool
}

// A Kind is what an [Effect] does to its path.
type Kind string

// The first three kinds act on something that exists before the command runs.
const (
	Delete    Kind = "delete"
	Move      Kind = "move"
	Overwrite Kind = "overwrite"
	Create    Kind = "create"
	Append    Kind = "append"
	Metadata  Kind = "metadata"
)

// Destructive reports whether k is a delete, a move or an overwrite.
func (k Kind) Destructive() bool { return k == Delete || k == Move || k == Overwrite }

// An Effect is one change to one path.
type Effect struct {
	Kind Kind
	// Path is absolute, with the links on the way to it resolved. It is itself a
	// link only where the step acts on the link. An earlier step may have made it.
	Path string
	// Named is the absolute path as the command spelled it, not cleaned.
	Named string
	// To is the full new path of a move.
	To string
	// Recursive extends the effect to all below a directory. On an overwrite it
	// says that any file there may be written, and which is not known.
	Recursive bool
	// Replace is set when a move lands on something that exists.
	Replace bool
	// AtRisk lists what the step destroys, by the paths those files have before
	// the command starts: after "mv a b", deleting b puts a at risk.
	AtRisk []string
	// Moved lists what a move carries, by the same paths as AtRisk.
	Moved []string
}

// An Ask is a command whose damage no copy of a file can undo.
type Ask struct {
	Command []string
	Reason  string
}

// An Analysis is what a command would do.
type Analysis struct {
	// Effects are in the order of the command's steps.
	Effects []Effect
	// Searches are its changes to files that only running it would name.
	Searches []Search
	// IsPlan says that the command does nothing but its Effects, that these are
	// all deletes and moves, and that each of them would succeed.
	IsPlan bool
	// Commands holds each distinct simple command, without wrappers, the
	// program's directory or git's own options. Computed text reads "…".
	Commands [][]string
	// BeyondUndo lists the commands that need consent whatever their effects.
	BeyondUndo []Ask

	tree *syntax.File
}

// AtRisk returns the sorted paths of everything that the command would destroy.
func (a Analysis) AtRisk() []string {
	var paths []string
	for _, e := range a.Effects {
		paths = append(paths, e.AtRisk...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Analyze reads command as bash would. Every error is a [*RefusalError].
//
// The only program it starts is git, to ask what a destructive git command
// would lose or what an alias stands for.
func Analyze(ctx context.Context, command string, env Env) (analysis Analysis, err error) {
	// The expander can panic on what the parser accepts.
	defer func() {
		if cause := recover(); cause != nil {
			analysis = Analysis{}
			err = unparsable(fmt.Errorf("%w: %v", errPanic, cause))
		}
	}()
	tree, err := parse(command)
	if err != nil {
		return Analysis{}, err
	}
	if !path.IsAbs(env.Dir) {
		env.Dir = unknown
	}
	// The first pass reads the command as a plan, in which every step succeeds. If
	// it turns out not to be one, the second pass allows for any step to fail.
	analysis, err = newAnalyzer(ctx, env, true).analyze(tree)
	if !errors.Is(err, errNotPlan) {
		return analysis, err
	}
	pass := newAnalyzer(ctx, env, false)
	if _, err := pass.analyze(tree); err != nil {
		return Analysis{}, err
	}
	if err := pass.addTempFailures(); err != nil {
		return Analysis{}, err
	}
	return pass.result, nil
}
