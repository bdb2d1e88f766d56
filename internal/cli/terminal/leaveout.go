package terminal

import (
	"context"
	"errors"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/view"
)

// leftOut holds the places, from 1, of the operations that an approval would skip.
type leftOut map[int]bool

// staleIn starts with those that no longer hold, which cannot be approved anyway.
func staleIn(review governor.Review) leftOut {
	left := leftOut{}
	for _, place := range review.StaleOps {
		left[place] = true
	}
	return left
}

func (l leftOut) places() []int { return slices.Sorted(maps.Keys(l)) }

// leaveOut asks for a name, and returns all that is left out now.
func (s *Screen) leaveOut(ctx context.Context, review governor.Review, left leftOut) (leftOut, error) {
	typed, err := s.line(ctx, "leave out (a path or part of a name; nothing to start again):")
	if errors.Is(err, io.EOF) {
		return left, nil
	} else if err != nil {
		return nil, err
	}
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return staleIn(review), nil
	}
	places := named(review.Request, typed)
	if len(places) == 0 {
		s.out.Linef("no operation has %s in its path, so no more is left out", escape.Shell(typed))
	}
	s.addLeftOut(review, left, places)
	return left, nil
}

// refuseToLeaveOut still reads a line. A person who presses the key from habit
// goes on to type a path, whose letters would otherwise answer the question.
func (s *Screen) refuseToLeaveOut(ctx context.Context) error {
	_, err := s.line(ctx, "nothing can be left out of this request; press Enter to go back:")
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// addLeftOut adds places to left, and prints all that is then left out.
func (s *Screen) addLeftOut(review governor.Review, left leftOut, places []int) {
	for _, place := range places {
		left[place] = true
	}
	var effects []governor.Effect
	for _, place := range left.places() {
		effects = append(effects, review.Ops[place-1])
	}
	s.out.LeftOut(review.Roots, effects, false)
}

// named returns the operations at or below a path from the root. If there are
// none, typed is taken for part of a name.
func named(req governor.Request, typed string) []int {
	var exact, partial []int
	search := view.NewSearch(typed)
	for i, e := range req.Ops {
		holds := func(root string) bool {
			dir := path.Join(root, typed)
			return paths.Within(dir, e.Path) || paths.Within(dir, e.To)
		}
		if slices.ContainsFunc(req.Roots, holds) {
			exact = append(exact, i+1)
		} else if search.Effect(e, req.Roots) {
			partial = append(partial, i+1)
		}
	}
	if len(exact) > 0 {
		return exact
	}
	return partial
}
