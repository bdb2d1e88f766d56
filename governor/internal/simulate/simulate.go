package simulate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/internal/listen"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/tree"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/planjson"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// A Simulation runs a plan against the gate, the rules and a model of the disk.
// The request and its approval each run one, so that preview and execution
// cannot disagree.
type Simulation struct {
	*policy.Policy
	ctx      context.Context
	Scope    model.Scope
	Dir      string
	tree     *tree.Tree[nodeData]
	progress *listen.Meter

	// Content receives what overwrites write. It is nil when a sealed plan is
	// checked again, and spans then says where each operation's content is.
	Content *pending.Content
	Spans   []*Span
	edited  map[*Span][]byte // content that a later edit may build on; nil if there is none
	// AtRisk takes each operation on its own, as a change that a host will make.
	AtRisk bool
	// Unruled decides an operation that no rule matches. If it is zero, that asks.
	Unruled policy.Ruling

	Effects       []model.Effect
	Preconditions []Precondition
	Roots         []string
	Ruling        policy.Ruling
	Warnings      Warnings
	Refusals      []Refusal
}

// A Precondition is what an operation rested on when it was simulated.
type Precondition struct {
	Recursive bool   `cbor:"1,keyasint,omitempty"`
	Replace   bool   `cbor:"2,keyasint,omitempty"`
	Target    string `cbor:"3,keyasint,omitempty"` // the seal of what is at the path; "" for nothing
	Replaced  string `cbor:"4,keyasint,omitempty"` // and of what is at the destination
	Content   *Span  `cbor:"5,keyasint,omitempty"`
	// Base is the file on the disk that an overwrite is shown as a change to.
	Base string `cbor:"6,keyasint,omitempty"`

	newest string // the file in the target that changed last
}

type Refusal struct {
	model.Problem
	hint string
}

func New(ctx context.Context, pol *policy.Policy, scope model.Scope, hear *listen.Listeners) *Simulation {
	return &Simulation{Policy: pol, ctx: ctx, Scope: scope, tree: tree.New[nodeData](pol.Gate), progress: hear.NewMeter(model.TaskChecking)}
}

// Run simulates ops in order. Operations that are refused are noted and passed
// over, so that all of them can be reported; the error is for anything else.
func (s *Simulation) Run(ops []model.Op) error {
	defer s.progress.Finish()
	defer s.Warnings.close()
	if slices.ContainsFunc(ops, func(op model.Op) bool { return op.Edits != nil }) {
		s.edited = map[*Span][]byte{}
	}
	s.Effects, s.Preconditions = make([]model.Effect, len(ops)), make([]Precondition, len(ops))
	for i, op := range ops {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		err := s.step(i, op)
		if err == nil {
			continue
		}
		if e := failure.From(err); e.Code == model.CodeFailed || e.Code == model.CodeTooLarge || e.Code == model.CodeDamaged {
			return e
		}
		s.Refusals = append(s.Refusals, newRefusal(i, op.Path, err))
	}
	return nil
}

func (s *Simulation) step(i int, op model.Op) error {
	s.Preconditions[i] = Precondition{Recursive: op.Recursive, Replace: op.Replace}
	if s.Content != nil {
		if err := planjson.Check(op); err != nil {
			return err
		}
	}
	switch {
	case op.Kind == model.OpDelete:
		return s.delete(i, op)
	case op.Kind == model.OpMove:
		return s.move(i, op)
	case s.AtRisk:
		return s.rewrite(i, op)
	}
	return s.overwrite(i, op)
}

func newRefusal(i int, path string, err error) Refusal {
	e := failure.From(err)
	r := Refusal{model.Problem{Path: path, Code: e.Code, Message: e.Message}, e.Hint}
	if len(e.Problems) == 1 {
		r.Problem = e.Problems[0]
	}
	if protected, ok := errors.AsType[*confine.ProtectedError](err); ok {
		r.Path, r.Rule = protected.Path, protected.Rule
	}
	r.Problem = failure.WithRawPath(r.Problem)
	r.Op = i + 1
	return r
}

