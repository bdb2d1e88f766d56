package governor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
)

// A Hook judges the calls that an agent's host is about to run itself. Like an
// Agent, it cannot approve or undo; it only spends what a reviewer has granted.
type Hook struct {
	g     *Governor
	scope Scope
}

// Hook returns a handle that judges calls in scope.
func (g *Governor) Hook(scope Scope) *Hook { return &Hook{g, completed(scope)} }

// A Call is a shell command or a tool call, as what it would do. All paths are absolute.
type Call struct {
	Tool, Dir string
	// Content is the call as the reviewer is shown it. Canonical is the form that
	// a grant is bound to; Content if empty.
	Content, Canonical string

	// AtRisk has an operation for each existing entry that the call would delete,
	// move or overwrite, by the path it has before the call. An overwrite may
	// name a directory, and its Content is only asked for its length.
	AtRisk []Op
	// Plan is set if the whole call equals these operations.
	Plan []Op
	// Writes are paths that it creates, appends to or changes the metadata of.
	Writes []string
	// Commands are its simple commands, for Options.Commands to match.
	Commands [][]string
	// BeyondUndo are those among them that ask unless a rule allows them.
	BeyondUndo [][]string

	// Refusal is set if the caller cannot tell what the call would do, or knows
	// that it must never run. The call is then refused, and that is audited.
	Refusal *Error
}

// places returns where the call runs, and every path that it changes.
func (c Call) places() []string {
	places := append([]string{cmp.Or(c.Dir, "/")}, c.Writes...)
	for _, op := range c.AtRisk {
		places = append(places, op.Path, cmp.Or(op.To, op.Path))
	}
	return places
}

// A Verdict is what becomes of a Call.
type Verdict string

// The host may run the call after the first two, and must not after the others.
const (
	VerdictPass     Verdict = "pass"     // nothing is at risk
	VerdictSnapshot Verdict = "snapshot" // it is allowed or granted, and its files are saved
	VerdictPark     Verdict = "park"     // approval carries out the plan, in place of the call
	VerdictGrant    Verdict = "grant"    // approval lets the same call pass once
	VerdictRefuse   Verdict = "refuse"   // there is nothing to approve
)

// A Judgement is a Verdict and its grounds.
type Judgement struct {
	Verdict Verdict  `json:"verdict"`
	AtRisk  []string `json:"at_risk"`
	Reason  string   `json:"reason"`
	// Request is what Judge parked or saved.
	Request Request `json:"-"`
	// Refusal is set with VerdictRefuse.
	Refusal *Error `json:"-"`
}

func refusing(err error) Judgement {
	e := asError(err)
	return Judgement{Verdict: VerdictRefuse, AtRisk: []string{}, Reason: e.Error(), Refusal: e}
}

// Explain says what Judge would rule on a call that has no grant. It does not open the store.
func (h *Hook) Explain(ctx context.Context, call Call) Judgement {
	pol, err := h.g.policy(h.g.todays())
	if err != nil {
		return refusing(err)
	}
	defer pol.close()
	j, _, err := h.assess(ctx, pol, call)
	if err != nil {
		return refusing(err)
	}
	return j
}

// Judge rules on a call, and parks or saves as the verdict says. It never waits
// for a person, and any error of its own is a refusal. A call that passes does
// not open the store.
func (h *Hook) Judge(ctx context.Context, call Call) Judgement {
	pol, err := h.g.policy(h.g.todays())
	if err != nil {
		return refusing(err)
	}
	defer pol.close()
	j, d, err := h.assess(ctx, pol, call)
	switch {
	case err != nil:
	case j.Verdict == VerdictPark:
		j.Request, err = h.parkPlan(ctx, pol, call)
	case j.Verdict == VerdictSnapshot:
		j.Request, err = h.snapshot(ctx, pol, d)
	case j.Verdict == VerdictGrant:
		if j.Request, err = h.spendOrPark(ctx, pol, d); j.Request.Status == StatusExecuted {
			j.Verdict, j.Reason = VerdictSnapshot, "granted by "+j.Request.DecidedBy
		}
	}
	if err != nil {
		return refusing(h.g.refuse(ctx, h.scope, err))
	}
	return j
}

