package cli

import (
	"context"
	"os"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/cli/terminal"
	"github.com/filegov/filegov/internal/failure"
)

// A prompter asks on stderr.
type prompter struct {
	terminal.Prompter
	scripted bool // a program reads the output, so nobody is asked unless a flag says to
}

// newPrompter takes keys from the controlling terminal if stdin is used for something else.
func (a *app) newPrompter(stdinTaken bool) *prompter {
	keys := func() *os.File {
		if !stdinTaken {
			return render.Terminal(a.stdin)
		}
		tty, _ := os.Open("/dev/tty") // nil without a controlling terminal
		return tty
	}
	return &prompter{
		Prompter: terminal.Prompter{Keys: keys, Out: a.remarks, Whole: a.wholeReview, By: userName},
		scripted: a.json || a.eventsJSON,
	}
}

func (a *app) wholeReview(ctx context.Context, id governor.ID) (governor.Review, error) {
	r, err := a.reviewer()
	if err != nil {
		return governor.Review{}, err
	}
	return r.Review(ctx, id, governor.ReviewOptions{All: true})
}

// confirm shows something on stderr and asks whether to go on. It returns nil only for a yes.
func (a *app) confirm(ctx context.Context, question string, show func(*render.Printer)) error {
	in := render.Terminal(a.stdin)
	if in == nil || !a.remarks.IsTerminal() {
		return failure.Invalid("nothing was changed; add --yes to go ahead without being asked", "there is no terminal to ask on: %s", question)
	}
	show(a.remarks)
	yes, err := terminal.Confirm(ctx, in, a.remarks, question)
	if yes || err != nil {
		return err
	}
	return failure.New(governor.CodeDenied, "nothing was changed", "not confirmed")
}
