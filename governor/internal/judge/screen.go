package judge

import (
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
)

// Screen rules on a call without a home or roots: it passes if it puts nothing
// but scratch at risk, and is otherwise refused.
func Screen(call model.Call, scratch []string) model.Judgement {
	if err := screen(call, scratch); err != nil {
		return refusing(err)
	}
	return passing()
}

func screen(call model.Call, patterns []string) error {
	if call.Refusal != nil {
		return call.Refusal
	}
	// The server's roots are not known here. The call's directory stands in as a
	// saved one, so that a project under /tmp is not taken for scratch.
	settings := &policy.Settings{SavedRoots: []string{call.Dir}, Scratch: patterns}
	pol, err := settings.Current()
	if err != nil {
		return err
	}
	defer pol.Close()
	risk, err := pol.Assess(call, "")
	switch {
	case err != nil:
		return adviseHost(failure.From(err), call, nil)
	case len(risk.Ops) > 0:
		return failure.New(model.CodeForbidden, "ask for the change with filegov's tools: request_delete, request_move, request_overwrite or request_plan",
			"this call would delete, move or overwrite files, and here only the filegov server does that")
	case len(risk.Asks) > 0:
		return failure.New(model.CodeForbidden, "ask the user to run it: no command can be granted here",
			"this call needs a person's consent: %s", risk.Asks[0].Message)
	}
	return nil
}