// assess finds the verdict, and drafts the request of a call that the host would run.
func (h *Hook) assess(ctx context.Context, pol *policy, call Call) (Judgement, *draft, error) {
	if call.Refusal != nil {
		return Judgement{}, nil, call.Refusal
	}
	if len(pol.broken) > 0 { // resolving costs what every call would pay
		if err := pol.checkKnown(paths.RealAll(call.places())...); err != nil {
			return Judgement{}, nil, err
		}
	}
	scratch, err := h.g.scratch(pol)
	if err != nil {
		return Judgement{}, nil, err
	}
	ops, whole, err := scratch.governed(call)
	if err != nil {
		return Judgement{}, nil, adviseHost(asError(err), call, nil)
	}
	asked, allowed, err := pol.ruleCall(call)
	if err != nil {
		return Judgement{}, nil, err
	}
	if len(ops) == 0 && len(asked) == 0 {
		return Judgement{Verdict: VerdictPass, AtRisk: []string{}, Reason: "nothing that filegov governs is at risk"}, nil, nil
	}

	sim := h.g.simulation(ctx, pol, h.scope)
	sim.atRisk, sim.unruled = true, allowed
	d, err := sim.draft(Plan{Ops: ops})
	if err != nil {
		return Judgement{}, nil, adviseHost(asError(err), call, ops)
	}
	d.preview.Exact = call.Content
	d.seal.Call = digest(fmt.Sprintf("%q %q %q", call.Tool, paths.Real(call.Dir), cmp.Or(call.Canonical, call.Content)))
	for _, command := range asked {
		d.preview.Warnings = append(d.preview.Warnings, newWarning(warnBeyondUndo, "what %.200q does is beyond undo", command))
	}

	j := Judgement{AtRisk: pathsAtRisk(d.preview.Ops)}
	switch {
	case len(asked) > 0:
		j.Verdict, j.Reason = VerdictGrant, fmt.Sprintf("%.200q needs a person's consent, and is beyond undo", asked[0])
	case d.ruling.decision == Allow:
		j.Verdict, j.Reason = VerdictSnapshot, d.ruling.actor()+" allows it, once the files at risk are saved"
	case whole && h.canPlan(ctx, pol, call.Plan):
		j.Verdict, j.Reason = VerdictPark, "it equals a plan, which filegov carries out once a person approves"
	default:
		j.Verdict, j.Reason = VerdictGrant, "it does more than a plan can, so a person grants it and the host runs it once"
	}
	return j, d, nil
}

// adviseHost gives a refusal of the gate's a next step that suits a shell command or a tool call.
func adviseHost(e *Error, call Call, ops []Op) *Error {
	if len(e.Problems) == 1 && e.Problems[0].Op > 0 && e.Code.byPolicy() {
		op := ops[e.Problems[0].Op-1]
		if info, err := os.Stat(op.Path); op.Kind == OpOverwrite && err == nil && info.IsDir() {
			e.Message = "the call may overwrite any file in a directory, and " + e.Message
			e.Hint = "write into a new directory instead, then copy or move the files by name"
			return e
		}
	}
	named := func(p Problem) bool { return strings.Contains(call.Content, filepath.Base(p.Path)) }
	switch {
	case e.Code != CodeProtected:
	case len(call.Commands) > 0 && len(e.Problems) > 0 && !slices.ContainsFunc(e.Problems, named):
		e.Hint = "the command may reach that path without naming it: leave it out (as with `git clean -e NAME`, or by naming the other files), " +
			"or run the steps of a chain as separate calls. If the path has to change, ask the user"
	default:
		e.Hint = "leave that path alone; if it has to change, ask the user to change it"
	}
	return e
}

// ruleCall returns the commands that ask, and the ruling of a call all of whose commands are allowed.
func (p *policy) ruleCall(call Call) (asked []string, allowed ruling, err error) {
	dir, all := paths.Real(call.Dir), true
	for _, argv := range slices.Concat(call.Commands, call.BeyondUndo) {
		r, command := p.ruleCommand(dir, argv), strings.Join(argv, " ")
		beyondUndo := slices.ContainsFunc(call.BeyondUndo, func(other []string) bool { return slices.Equal(argv, other) })
		switch {
		case r.decision == Deny:
			return nil, ruling{}, newError(CodeDenied, "only the operator can change that rule", "rule %s denies %.200q", r.rule, command)
		case r.decision == Allow:
			allowed = r
			continue
		case r.decision == Ask || beyondUndo:
			asked = union(asked, []string{command})
		}
		all = false
	}
	if !all {
		allowed = ruling{}
	}
	return asked, allowed, nil
}

// canPlan reports whether ops would be accepted as a plan. It reads no content.
func (h *Hook) canPlan(ctx context.Context, pol *policy, ops []Op) bool {
	sim := h.g.simulation(ctx, pol, h.scope)
	for _, op := range ops {
		sim.spans = append(sim.spans, &span{Size: knownSize(op.Content)})
	}
	return Plan{Ops: ops}.check() == nil && sim.run(ops) == nil && len(sim.refusals) == 0
}

func pathsAtRisk(effects []Effect) []string {
	paths := []string{}
	for _, e := range effects {
		if paths = append(paths, e.Path); e.displaces() {
			paths = append(paths, e.To)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (h *Hook) parkPlan(ctx context.Context, pol *policy, call Call) (Request, error) {
	d, err := h.g.draft(ctx, pol, h.scope, Plan{Ops: call.Plan})
	if err != nil {
		return Request{}, err
	}
	defer d.close()
	d.preview.Exact, d.ruling = call.Content, ruling{decision: Ask}
	return h.g.park(ctx, d)
}
