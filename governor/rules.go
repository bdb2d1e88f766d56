package governor

import (
	"cmp"
	"slices"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// A Decision is what a rule or an approver says.
type Decision string

// Among rules that match, Deny beats Ask beats Allow.
const (
	Allow Decision = "allow" // run it now
	Ask   Decision = "ask"   // leave it to a person
	Deny  Decision = "deny"
)

func (d Decision) strictness() int { return slices.Index([]Decision{Allow, Ask, Deny}, d) }

// A Rule decides the operations that meet all of its conditions; an empty
// condition is met by all. An operation that no rule matches asks, a plan takes
// its strictest operation, and no rule outranks the gate.
type Rule struct {
	Name     string // for the audit log and for messages
	Decision Decision
	// Ops are kinds of operation. A move that replaces a file is also an overwrite of that file.
	Ops []OpKind
	// Paths are patterns. To allow, they must cover both ends of a move; to ask
	// or deny, either end, anything inside a directory, or where the plan found it.
	Paths   []string
	Agents  []string
	MaxSize int64 // bytes, before and after
	// Roots are where the rule holds. To allow, the operation's own root must be among them.
	Roots []string
}

// A CommandRule decides the shell commands that start with the words of Match.
// To ask or deny, options may stand between them, as in "kubectl -n prod delete".
type CommandRule struct {
	Name     string
	Decision Decision
	Match    []string

	root string // it holds only in this directory, if set
}

func (r CommandRule) matches(argv []string) bool {
	wanted := r.Match
	for i := 0; i < len(argv) && len(wanted) > 0; i++ {
		// Which options take a value is not known, so any word after one may be its value.
		inOption := i > 0 && (strings.HasPrefix(argv[i], "-") || strings.HasPrefix(argv[i-1], "-") && !strings.Contains(argv[i-1], "="))
		if argv[i] == wanted[0] {
			wanted = wanted[1:]
		} else if !inOption || r.Decision == Allow {
			return false
		}
	}
	return len(wanted) == 0
}

type rule struct {
	Rule
	anchors []string
	paths   pattern.Set
}

func compileRule(r Rule, anchors []string) (*rule, error) {
	r.Name = cmp.Or(r.Name, "unnamed")
	if r.Decision.strictness() < 0 {
		return nil, newError(CodeInvalid, "give it Allow, Ask or Deny", "rule %s has the decision %q", r.Name, r.Decision)
	}
	if r.Roots = paths.RealAll(r.Roots); r.Roots != nil {
		anchors = r.Roots
	}
	compiled := &rule{Rule: r, anchors: anchors}
	if err := compiled.paths.Add(r.Paths, anchors); err != nil {
		return nil, newError(CodeInvalid, "correct the pattern", "rule %s: %v", r.Name, err)
	}
	return compiled, nil
}

// An act is an operation as the rules see it.
type act struct {
	kind   OpKind
	agent  string
	ends   []confine.Path
	size   int64
	inside map[*rule]bool // the rules whose paths match something in the directory, or where an entry was before the plan
}

func (r *rule) matches(a act) bool {
	if len(r.Ops) > 0 && !slices.Contains(r.Ops, a.kind) || len(r.Agents) > 0 && !slices.Contains(r.Agents, a.agent) {
		return false
	}
	// The size of a directory says nothing of the entry in it that the rule names.
	if r.MaxSize > 0 && a.size > r.MaxSize && (!a.inside[r] || len(r.Paths) == 0) {
		return false
	}
	if r.Decision == Allow {
		return !slices.ContainsFunc(a.ends, func(p confine.Path) bool {
			return r.Roots != nil && !slices.Contains(r.Roots, p.Root()) || !r.covers(p.String())
		})
	}
	return a.inside[r] || slices.ContainsFunc(a.ends, func(p confine.Path) bool {
		return r.covers(p.String()) || p.Via() != "" && r.covers(p.Via())
	})
}

// covers reports whether the rule holds at path. Names count from the outermost
// anchor down, so a root inside a saved one sheds none of its rules.
func (r *rule) covers(path string) bool {
	return slices.ContainsFunc(r.anchors, func(anchor string) bool {
		return paths.Within(anchor, path) && (len(r.Paths) == 0 || r.paths.Covers(anchor, path))
	})
}

// A ruling is a decision and the rule that gave it; none, if it asks by default.
type ruling struct {
	decision Decision
	rule     string
}

// and returns the stricter of two rulings. The zero ruling is the loosest.
func (r ruling) and(other ruling) ruling {
	if other.decision.strictness() > r.decision.strictness() {
		return other
	}
	return r
}

func (r ruling) actor() string { return "rule " + r.rule }

// rule returns the zero ruling if no rule matches.
func (p *policy) rule(a act) (result ruling) {
	for _, r := range p.rules {
		if r.matches(a) {
			result = result.and(ruling{r.Decision, r.Name})
		}
	}
	return result
}

// ruleCommand returns the zero ruling if no rule names the command.
func (p *policy) ruleCommand(dir string, argv []string) (result ruling) {
	for _, r := range p.commands {
		if r.matches(argv) && (r.root == "" || paths.Within(r.root, dir)) {
			result = result.and(ruling{r.Decision, cmp.Or(r.Name, strings.Join(r.Match, " "))})
		}
	}
	return result
}
