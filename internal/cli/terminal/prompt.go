// Package terminal asks a person questions at a keyboard: the review screen,
// the interactive approver, and yes or no.
package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"sync"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
)

// A Prompter is the interactive approver.
type Prompter struct {
	// Keys returns the terminal to read, or nil. It is not called until there is something to ask.
	Keys  func() *os.File
	Out   *render.Printer
	Whole WholeReview
	By    func() string // the person's name

	// asking is held during a question, which the governor does not wait for once it is interrupted.
	asking        sync.Mutex
	in            *os.File
	shown, closed bool
}

// Possible reports whether there is a person to ask.
func (p *Prompter) Possible() bool {
	if p.in == nil && p.Out.IsTerminal() {
		p.in = p.Keys()
	}
	return p.in != nil
}

// Approve is a governor.Approver.
func (p *Prompter) Approve(ctx context.Context, review governor.Review) (governor.Answer, error) {
	p.asking.Lock()
	defer p.asking.Unlock()
	if p.closed || !p.Possible() {
		return governor.Answer{}, errors.New("there is no terminal to ask on")
	}
	p.shown = true
	chosen, err := NewScreen(p.in, p.Out, p.Whole).Decide(ctx, review, Offer{})
	answer := governor.Answer{Decision: governor.Ask, Reason: chosen.Reason, By: p.By()}
	switch chosen.Key {
	case KeyApprove:
		answer.Decision = governor.Allow
	case KeyDeny:
		answer.Decision = governor.Deny
	}
	return answer, err
}

// Close waits until the terminal has been restored, and reports whether a request was shown.
func (p *Prompter) Close() (shown bool) {
	p.asking.Lock()
	defer p.asking.Unlock()
	p.closed = true
	return p.shown
}

// Confirm asks a question whose answer is no unless the person presses y.
func Confirm(ctx context.Context, in *os.File, out *render.Printer, question string) (bool, error) {
	key, err := newKeyboard(in, out).ask(ctx, question+" [y/N]", "ynq\r\n")
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return key == 'y', err
}
