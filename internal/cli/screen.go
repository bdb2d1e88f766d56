package cli

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
)

// The keys of the review screen.
const (
	keyApprove = 'y'
	keyDeny    = 'n'
	keySkip    = 's'
	keyAll     = 'v'
	keyUndo    = 'u'
	keyQuit    = 'q'
	keyHelp    = '?'
)

var keyMeanings = []struct {
	key         byte
	word, means string
}{
	{keyApprove, "approve", "approve exactly what is shown, and run it"},
	{keyDeny, "deny", "deny it, with a reason for the agent if you like"},
	{keySkip, "skip", "leave it pending"},
	{keyAll, "view all", "show every operation and every diff in full"},
	{keyUndo, "undo", "undo the last request that you approved here"},
	{keyQuit, "quit", "stop; what is not decided stays pending"},
	{keyHelp, "help", "explain the keys"},
}

// A screen puts one request at a time to a person, for `files review` and the interactive approver.
type screen struct {
	*keyboard
	// whole returns a request with nothing left out.
	whole func(context.Context, governor.ID) (governor.Review, error)
}

// A choice is the key that settled a question, and the reason if it was keyDeny.
type choice struct {
	key    byte
	reason string
}

// decide shows review and returns what the person chose. It offers keyUndo if canUndo.
func (s *screen) decide(ctx context.Context, review governor.Review, canUndo bool) (choice, error) {
	const ownRows = 5 // the rule above, and the notice, gist and question below
	if s.out.ReviewOnScreen(review, ownRows) {
		s.out.Linef("%s", s.out.Paint(render.Faint, "this is shortened: press v to view all of it"))
	}
	keys := []byte{keyApprove, keyDeny, keySkip, keyAll, keyQuit, keyHelp}
	if canUndo {
		keys = append(keys, keyUndo)
	}
	for {
		s.out.Gist(review.Request)
		key, err := s.ask(ctx, s.menu(keys)+" >", string(keys))
		if errors.Is(err, io.EOF) {
			return choice{key: keyQuit}, nil
		} else if err != nil {
			return choice{}, err
		}
		switch key {
		case keyHelp:
			for _, m := range keyMeanings {
				if slices.Contains(keys, m.key) {
					s.out.Linef("  %s  %s", s.out.Paint(render.Bold, string(m.key)), m.means)
				}
			}
		case keyAll:
			whole, err := s.whole(ctx, review.ID)
			if err != nil {
				return choice{}, err
			}
			s.out.Review(whole, true)
		case keyDeny:
			// Ctrl-C here goes back to the question.
			if reason, err := s.line(ctx, "reason for the agent (optional):"); !errors.Is(err, io.EOF) {
				return choice{key: key, reason: strings.TrimSpace(reason)}, err
			}
		default:
			return choice{key: key}, nil
		}
	}
}

// menu names keys, as in "[y] approve  [q] quit".
func (s *screen) menu(keys []byte) string {
	var items []string
	for _, m := range keyMeanings {
		if slices.Contains(keys, m.key) {
			items = append(items, s.out.Paint(render.Cyan, "["+string(m.key)+"]")+" "+m.word)
		}
	}
	return strings.Join(items, "  ")
}

func (a *app) wholeReview(ctx context.Context, id governor.ID) (governor.Review, error) {
	r, err := a.reviewer()
	if err != nil {
		return governor.Review{}, err
	}
	return r.Review(ctx, id, governor.ReviewOptions{All: true})
}
