package terminal

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/text/view"
)

// The keys of the review screen.
const (
	KeyApprove = 'y'
	KeyDeny    = 'n'
	keyLeave   = 'x'
	KeySkip    = 's'
	keyAll     = 'v'
	KeyUndo    = 'u'
	KeyQuit    = 'q'
	keyHelp    = '?'
)

var keyMeanings = []struct {
	key         byte
	word, means string
}{
	{KeyApprove, "approve", "approve exactly what is shown, and run it"},
	{KeyDeny, "deny", "deny it, with a reason for the agent if you like"},
	{keyLeave, "leave out", "leave some operations out, and approve the rest"},
	{KeySkip, "skip", "leave it pending"},
	{keyAll, "view", "show every operation and every diff in full"},
	{KeyUndo, "undo", "undo the last request that you approved here"},
	{KeyQuit, "quit", "stop; what is not decided stays pending"},
	{keyHelp, "help", "explain the keys"},
}

// A Screen puts one request at a time to a person, for `files review` and the interactive approver.
type Screen struct {
	*keyboard
	whole WholeReview
}

// A WholeReview returns a request with no diff left out.
type WholeReview func(context.Context, governor.ID) (governor.Review, error)

// NewScreen returns a Screen that reads keys from in, which must be a terminal.
func NewScreen(in *os.File, out *render.Printer, whole WholeReview) *Screen {
	return &Screen{newKeyboard(in, out), whole}
}

// A Choice is the key that settled a question, and the reason if it was KeyDeny.
type Choice struct {
	Key    byte
	Reason string
	// SkipOps are the operations to leave out of an approval.
	SkipOps []int
}

// An Offer says which of the optional keys the caller can act on.
type Offer struct {
	Undo, LeaveOut bool
	// LeftOut has the places of the operations that the person left out when last asked.
	LeftOut []int
}

// Decide shows review and returns what the person chose.
func (s *Screen) Decide(ctx context.Context, review governor.Review, offer Offer) (Choice, error) {
	const ownRows = 5 // the rule above, and the notice, gist and question below
	if s.out.ReviewOnScreen(review, ownRows) {
		s.out.Linef("%s", s.out.Paint(render.Faint, "this is shortened: press v to view all of it"))
	}
	left := staleIn(review)
	if len(offer.LeftOut) > 0 {
		s.addLeftOut(review, left, offer.LeftOut)
	}
	for {
		keys := keysFor(review, offer, left)
		s.out.Gist(review, len(left))
		key, err := s.ask(ctx, s.menu(keys)+" >", string(keys)+string(keyLeave))
		if errors.Is(err, io.EOF) {
			return Choice{Key: KeyQuit}, nil
		} else if err != nil {
			return Choice{}, err
		}
		switch key {
		case keyHelp:
			s.help(keys)
		case keyAll:
			whole, err := s.whole(ctx, review.ID)
			if err != nil {
				return Choice{}, err
			}
			s.page(func(p *render.Printer) { p.Review(whole, true) })
		case keyLeave:
			if slices.Contains(keys, keyLeave) {
				left, err = s.leaveOut(ctx, review, left)
			} else {
				err = s.refuseToLeaveOut(ctx)
			}
			if err != nil {
				return Choice{}, err
			}
		case KeyDeny:
			// Ctrl-C here goes back to the question.
			if reason, err := s.line(ctx, "reason for the agent (optional):"); !errors.Is(err, io.EOF) {
				return Choice{Key: key, Reason: strings.TrimSpace(reason)}, err
			}
		default:
			return Choice{Key: key, SkipOps: left.places()}, nil
		}
	}
}

// keysFor returns the keys that would do something.
func keysFor(review governor.Review, offer Offer, left leftOut) []byte {
	keys := []byte{KeyDeny, KeySkip, keyAll, KeyQuit, keyHelp}
	allAreLeftOut := len(left) > 0 && len(left) == len(review.Ops)
	if view.CanApprove(review) && !allAreLeftOut {
		keys = append(keys, KeyApprove)
	}
	if offer.LeaveOut && view.CanLeaveOut(review.Request) && view.CanApprove(review) {
		keys = append(keys, keyLeave)
	}
	if offer.Undo {
		keys = append(keys, KeyUndo)
	}
	return keys
}

func (s *Screen) help(keys []byte) {
	for _, m := range keyMeanings {
		if slices.Contains(keys, m.key) {
			s.out.Linef("  %s  %s", s.out.Paint(render.Bold, string(m.key)), m.means)
		}
	}
}

// menu names keys, as in "[y] approve  [q] quit".
func (s *Screen) menu(keys []byte) string {
	var items []string
	for _, m := range keyMeanings {
		// With every key on offer there is no room for this one, which help names.
		crowded := m.key == KeyQuit && len(keys) == len(keyMeanings)
		if slices.Contains(keys, m.key) && !crowded {
			items = append(items, s.out.Paint(render.Cyan, "["+string(m.key)+"]")+" "+m.word)
		}
	}
	return strings.Join(items, "  ")
}

// Wait returns KeyQuit, or KeyUndo if canUndo, or 0 once arrived reports that what it waits for is there.
func (s *Screen) Wait(ctx context.Context, what string, canUndo bool, arrived func() (bool, error)) (byte, error) {
	keys := []byte{KeyQuit}
	if canUndo {
		keys = append(keys, KeyUndo)
	}
	s.out.Linef("")
	key, err := s.askUntil(ctx, "waiting for "+what+"  "+s.menu(keys), string(keys), arrived)
	if errors.Is(err, io.EOF) {
		return KeyQuit, nil
	}
	return key, err
}
