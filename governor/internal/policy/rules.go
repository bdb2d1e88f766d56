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

func strictness(d model.Decision) int {
	return slices.Index([]model.Decision{model.Allow, model.Ask, model.Deny}, d)
}

// A Rule is a model.Rule with its patterns compiled.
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

// concerns reports whether the rule is about this kind of act and this agent, wherever it is.
func (r *Rule) concerns(a Act) bool {
	return (len(r.Ops) == 0 || slices.Contains(r.Ops, a.Kind)) && (len(r.Agents) == 0 || slices.Contains(r.Agents, a.Agent))
}

func (r *Rule) matches(a Act) bool {
	if !r.concerns(a) {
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

// Actor names the rule as the audit log does.
func (r Ruling) Actor() string { return "rule " + r.Rule }

// RuleAct returns the zero ruling if no rule matches. A move into scratch is
// also ruled on as a delete, since nothing there is asked about or saved.
func (p *Policy) RuleAct(a Act) Ruling {
	ruling := p.ruleAct(a)
	if a.Kind != model.OpMove || !p.isScratchInside(a.Ends[1]) || p.isScratchInside(a.Ends[0]) {
		return ruling
	}
	a.Kind = model.OpDelete
	a.Ends = a.Ends[:1]
	asDelete := p.ruleAct(a)
	if asDelete == (Ruling{}) && ruling.Decision == model.Allow {
		return Ruling{}
	}
	return ruling.And(asDelete)
}

func (p *Policy) ruleAct(a Act) (result Ruling) {
	for _, r := range p.Rules {
		if r.matches(a) && p.meetsOrigin(r, a.Ends[0]) {
			result = result.And(Ruling{r.Decision, r.Name})
		}
	}
	return result
}
