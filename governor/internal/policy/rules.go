package policy

import (
	"cmp"
	"slices"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/operation"
)

// RuleCall returns the commands that ask, and the ruling of a call all of whose commands are allowed.
func RuleCall(p *Policy, call model.Call) (asked []string, allowed Ruling, err error) {
	dir, all := paths.Real(call.Dir), true
	for _, argv := range slices.Concat(call.Commands, call.BeyondUndo) {
		r, command := p.ruleCommand(dir, argv), strings.Join(argv, " ")
		beyondUndo := slices.ContainsFunc(call.BeyondUndo, func(other []string) bool { return slices.Equal(argv, other) })
		switch {
		case r.Decision == model.Deny:
			return nil, Ruling{}, failure.New(model.CodeDenied, "only the operator can change that rule", "rule %s denies %.200q", r.Rule, command)
		case r.Decision == model.Allow:
			allowed = r
			continue
		case r.Decision == model.Ask || beyondUndo:
			asked = Union(asked, []string{command})
		}
		all = false
	}
	if !all {
		allowed = Ruling{}
	}
	return asked, allowed, nil
}

func strictness(d model.Decision) int {
	return slices.Index([]model.Decision{model.Allow, model.Ask, model.Deny}, d)
}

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

type Rule struct {
	model.Rule
	anchors []string
	paths   pattern.Set
}

func compileRule(r model.Rule, anchors []string) (*Rule, error) {
	r.Name = cmp.Or(r.Name, "unnamed")
	if strictness(r.Decision) < 0 {
		return nil, failure.New(model.CodeInvalid, "give it Allow, Ask or Deny", "rule %s has the decision %q", r.Name, r.Decision)
	}
	for _, op := range r.Ops {
		if _, err := operation.Lookup(op); err != nil && !slices.Contains(operation.RuleNames(), string(op)) {
			return nil, failure.New(model.CodeInvalid, "use "+strings.Join(operation.RuleNames(), ", "), "rule %s names the unknown operation %q", r.Name, op)
		}
	}
	r.Roots = paths.RealAll(r.Roots)
	if r.Roots != nil {
		anchors = r.Roots
	}
	compiled := &Rule{Rule: r, anchors: anchors}
	if err := compiled.paths.Add(r.Paths, anchors); err != nil {
		return nil, failure.New(model.CodeInvalid, "correct the pattern", "rule %s: %v", r.Name, err)
	}
	return compiled, nil
}

// An Act is an operation as the rules see it.
type Act struct {
	Kind   model.OpKind
	Agent  string
	Ends   []confine.Path
	Size   int64
	Inside map[*Rule]bool // the rules whose paths match something in the directory, or where an entry was before the plan
}

func (r *Rule) matches(a Act) bool {
	if len(r.Ops) > 0 && !slices.Contains(r.Ops, a.Kind) || len(r.Agents) > 0 && !slices.Contains(r.Agents, a.Agent) {
		return false
	}
	// The size of a directory says nothing of the entry in it that the rule names.
	if r.MaxSize > 0 && a.Size > r.MaxSize && (!a.Inside[r] || len(r.Paths) == 0) {
		return false
	}
	if r.Decision == model.Allow {
		return !slices.ContainsFunc(a.Ends, func(p confine.Path) bool {
			return r.Roots != nil && !slices.Contains(r.Roots, p.Root()) || !r.Covers(p.String())
		})
	}
	return a.Inside[r] || slices.ContainsFunc(a.Ends, func(p confine.Path) bool {
		return r.Covers(p.String()) || p.Via() != "" && r.Covers(p.Via())
	})
}

// Covers reports whether the rule holds at path. Names count from the outermost
// anchor down, so a root inside a saved one sheds none of its rules.
func (r *Rule) Covers(path string) bool {
	return slices.ContainsFunc(r.anchors, func(anchor string) bool {
		return paths.Within(anchor, path) && (len(r.Paths) == 0 || r.paths.Covers(anchor, path))
	})
}

// A Ruling is a decision and the rule that gave it; none, if it asks by default.
type Ruling struct {
	Decision model.Decision
	Rule     string
}

// And returns the stricter of two rulings. The zero ruling is the loosest.
func (r Ruling) And(other Ruling) Ruling {
	if strictness(other.Decision) > strictness(r.Decision) {
		return other
	}
	return r
}

func (r Ruling) Actor() string { return "rule " + r.Rule }

// RuleAct returns the zero ruling if no rule matches.
func (p *Policy) RuleAct(a Act) (result Ruling) {
	for _, r := range p.Rules {
		if r.matches(a) && p.meetsOrigin(r, a.Ends[0]) {
			result = result.And(Ruling{r.Decision, r.Name})
		}
	}
	return result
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
