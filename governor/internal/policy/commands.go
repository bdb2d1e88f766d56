package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
)

type commandRule struct {
	model.CommandRule
	root string // it holds only in this directory, if set
}

func (r commandRule) matches(argv []string) bool {
	wanted := r.Match
	for i := 0; i < len(argv) && len(wanted) > 0; i++ {
		// Which options take a value is not known, so any word after one may be its value.
		inOption := i > 0 && (strings.HasPrefix(argv[i], "-") || strings.HasPrefix(argv[i-1], "-") && !strings.Contains(argv[i-1], "="))
		if argv[i] == wanted[0] {
			wanted = wanted[1:]
		} else if !inOption || r.Decision == model.Allow {
			return false
		}
	}
	return len(wanted) == 0
}

// ruleCommand returns the zero ruling if no rule names the command.
func (p *Policy) ruleCommand(dir string, argv []string) (result Ruling) {
	for _, r := range p.commands {
		if r.matches(argv) && (r.root == "" || paths.Within(r.root, dir)) {
			result = result.And(Ruling{r.Decision, cmp.Or(r.Name, strings.Join(r.Match, " "))})
		}
	}
	return result
}

// assessCommands notes the call's commands that ask, and whether all are allowed.
func (p *Policy) assessCommands(risk *Risk, call model.Call) error {
	dir := paths.Real(call.Dir)
	allAllowed := true
	for _, argv := range slices.Concat(call.Commands, call.BeyondUndo) {
		ruling := p.ruleCommand(dir, argv)
		command := strings.Join(argv, " ")
		beyondUndo := slices.ContainsFunc(call.BeyondUndo, func(other []string) bool { return slices.Equal(argv, other) })
		switch {
		case ruling.Decision == model.Deny:
			return errDenied(ruling.Rule, command)
		case ruling.Decision == model.Allow:
			risk.Commands = ruling
			continue
		case ruling.Decision == model.Ask || beyondUndo:
			risk.ask(effects.WarnBeyondUndo, "what %.200q does is beyond undo", command)
		}
		allAllowed = false
	}
	if !allAllowed {
		risk.Commands = Ruling{}
	}
	return nil
}
