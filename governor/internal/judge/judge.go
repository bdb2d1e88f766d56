package judge

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// A Judge rules on the calls of one scope.
type Judge struct {
	Ledger *ledger.Ledger
	Scope  model.Scope
}

// places returns where the call runs, and every path that it changes.
func places(c model.Call) []string {
	places := append([]string{cmp.Or(c.Dir, "/")}, c.Writes...)
	for _, op := range c.AtRisk {
		places = append(places, op.Path, cmp.Or(op.To, op.Path))
	}
	return places
}

func refusing(err error) model.Judgement {
	e := failure.From(err)
	return model.Judgement{Verdict: model.VerdictRefuse, AtRisk: []string{}, Reason: e.Error(), Refusal: e}
}

// Explain returns the verdict on a call that has no grant, without opening the store.
func (h *Judge) Explain(ctx context.Context, call model.Call) model.Judgement {
	pol, err := h.Ledger.Settings.Current()
	if err != nil {
		return refusing(err)
	}
	defer pol.Close()
	j, _, err := h.assess(ctx, pol, call)
	if err != nil {
		return refusing(err)
	}
	return j
}

// Judge returns the verdict on a call, and parks or saves as it says.
func (h *Judge) Judge(ctx context.Context, call model.Call) model.Judgement {
	pol, err := h.Ledger.Settings.Current()
	if err != nil {
		return refusing(err)
	}
	defer pol.Close()
	j, d, err := h.assess(ctx, pol, call)
	switch {
	case err != nil:
	case j.Verdict == model.VerdictPark:
		j.Request, err = h.parkPlan(ctx, pol, call)
	case j.Verdict == model.VerdictSnapshot:
		j.Request, err = h.snapshot(ctx, pol, d)
	case j.Verdict == model.VerdictGrant:
		if j.Request, err = h.spendOrPark(ctx, pol, d); j.Request.Status == model.StatusExecuted {
			j.Verdict, j.Reason = model.VerdictSnapshot, "granted by "+j.Request.DecidedBy
		}
	}
	if err != nil {
		return refusing(h.Ledger.Refuse(ctx, h.Scope, err))
	}
	return j
}

// assess finds the verdict, and drafts the request of a call that the host would run.
func (h *Judge) assess(ctx context.Context, pol *policy.Policy, call model.Call) (model.Judgement, *ledger.Draft, error) {
	if call.Refusal != nil {
		return model.Judgement{}, nil, call.Refusal
	}
	if len(pol.Broken) > 0 { // resolving costs what every call would pay
		if err := pol.CheckKnown(paths.RealAll(places(call))...); err != nil {
			return model.Judgement{}, nil, err
		}
	}
	risk, err := pol.Assess(call, h.Scope.Agent)
	if err != nil {
		return model.Judgement{}, nil, adviseHost(failure.From(err), call, nil)
	}
	if risk.IsZero() {
		return model.Judgement{Verdict: model.VerdictPass, AtRisk: []string{}, Reason: "nothing that filegov governs is at risk"}, nil, nil
	}

	d, err := h.Ledger.NewHostDraft(ctx, pol, h.Scope, risk.Ops, risk.Commands)
	if err != nil {
		return model.Judgement{}, nil, adviseHost(failure.From(err), call, risk.Ops)
	}
	d.Preview.Exact = call.Content
	d.Seal.Call = simulate.Digest(fmt.Sprintf("%q %q %q", call.Tool, paths.Real(call.Dir), cmp.Or(call.Canonical, call.Content)))
	d.Preview.Warnings = append(d.Preview.Warnings, risk.Asks...)
	d.Ruling = d.Ruling.And(risk.Searches)

	j := model.Judgement{AtRisk: pathsAtRisk(d.Preview.Ops)}
	switch {
	case len(risk.Asks) > 0:
		j.Verdict, j.Reason = model.VerdictGrant, "a person must consent: "+risk.Asks[0].Message
	case d.Ruling.Decision == model.Allow:
		j.Verdict, j.Reason = model.VerdictSnapshot, d.Ruling.Actor()+" allows it, once the files at risk are saved"
	case risk.Whole && h.canPlan(ctx, pol, call.Plan):
		j.Verdict, j.Reason = model.VerdictPark, "it equals a plan, which filegov carries out once a person approves"
	default:
		j.Verdict, j.Reason = model.VerdictGrant, "it does more than a plan can, so a person grants it and the host runs it once"
	}
	return j, d, nil
}

// adviseHost gives a refusal of the gate's a next step that suits a shell command or a tool call.
func adviseHost(e *model.Error, call model.Call, ops []model.Op) *model.Error {
	if len(e.Problems) == 1 && e.Problems[0].Op > 0 && failure.ByPolicy(e.Code) {
		op := ops[e.Problems[0].Op-1]
		if info, err := os.Stat(op.Path); op.Kind == model.OpOverwrite && err == nil && info.IsDir() {
			e.Message = "the call may overwrite any file in a directory, and " + e.Message
			e.Hint = "write into a new directory instead, then copy or move the files by name"
			return e
		}
	}
	named := func(p model.Problem) bool { return strings.Contains(call.Content, filepath.Base(p.Path)) }
	switch {
	case e.Code != model.CodeProtected:
	case len(call.Commands) > 0 && len(e.Problems) > 0 && !slices.ContainsFunc(e.Problems, named):
		e.Hint = "the command may reach that path without naming it: leave it out (as with `git clean -e NAME`, or by naming the other files), " +
			"or run the steps of a chain as separate calls. If the path has to change, ask the user"
	default:
		e.Hint = "leave that path alone; if it has to change, ask the user to change it"
	}
	return e
}

// canPlan reports whether ops would be accepted as a plan. It reads no content.
func (h *Judge) canPlan(ctx context.Context, pol *policy.Policy, ops []model.Op) bool {
	return simulate.New(ctx, pol, h.Scope, h.Ledger.Listeners).Try(ops) == nil
}

func pathsAtRisk(effects []model.Effect) []string {
	paths := []string{}
	for _, e := range effects {
		if paths = append(paths, e.Path); e.Op == model.OpMove && e.Replaces {
			paths = append(paths, e.To)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (h *Judge) parkPlan(ctx context.Context, pol *policy.Policy, call model.Call) (model.Request, error) {
	d, err := h.Ledger.NewDraft(ctx, pol, h.Scope, model.Plan{Ops: call.Plan})
	if err != nil {
		return model.Request{}, err
	}
	defer d.Close()
	d.Preview.Exact, d.Ruling = call.Content, policy.Ruling{Decision: model.Ask}
	return h.Ledger.Park(ctx, d)
}
