package simulate

import (
	"cmp"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
)

// decide applies the rules to one change. Rules may know it under several names,
// so it can be given as several acts; the strictest rule that matches any decides.
func (s *Simulation) decide(acts ...policy.Act) error {
	var matched policy.Ruling
	for _, act := range acts {
		act.Agent = s.agent
		matched = matched.And(s.policy.RuleAct(act))
	}
	ruling := cmp.Or(matched, s.unruled, policy.Ruling{Decision: model.Ask})
	if ruling.Decision == model.Deny {
		path := acts[0].Ends[0].String()
		e := failure.New(model.CodeDenied, "only the operator can change that rule", "rule %s denies the %s of %q", ruling.Rule, acts[0].Kind, path)
		e.Problems = []model.Problem{{Path: path, Code: e.Code, Message: e.Message, Rule: ruling.Rule}}
		return e
	}
	s.Ruling = s.Ruling.And(ruling)
	return nil
}

// ask leaves the plan to a person, whatever the rules allow.
func (s *Simulation) ask() { s.Ruling = s.Ruling.And(policy.Ruling{Decision: model.Ask}) }

func actAt(kind model.OpKind, path confine.Path, size int64, inside ruleSet) policy.Act {
	return policy.Act{Kind: kind, Ends: []confine.Path{path}, Size: size, Inside: inside}
}
