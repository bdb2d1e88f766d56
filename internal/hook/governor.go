package hook

import (
	"context"
	"os"
	"slices"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/hook/host"
)

// A Governor rules on the calls of one run. [governor.Hook] describes its methods.
type Governor interface {
	Judge(context.Context, governor.Call) governor.Judgement
	Explain(context.Context, governor.Call) governor.Judgement
	After(context.Context, governor.Outcome) ([]governor.Request, error)
	Turn(ctx context.Context, dir string) ([]governor.Request, error)
}

// A Visit says whose event the hook is answering, and where that agent works.
type Visit struct{ Agent, Run, Dir string }

// Local returns the hook of a machine that has the store. load gives the
// operator's settings, whose Approver is never asked.
func Local(org string, load func() (governor.Options, error)) Hook {
	return Hook{Open: func(v Visit) (Governor, error) {
		opts, err := load()
		if err != nil {
			return nil, err
		}
		opts.Scratch = slices.Concat(opts.Scratch, hostScratch())
		opts.LockTimeout = waitTimeout
		g, err := governor.Open(opts)
		if err != nil {
			return nil, err
		}
		return g.Hook(governor.Scope{Org: org, Agent: v.Agent, Run: v.Run}), nil
	}}
}

// Remote returns the hook of an agent whose governor is a server, which only its
// tools reach. It uses no config, key or store.
func Remote() Hook {
	return Hook{Open: func(Visit) (Governor, error) { return screen{}, nil }}
}

// A screen lets harmless calls pass, and points all others to the agent's tools.
type screen struct{}

func (s screen) Judge(ctx context.Context, call governor.Call) governor.Judgement {
	return s.Explain(ctx, call)
}

func (screen) Explain(_ context.Context, call governor.Call) governor.Judgement {
	return governor.Screen(call, hostScratch())
}

// After records nothing: there is no checkpoint to compare with.
func (screen) After(context.Context, governor.Outcome) ([]governor.Request, error) { return nil, nil }

func (screen) Turn(context.Context, string) ([]governor.Request, error) { return nil, nil }

func hostScratch() []string { return host.Scratch(userHome(), os.Getenv) }
