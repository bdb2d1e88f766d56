package shell

import (
	"context"
	"errors"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxWork bounds the steps, words and directory entries of one analysis.
const maxWork = 1_000_000

// An analyzer makes one pass over a command. Its first error ends the pass.
type analyzer struct {
	ctx  context.Context
	env  Env
	tree *syntax.File
	disk *disk
	err  error

	// planning holds while the command is read as a plan.
	planning bool
	// opaque is set once a step has run whose new files, if any, are not in the view of the disk.
	opaque bool
	// probing holds while [call.harmless] tries a command with some of its words left unknown.
	probing bool
	// guessing holds during any reading of a command but the first. See readings.go.
	guessing bool
	// filtering holds while output is read by a program that may drop any line of it.
	filtering bool
	// zsh holds while the shell that runs the code may be zsh.
	zsh bool
	// failingTemp is the number, from 1, of the first mktemp that fails; 0 if none does.
	failingTemp int
	// substitutionFailed says that the latest command substitution cannot have succeeded.
	substitutionFailed bool
	earlier            gitHistory
	step               *syntax.Stmt // the simple command that is being followed

	result   Analysis
	commands map[string]bool
	reported map[effectKey]bool

	work, depth, temporaries int
	streams                  streams
	frame                    *frame
}

func newAnalyzer(ctx context.Context, env Env, planning bool) *analyzer {
	return &analyzer{
		ctx: ctx, env: env, disk: newDisk(), planning: planning, zsh: env.Zsh,
		commands: map[string]bool{}, reported: map[effectKey]bool{},
	}
}

func (a *analyzer) analyze(tree *syntax.File) (Analysis, error) {
	a.tree = tree
	a.subshell(initialState(a.env), func(s *state) outcome { return a.topLevel(s, tree.Stmts) })
	if !a.spend(0) {
		if refusal, ok := errors.AsType[*RefusalError](a.err); ok {
			refusal.nameStep()
		}
		return Analysis{}, a.err
	}
	a.result.IsPlan = a.planning && len(a.result.Effects) > 0
	a.result.tree = tree
	return a.result, nil
}

func (a *analyzer) stop(err error) {
	if a.err != nil {
		return
	}
	a.err = err
	if refusal, ok := errors.AsType[*RefusalError](err); ok {
		refusal.step = a.step
	}
}

// notPlan notes that the command does something that no plan does.
func (a *analyzer) notPlan() {
	if a.planning {
		a.stop(errNotPlan)
	}
}

// spend accounts for work and reports whether the pass may go on.
func (a *analyzer) spend(work int) bool {
	a.work += work
	if a.work > maxWork {
		a.stop(tooLarge("the command expands to too many steps or files"))
	}
	if err := a.ctx.Err(); err != nil {
		late := tooLarge("the command could not be analysed in time")
		late.cause = errors.Join(ErrTooLarge, err)
		a.stop(late)
	}
	return a.err == nil
}

// nested follows code that the syntax tree does not nest: a function, a script
// in a string, a wrapped command.
func (a *analyzer) nested(run func()) {
	a.depth++
	if a.depth > maxLevels {
		a.stop(tooDeep())
	}
	if a.err == nil {
		run()
	}
	a.depth--
}

// script follows shell code that the command holds as text.
func (a *analyzer) script(s *state, text string) (out outcome) {
	if !a.spend(len(text) / 8) {
		return out
	}
	tree, err := parse(text)
	if err != nil {
		a.stop(err)
	}
	a.nested(func() { out = a.list(s, tree.Stmts) })
	return out
}

// record adds a simple command to the result, and returns it as it is shown there.
func (a *analyzer) record(argv []string) []string {
	shown := slices.Clone(argv)
	for i := range shown {
		shown[i] = display(shown[i])
	}
	if key := strings.Join(shown, "\x00"); !a.commands[key] {
		a.commands[key] = true
		a.result.Commands = append(a.result.Commands, shown)
	}
	return shown
}
