package history

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
)

const leastPrefix = 4

// ResolveRun returns the run that typed names, or else the only one that it is
// the start of. If there is none, it returns typed.
func (h *History) ResolveRun(ctx context.Context, typed string) (run string, err error) {
	err = h.ledger.View(ctx, func(tx *pending.Tx) (err error) {
		run, err = h.runWithPrefix(tx, typed)
		return err
	})
	return run, failure.Explain(err)
}

func (h *History) runWithPrefix(tx *pending.Tx, typed string) (string, error) {
	if exact, err := h.seesRun(tx, typed); exact || err != nil || len([]rune(typed)) < leastPrefix {
		return typed, err
	}
	var matches []string
	for run, err := range tx.Runs() {
		if err != nil {
			return "", err
		} else if !strings.HasPrefix(run, typed) {
			continue
		}
		if visible, err := h.seesRun(tx, run); err != nil {
			return "", err
		} else if visible {
			matches = append(matches, run)
		}
	}
	if len(matches) > 1 {
		slices.Sort(matches)
		return "", failure.New(model.CodeInvalid, "give more of its name", "%q is ambiguous: %s start that way, such as %q and %q", typed, words.Count(len(matches), "run"), matches[0], matches[1])
	}
	return cmp.Or(cmp.Or(matches...), typed), nil
}

func (h *History) seesRun(tx *pending.Tx, run string) (bool, error) {
	for rec, err := range tx.InRun(run) {
		if err != nil || h.maySee(rec) {
			return err == nil, err
		}
	}
	return false, nil
}
