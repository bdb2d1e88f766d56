package upkeep

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/trash"
)

const (
	checkCheckpoints = "checkpoints"
	// maxGapsNamed is how many paths one finding spells out.
	maxGapsNamed = 10
)

// checkpoints checks each root's index, and reads all the content that is kept.
func (e *examination) checkpoints() {
	known, err := e.observer.Store().Roots()
	if err != nil {
		e.fail(checkCheckpoints, err)
		return
	}
	for _, root := range e.observer.Ungoverned() {
		e.note(model.Finding{Check: checkCheckpoints, Hint: "add it to roots, or take it out of checkpoint"}, "%s is listed under checkpoint but lies in no root, so it has none", root)
	}
	roots := policy.Union(e.observer.Roots(), known)
	sound := true
	for _, root := range roots {
		sound = e.checkpointOf(root) && sound
	}
	if len(known) > 0 && sound {
		if err := e.contents(known); err != nil {
			e.fail(checkCheckpoints, err)
		}
	}
}

// checkpointOf reports whether the root's index can be read, now or after a repair.
func (e *examination) checkpointOf(root string) bool {
	index, err := e.observer.Examine(root)
	switch {
	case errors.Is(err, checkpoint.ErrDamaged) && e.repair:
		if err := e.observer.Reset(e.ctx, root); err != nil {
			e.fail(checkCheckpoints, err)
			return false
		}
		e.mended(checkCheckpoints, "%v; it starts afresh with the next call, and what changed since the last one is not recorded", err)
	case errors.Is(err, checkpoint.ErrDamaged):
		e.note(model.Finding{Check: checkCheckpoints, Hint: "run `files doctor --repair`; what was recorded can still be undone"}, "%v", err)
		return false
	case err != nil:
		e.fail(checkCheckpoints, err)
		return false
	case !slices.Contains(e.observer.Roots(), root):
	case index == nil:
		e.note(model.Finding{Check: checkCheckpoints, OK: true, Hint: "`files runs` there takes it now"}, "%s has none yet; the first call takes it", root)
	default:
		e.coverage(index.Coverage())
	}
	return true
}

func (e *examination) coverage(c model.Coverage) {
	e.pass(checkCheckpoints, "%s: %s", c.Root, words.Amount(c.Files, c.Bytes))
	byReason := map[model.GapReason][]string{}
	for _, gap := range c.LeftOut {
		rel, _ := paths.Rel(c.Root, gap.Path)
		byReason[gap.Reason] = append(byReason[gap.Reason], rel)
	}
	for _, reason := range slices.Sorted(maps.Keys(byReason)) {
		names := byReason[reason]
		text := strings.Join(names[:min(len(names), maxGapsNamed)], ", ")
		if len(names) > maxGapsNamed {
			text += " and " + words.Number(len(names)-maxGapsNamed) + " more"
		}
		finding := model.Finding{Check: checkCheckpoints, OK: true}
		if reason == model.GapTooLarge {
			finding.Hint = "raise checkpoint_size in the config to cover them"
		}
		e.note(finding, "%s leaves out what %s: %s", c.Root, reason.Describe(), text)
	}
}

// contents checks that what is needed is there and has its hash, and says how much it takes.
func (e *examination) contents(roots []string) error {
	store := e.observer.Store()
	present, err := store.Indexed()
	if err != nil {
		return err
	}
	uses, err := versionUses(e.ctx, e.ledger, func(slot trash.Slot) bool { return time.Since(slot.Created) >= versionGrace })
	if err != nil {
		return err
	}
	sizes, err := store.Objects()
	if err != nil {
		return err
	}
	bad := hashSet{}
	for h := range sizes {
		if intact, err := store.Verify(e.ctx, h); err != nil {
			return err
		} else if !intact {
			bad[h] = true
		}
	}
	lostEarlier := 0
	for h, use := range uses {
		if _, kept := sizes[h]; !present[h] && use.restores && (bad[h] || !kept && !use.isDispensable()) {
			lostEarlier++
		}
	}
	for h := range present {
		if _, kept := sizes[h]; !kept {
			bad[h] = true
		}
	}
	if lostEarlier > 0 {
		e.note(model.Finding{Check: checkCheckpoints, Hint: "put " + store.Dir() + " back from a backup, or let their records go with `files trash purge TOKEN`"},
			"the saved content of %s is missing or damaged; an undo names the files that it cannot bring back", words.Count(lostEarlier, "earlier version"))
	}
	maps.DeleteFunc(bad, func(h checkpoint.Hash, _ bool) bool { return !present[h] })
	if err := e.damagedCopies(roots, bad); err != nil {
		return err
	}
	return e.usage()
}

// damagedCopies deals with the bad copies of present files, which can simply be made again.
func (e *examination) damagedCopies(roots []string, bad hashSet) error {
	if len(bad) == 0 {
		return nil
	}
	count := words.Count(len(bad), "present file")
	if !e.repair {
		e.note(model.Finding{Check: checkCheckpoints, Hint: "`files doctor --repair` has them saved again"}, "the saved content of %s is missing or damaged", count)
		return nil
	}
	for _, root := range roots {
		if err := e.observer.Store().Distrust(e.ctx, root, bad); err != nil {
			return err
		}
	}
	e.mended(checkCheckpoints, "the saved content of %s was missing or damaged; the next checkpoint saves it again", count)
	return nil
}

func (e *examination) usage() error {
	usage, err := e.observer.Usage()
	if err != nil {
		return err
	}
	finding := model.Finding{Check: checkCheckpoints, OK: true}
	tooMuch := ""
	if limit := e.observer.KeepSize(); usage.Earlier > limit {
		tooMuch = ", which is more than keep_size (" + words.Size(limit) + ")"
		finding.Hint = "`files trash purge` drops overwritten versions over a day old; what was deleted goes only by keep, or by `files trash purge TOKEN`"
	}
	e.note(finding, "%s keeps %s of present files and %s of earlier versions%s", usage.Dir, words.Size(usage.Present), words.Size(usage.Earlier), tooMuch)
	return nil
}
