package governor

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A simulation runs a plan against the gate, the rules and a model of the disk.
// The request and its approval each run one, so that preview and execution
// cannot disagree.
type simulation struct {
	*policy
	ctx      context.Context
	scope    Scope
	dir      string
	tree     *tree
	progress *meter

	// content receives what overwrites write. It is nil when a sealed plan is
	// checked again, and spans then says where each operation's content is.
	content *pending.Content
	spans   []*span
	edited  map[*span][]byte // content that a later edit may build on; nil if there is none
	// atRisk takes each operation on its own, as a change that a host will make.
	atRisk bool
	// unruled decides an operation that no rule matches. If it is zero, that asks.
	unruled ruling

	effects  []Effect
	facts    []fact
	roots    []string
	ruling   ruling
	warnings warnings
	refusals []refusal
}

// A fact is what an operation rested on when it was simulated.
type fact struct {
	Recursive bool
	Replace   bool
	Target    string // the seal of what is at the path; "" for nothing
	Replaced  string // and of what is at the destination
	Content   *span
	// Base is the file on the disk that an overwrite is shown as a change to.
	Base string

	newest string // the file in the target that changed last
}

type refusal struct {
	Problem
	hint string
}

func (g *Governor) simulation(ctx context.Context, pol *policy, scope Scope) *simulation {
	return &simulation{policy: pol, ctx: ctx, scope: scope, tree: newTree(pol.gate), progress: g.meter(TaskChecking)}
}

// run simulates ops in order. Operations that are refused are noted and passed
// over, so that all of them can be reported; the error is for anything else.
func (s *simulation) run(ops []Op) error {
	defer s.progress.finish()
	defer s.warnings.close()
	if slices.ContainsFunc(ops, func(op Op) bool { return op.Edits != nil }) {
		s.edited = map[*span][]byte{}
	}
	s.effects, s.facts = make([]Effect, len(ops)), make([]fact, len(ops))
	for i, op := range ops {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		err := s.step(i, op)
		if err == nil {
			continue
		}
		if e := asError(err); e.Code == CodeFailed || e.Code == CodeTooLarge || e.Code == CodeDamaged {
			return e
		}
		s.refusals = append(s.refusals, newRefusal(i, op.Path, err))
	}
	return nil
}

func (s *simulation) step(i int, op Op) error {
	s.facts[i] = fact{Recursive: op.Recursive, Replace: op.Replace}
	if s.content != nil {
		if err := op.check(); err != nil {
			return err
		}
	}
	switch {
	case op.Kind == OpDelete:
		return s.delete(i, op)
	case op.Kind == OpMove:
		return s.move(i, op)
	case s.atRisk:
		return s.rewrite(i, op)
	}
	return s.overwrite(i, op)
}

func newRefusal(i int, path string, err error) refusal {
	e := asError(err)
	r := refusal{Problem{Path: path, Code: e.Code, Message: e.Message}, e.Hint}
	if len(e.Problems) == 1 {
		r.Problem = e.Problems[0]
	}
	if protected, ok := errors.AsType[*confine.ProtectedError](err); ok {
		r.Path, r.Rule = protected.Path, protected.Rule
	}
	r.Problem = r.withRawPath()
	r.Op = i + 1
	return r
}

// refusalOf returns one error for all refusals of a plan of total operations, or nil.
func refusalOf(refusals []refusal, total int) error {
	if len(refusals) == 0 {
		return nil
	}
	// The gate and the rules speak before mistakes in the plan.
	lead := refusals[max(0, slices.IndexFunc(refusals, func(r refusal) bool { return r.Code.byPolicy() }))]
	e := &Error{Code: lead.Code, Hint: "nothing was parked; " + lead.hint}
	for _, r := range refusals {
		if total > 1 {
			r.Message = fmt.Sprintf("operation %d: %s", r.Op, r.Message)
		}
		e.Message, e.Problems = r.Message, append(e.Problems, r.Problem)
	}
	if len(refusals) > 1 {
		e.Message = fmt.Sprintf("%d of %d operations were refused", len(refusals), total)
	}
	return e
}

func (c Code) byPolicy() bool { return c == CodeOutsideRoot || c == CodeProtected || c == CodeDenied }

// resolve gates a path as typed, and returns what is there, if anything.
func (s *simulation) resolve(typed string, follow bool) (confine.Path, *node, error) {
	abs, err := s.gate.Absolute(typed, s.dir)
	if err != nil {
		return confine.Path{}, nil, err
	}
	path, err := s.gate.Resolve(abs, confine.ResolveOptions{Follow: follow, View: s.tree})
	if err != nil {
		return confine.Path{}, nil, err
	}
	if root := path.Root(); !slices.Contains(s.roots, root) {
		s.roots = append(s.roots, root)
	}
	n, err := s.tree.find(path.String())
	return path, n, err
}

// existing is resolve for a path that must lead to something.
func (s *simulation) existing(typed string, follow bool) (confine.Path, *node, error) {
	path, n, err := s.resolve(typed, follow)
	if err == nil && n == nil {
		err = errMissing(path.String(), s.tree.lookAlike(path.String()))
	}
	return path, n, err
}

func errMissing(path, lookAlike string) error {
	e := newError(CodeMissing, "check the spelling; paths are literal, never patterns", "%q does not exist", path)
	if lookAlike != "" {
		e = newError(CodeMissing, "if you meant that one, name it exactly", `%q does not exist, but "%s" does`, path, lookAlike)
		if spelt := fmt.Sprintf("%+q", lookAlike); spelt != `"`+lookAlike+`"` {
			e.Message += " (spelt " + spelt + ")"
		}
	}
	e.Problems = []Problem{{Path: path, Code: e.Code, Message: e.Message, LookAlike: lookAlike}}
	return e
}

// decide applies the rules to one act.
func (s *simulation) decide(a act) error {
	a.agent = s.scope.Agent
	result := cmp.Or(s.rule(a), s.unruled, ruling{decision: Ask})
	if result.decision == Deny {
		path := a.ends[0].String()
		e := newError(CodeDenied, "only the operator can change that rule", "rule %s denies the %s of %q", result.rule, a.kind, path)
		e.Problems = []Problem{{Path: path, Code: e.Code, Message: e.Message, Rule: result.rule}}
		return e
	}
	s.ruling = s.ruling.and(result)
	return nil
}

// changes returns the net difference between the disk and the simulated tree.
func (s *simulation) changes(content io.ReaderAt) (changes []trash.Change, err error) {
	changes = make([]trash.Change, 0, len(s.tree.touched))
	admit := func(path string, n *node) (p confine.Path) {
		if path != "" && err == nil {
			p, err = s.gate.Admit(path, n.Entry)
		}
		return p
	}
	for _, n := range s.tree.touched {
		to := s.tree.path(n)
		if n.atHome() || n.origin == "" && to == "" {
			continue
		}
		change := trash.Change{From: admit(n.origin, n), To: admit(to, n), State: n.state}
		if n.content != nil {
			change.Content = n.content.reader(content)
			// Its size at the old path is not what admitted it there.
			change.Like = admit(n.like, &node{Entry: confine.Entry{Size: maxContent}})
		}
		changes = append(changes, change)
	}
	return changes, err
}
