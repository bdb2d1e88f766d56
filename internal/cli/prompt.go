package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/failure"
)

// A prompter is the interactive approver. It asks on stderr.
type prompter struct {
	app    *app
	useTTY bool // stdin is taken, so keys come from the controlling terminal

	// asking is held during a question, which the governor does not wait for once it is interrupted.
	asking        sync.Mutex
	in            *os.File
	shown, closed bool
}

// possible reports whether there is a person to ask.
func (p *prompter) possible() bool {
	if p.in == nil && p.app.remarks.IsTerminal() {
		if p.in = render.Terminal(p.app.stdin); p.useTTY {
			p.in, _ = os.Open("/dev/tty") // nil without a controlling terminal
		}
	}
	return p.in != nil
}

func (p *prompter) approve(ctx context.Context, review governor.Review) (governor.Answer, error) {
	p.asking.Lock()
	defer p.asking.Unlock()
	if p.closed || !p.possible() {
		return governor.Answer{}, errors.New("there is no terminal to ask on")
	}
	p.shown = true
	s := screen{keyboard: newKeyboard(p.in, p.app.remarks), whole: p.app.wholeReview}
	chosen, err := s.decide(ctx, review, false)
	answer := governor.Answer{Decision: governor.Ask, Reason: chosen.reason, By: userName()}
	switch chosen.key {
	case keyApprove:
		answer.Decision = governor.Allow
	case keyDeny:
		answer.Decision = governor.Deny
	}
	return answer, err
}

// close waits until the terminal has been restored, and reports whether a request was shown.
func (p *prompter) close() (shown bool) {
	p.asking.Lock()
	defer p.asking.Unlock()
	p.closed = true
	return p.shown
}

// confirm shows something on stderr and asks whether to go on. It returns nil only for a yes.
func (a *app) confirm(ctx context.Context, question string, show func(*render.Printer)) error {
	in := render.Terminal(a.stdin)
	if in == nil || !a.remarks.IsTerminal() {
		return failure.Invalid("nothing was changed; add --yes to go ahead without being asked", "there is no terminal to ask on: %s", question)
	}
	show(a.remarks)
	key, err := newKeyboard(in, a.remarks).ask(ctx, question+" [y/N]", "ynq\r\n")
	if key == 'y' || err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	return failure.New(governor.CodeDenied, "nothing was changed", "not confirmed")
}
