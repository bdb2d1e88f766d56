package governor

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/term"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/listen"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/view"
)

// An Approver answers for a person as soon as a request parks. It should return when ctx ends.
type Approver func(ctx context.Context, review Review) (Answer, error)

// Park leaves every request for a Reviewer, as a nil Approver does.
func Park() Approver {
	return func(context.Context, Review) (Answer, error) { return Answer{Decision: Ask}, nil }
}

// ApproveAll approves in the name of by, without asking. It leaves parked a
// request on a directory with protected entries, which always needs a person.
func ApproveAll(by string) Approver {
	return func(_ context.Context, review Review) (Answer, error) {
		if slices.ContainsFunc(review.Warnings, func(w Warning) bool { return w.Code == effects.WarnContainsProtected }) {
			return Answer{Decision: Ask}, nil
		}
		return Answer{Decision: Allow, By: by}, nil
	}
}

// DenyAll denies every request that the rules do not allow.
func DenyAll(reason string) Approver {
	return func(context.Context, Review) (Answer, error) { return Answer{Decision: Deny, Reason: reason}, nil }
}

// Interactive shows each request on out and reads one line from in: "y"
// approves, and anything else denies. It asks about one request at a time.
func Interactive(in io.Reader, out io.Writer) Approver {
	type reply struct {
		line string
		err  error
	}
	var turn sync.Mutex
	var replies chan reply // of a read that may still be waiting after its question timed out
	lines := bufio.NewReader(in)
	return func(ctx context.Context, review Review) (Answer, error) {
		turn.Lock()
		defer turn.Unlock()
		if len(replies) > 0 { // typed for an earlier request, after its time ran out
			replies = nil
		}
		if _, err := fmt.Fprintf(out, "%s\n%sapprove? [y/N] ", review, totalsOf(review)); err != nil {
			return Answer{}, err
		}
		if replies == nil {
			replies = make(chan reply, 1)
			go func(to chan<- reply) {
				line, err := lines.ReadString('\n')
				to <- reply{strings.ToLower(strings.TrimSpace(line)), err}
			}(replies)
		}
		select {
		case <-ctx.Done():
			return Answer{}, ctx.Err()
		case r := <-replies:
			replies = nil
			switch {
			case r.line == "y" || r.line == "yes":
				return Answer{Decision: Allow, By: "prompt"}, nil
			case r.err != nil:
				return Answer{}, r.err
			}
			return Answer{Decision: Deny, By: "prompt"}, nil
		}
	}
}

// totalsOf repeats by the question what a long plan has scrolled off the screen.
func totalsOf(review Review) string {
	if len(review.Ops) < 2 {
		return ""
	}
	return "in all: " + view.Tally(GroupEffects(review.Ops)) + "\n"
}

// Auto is Interactive if in and out are terminals, and DenyAll otherwise.
func Auto(in, out *os.File) Approver {
	if term.IsTerminal(int(in.Fd())) && term.IsTerminal(int(out.Fd())) {
		return Interactive(in, out)
	}
	return DenyAll("there is no terminal to ask a person on")
}

// consult puts a parked request to the embedder's Approver.
func (g *Governor) consult(ctx context.Context, req Request) (Request, error) {
	reviewer := g.Reviewer(Principal{Name: "approver", Orgs: []string{req.Scope.Org}})
	answer, err := g.ask(ctx, reviewer, req.ID)
	if err != nil {
		req.Warnings = append(slices.Clip(req.Warnings), effects.NewWarning("approver_failed", "the request stays parked, because the approver gave no answer: %v", err))
		return req, nil
	}
	reviewer.who.Name = cmp.Or(answer.By, reviewer.who.Name)
	switch answer.Decision {
	case Allow:
		return reviewer.Approve(ctx, req.ID, ApproveOptions{Fingerprint: req.Fingerprint})
	case Deny:
		req, err = reviewer.Deny(ctx, req.ID, answer.Reason)
		if err == nil {
			err = failure.New(CodeDenied, "nothing was changed", "request %s was denied: %s", req.ID, cmp.Or(answer.Reason, "no reason was given"))
		}
		return req, err
	}
	return req, nil
}

func (g *Governor) ask(ctx context.Context, reviewer *Reviewer, id ID) (Answer, error) {
	review, err := reviewer.Review(ctx, id, ReviewOptions{Brief: true})
	if err != nil {
		return Answer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, g.opts.ApproverTimeout)
	defer cancel()
	type outcome struct {
		answer Answer
		err    error
	}
	done := make(chan outcome, 1)
	go func() {
		o := outcome{err: errors.New("it panicked")}
		defer func() { done <- o }()
		listen.WithoutPanic(func() { o.answer, o.err = g.opts.Approver(ctx, review) })
	}()
	select {
	case o := <-done:
		return o.answer, cmp.Or(o.err, ctx.Err())
	case <-ctx.Done():
		return Answer{}, ctx.Err()
	}
}