// RefusalOf returns one error for all refusals of a plan of total operations, or nil.
func RefusalOf(refusals []Refusal, total int) error {
	if len(refusals) == 0 {
		return nil
	}
	// The gate and the rules speak before mistakes in the plan.
	lead := refusals[max(0, slices.IndexFunc(refusals, func(r Refusal) bool { return failure.ByPolicy(r.Code) }))]
	e := &model.Error{Code: lead.Code, Hint: "nothing was parked; " + lead.hint}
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

// resolve gates a path as typed, and returns what is there, if anything.
func (s *Simulation) resolve(typed string, follow bool) (confine.Path, *node, error) {
	abs, err := s.Gate.Absolute(typed, s.Dir)
	if err != nil {
		return confine.Path{}, nil, err
	}
	path, err := s.Gate.Resolve(abs, confine.ResolveOptions{Follow: follow, View: s.tree})
	if err != nil {
		return confine.Path{}, nil, err
	}
	if root := path.Root(); !slices.Contains(s.Roots, root) {
		s.Roots = append(s.Roots, root)
	}
	n, err := s.tree.Find(path.String())
	return path, n, err
}

// existing is resolve for a path that must lead to something.
func (s *Simulation) existing(typed string, follow bool) (confine.Path, *node, error) {
	path, n, err := s.resolve(typed, follow)
	if err == nil && n == nil {
		err = ErrMissing(path.String(), s.tree.LookAlike(path.String()))
	}
	return path, n, err
}

func ErrMissing(path, lookAlike string) error {
	e := failure.New(model.CodeMissing, "check the spelling; paths are literal, never patterns", "%q does not exist", path)
	if lookAlike != "" {
		e = failure.New(model.CodeMissing, "if you meant that one, name it exactly", `%q does not exist, but "%s" does`, path, lookAlike)
		if spelt := fmt.Sprintf("%+q", lookAlike); spelt != `"`+lookAlike+`"` {
			e.Message += " (spelt " + spelt + ")"
		}
	}
	e.Problems = []model.Problem{{Path: path, Code: e.Code, Message: e.Message, LookAlike: lookAlike}}
	return e
}

// decide applies the rules to one act.
func (s *Simulation) decide(a policy.Act) error {
	a.Agent = s.Scope.Agent
	result := cmp.Or(s.RuleAct(a), s.Unruled, policy.Ruling{Decision: model.Ask})
	if result.Decision == model.Deny {
		path := a.Ends[0].String()
		e := failure.New(model.CodeDenied, "only the operator can change that rule", "rule %s denies the %s of %q", result.Rule, a.Kind, path)
		e.Problems = []model.Problem{{Path: path, Code: e.Code, Message: e.Message, Rule: result.Rule}}
		return e
	}
	s.Ruling = s.Ruling.And(result)
	return nil
}

// Changes returns the net difference between the disk and the simulated tree.
func (s *Simulation) Changes(content io.ReaderAt) (changes []trash.Change, err error) {
	changes = make([]trash.Change, 0, len(s.tree.Touched()))
	admit := func(path string, n *node) (p confine.Path) {
		if path != "" && err == nil {
			p, err = s.Gate.Admit(path, n.Entry)
		}
		return p
	}
	for _, n := range s.tree.Touched() {
		to := s.tree.Path(n)
		if n.AtHome() || n.Origin == "" && to == "" {
			continue
		}
		change := trash.Change{From: admit(n.Origin, n), To: admit(to, n), State: n.Data.state}
		if n.Data.content != nil {
			change.Content = n.Data.content.Reader(content)
			// Its size at the old path is not what admitted it there.
			change.Like = admit(n.Data.like, &node{Entry: confine.Entry{Size: input.MaxContent}})
		}
		changes = append(changes, change)
	}
	return changes, err
}
