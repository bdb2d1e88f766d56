package judge

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/observe"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/internal/simulate"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// A Judge rules on the calls of one scope.
type Judge struct {
	ledger   *ledger.Ledger
	observer *observe.Observer
	scope    model.Scope
}

// New returns a Judge for scope, which must have its defaults filled in.
func New(l *ledger.Ledger, observer *observe.Observer, scope model.Scope) *Judge {
	return &Judge{ledger: l, observer: observer, scope: scope}
}

// A hearing is one call before a Judge, and what has been found out about it.
type hearing struct {
	*Judge
	call       model.Call
	policy     *policy.Policy
	checkpoint *observe.Prepared

	// assess sets these. A call that puts nothing at risk has no draft.
	risk  policy.Risk
	draft *ledger.Draft
}

// places returns where the call runs, and every path that it changes.
func places(c model.Call) []string {
	places := append([]string{cmp.Or(c.Dir, "/")}, c.Writes...)
	for _, op := range c.AtRisk {
		places = append(places, op.Path, cmp.Or(op.To, op.Path))
	}
	return places
}

func passing() model.Judgement {
	return model.Judgement{Verdict: model.VerdictPass, AtRisk: []string{}, Reason: "nothing that filegov governs is at risk"}
}

func refusing(err error) model.Judgement {
	e := failure.From(err)
	return model.Judgement{Verdict: model.VerdictRefuse, AtRisk: []string{}, Reason: e.Error(), Refusal: e}
}

// Explain returns the verdict on a call that has no grant, without opening the store.
func (j *Judge) Explain(ctx context.Context, call model.Call) model.Judgement {
	pol, err := j.ledger.Settings.Current()
	if err != nil {
		return refusing(err)
	}
	defer pol.Close()
	h := &hearing{Judge: j, call: call, policy: pol, checkpoint: j.observer.Preview(j.scope, call)}
	judgement, err := h.assess(ctx)
	if err != nil {
		return refusing(err)
	}
	return judgement
}

// Judge returns the verdict on a call, and parks or saves as it says.
func (j *Judge) Judge(ctx context.Context, call model.Call) model.Judgement {
	pol, err := j.ledger.Settings.Current()
	if err != nil {
		return refusing(err)
	}
	defer pol.Close()
	h := &hearing{Judge: j, call: call, policy: pol}
	// The checkpoint comes first, because rules may ask who made a file.
	h.checkpoint, err = j.observer.Prepare(ctx, j.scope, call)
	if err != nil {
		return refusing(err)
	}
	judgement, err := h.assess(ctx)
	if err == nil {
		judgement, err = h.carryOut(ctx, judgement)
	}
	if err != nil {
		return refusing(j.ledger.RefuseCall(ctx, j.scope, call.Content, err))
	}
	return judgement
}

// assess finds the verdict, and drafts the request of a call that the host would run.
func (h *hearing) assess(ctx context.Context) (j model.Judgement, err error) {
	call, pol := h.call, h.policy
	if call.Refusal != nil {
		return j, call.Refusal
	}
	if len(pol.Broken) > 0 { // resolving costs what every call would pay
		if err := pol.CheckKnown(paths.RealAll(places(call))...); err != nil {
			return j, err
		}
	}
	pol.Origins = h.checkpoint
	h.risk, err = pol.Assess(call, h.scope.Agent)
	if err != nil {
		return j, adviseHost(failure.From(err), call, nil)
	}
	if h.risk.IsZero() {
		return passing(), nil
	}

	d, err := h.ledger.NewHostDraft(ctx, pol, h.scope, h.risk.Ops, h.risk.Commands)
	if err != nil {
		return j, adviseHost(failure.From(err), call, h.risk.Ops)
	}
	d.Preview.Exact = call.Content
	d.Seal.Call = simulate.Digest(fmt.Sprintf("%q %q %q", call.Tool, paths.Real(call.Dir), cmp.Or(call.Canonical, call.Content)))
	d.Preview.Warnings = append(d.Preview.Warnings, h.risk.Asks...)
	d.Ruling = d.Ruling.And(h.risk.Searches)
	h.draft = d

	j.AtRisk = pathsAtRisk(d.Preview.Ops)
	switch {
	case len(h.risk.Asks) > 0:
		j.Verdict, j.Reason = model.VerdictGrant, "a person must consent: "+h.risk.Asks[0].Message
	case d.Ruling.Decision == model.Allow:
		j.Verdict, j.Reason = model.VerdictSnapshot, d.Ruling.Actor()+" allows it, once the files at risk are saved"
	case h.risk.Whole && h.canPlan(ctx):
		j.Verdict, j.Reason = model.VerdictPark, "it equals a plan, which filegov carries out once a person approves"
	default:
		j.Verdict, j.Reason = model.VerdictGrant, "it does more than a plan can, so a person grants it and the host runs it once"
	}
	return j, nil
}

// carryOut does what a verdict says. A call that has been granted is let through.
func (h *hearing) carryOut(ctx context.Context, j model.Judgement) (model.Judgement, error) {
	asks, err := h.hostMayAsk(ctx, j.Verdict)
	if err != nil {
		return j, err
	}
	if asks {
		return h.askInHost(ctx, j)
	}
	switch j.Verdict {
	case model.VerdictPass:
		err = h.checkpoint.Open(ctx, observe.Consent{CommandRule: h.risk.Commands.Rule})
	case model.VerdictSnapshot:
		j.Request, err = h.allow(ctx)
	case model.VerdictPark:
		j.Request, err = h.parkPlan(ctx)
	case model.VerdictGrant:
		var spent bool
		j.Request, spent, err = h.spendOrPark(ctx)
		if spent {
			j.Verdict, j.Reason = model.VerdictSnapshot, "granted by "+j.Request.DecidedBy
		}
	case model.VerdictRefuse, model.VerdictAsk: // assess gives neither
	}
	return j, err
}

// canPlan reports whether the call's plan would be accepted. It reads no content.
func (h *hearing) canPlan(ctx context.Context) bool {
	return simulate.New(ctx, h.policy, h.scope, h.ledger.Listeners).Try(h.call.Plan) == nil
}

func pathsAtRisk(effects []model.Effect) []string {
	paths := []string{}
	for _, e := range effects {
		paths = append(paths, e.Path)
		if e.Op == model.OpMove && e.Replaces {
			paths = append(paths, e.To)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

func (h *hearing) parkPlan(ctx context.Context) (model.Request, error) {
	d, err := h.ledger.NewDraft(ctx, h.policy, h.scope, model.Plan{Ops: h.call.Plan})
	if err != nil {
		return model.Request{}, err
	}
	defer d.Close()
	d.Preview.Exact = h.call.Content
	d.Ruling = policy.Ruling{Decision: model.Ask}
	return h.ledger.Park(ctx, d)
}
