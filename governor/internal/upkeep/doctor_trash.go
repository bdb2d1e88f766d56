package upkeep

import (
	"os"
	"path/filepath"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
	"github.com/filegov/filegov/pending"
)

func (e *examination) trash(storeIsSound bool) {
	if e.repair && storeIsSound {
		if err := e.rebuild(); err != nil {
			e.fail("trash", err)
		}
	}
	all, err := e.operator().group(e.ledger.Trash().Check(e.ctx))
	if err == nil && storeIsSound {
		err = e.operator().checkAgainstStore(e.ctx, all)
	}
	if err != nil {
		e.fail("trash", err)
		return
	}
	var total model.Trashed
	for _, t := range all {
		total.Files += t.Files
		total.Bytes += t.Bytes
		if t.condition == itemMissing && storeIsSound {
			e.incomplete(t)
		} else if t.condition != sound {
			e.note(model.Finding{Check: "trash", Hint: t.remedy()}, "%s: %s", t.UndoToken, t.Problem)
		}
	}
	if storeIsSound {
		e.lost(all)
	}
	e.orphans()
	e.pass("trash", "%s keeps %s (%s) for %s", e.ledger.Settings.Home.TrashDir(), words.Count(total.Files, "file"), words.Size(total.Bytes), words.Count(len(all), "request"))
}

// lost reports the requests whose slots were removed by hand.
func (e *examination) lost(all []kept) {
	lost, err := e.operator().lost(e.ctx, all)
	if err != nil {
		e.fail("trash", err)
	}
	for _, t := range lost {
		if !e.repair {
			e.note(model.Finding{Check: "trash", Hint: "put the slot back from a backup, or run `files doctor --repair` so that undo passes over it"}, "%s: %s", t.UndoToken, t.Problem)
		} else if err := e.operator().writeOff(e.ctx, t); err != nil {
			e.fail("trash", err)
		} else {
			e.mended("trash", "%s: %s; it is now recorded as purged", t.UndoToken, t.Problem)
		}
	}
}

// incomplete reports a slot of which part was removed or altered by hand. What
// is left may be the only copy, so a repair keeps it and only records the loss.
func (e *examination) incomplete(t kept) {
	finding := model.Finding{Check: "trash", Hint: t.remedy(), OK: t.record.Note == t.Problem}
	if !finding.OK && e.repair {
		err := e.ledger.Rewrite(e.ctx, &t.record, func(tx *pending.Tx, rec *pending.Record) error {
			rec.Note = t.Problem
			return ledger.SetStatus(tx, rec, rec.Status, pending.Event{Type: "repaired", Actor: model.ActorRecovery, Detail: t.Problem})
		})
		if err != nil {
			e.fail("trash", err)
			return
		}
		finding.OK = true
		finding.Repaired = true
	}
	if !finding.OK {
		finding.Hint += "; `files doctor --repair` records the loss, and keeps the rest"
	}
	e.note(finding, "%s: %s", t.UndoToken, t.Problem)
}

func (t kept) remedy() string {
	purge := "`files trash purge " + string(t.UndoToken) + "`"
	switch t.condition {
	case itemMissing:
		return "`files undo --only PATH` still brings back the rest; " + purge + " lets it go"
	case purgeBegun:
		return "run " + purge + ", which names what it cannot remove"
	case unreachable:
		return "plug its disk in, or run `files roots move OLD NEW` if its root was moved; if it is gone for good, run " + purge
	case unreadable:
		return "it is kept and never purged; copy what you need out of it, then remove it by hand"
	}
	return failure.HintRepair
}

// orphans finds slots at the top of a root whose manifest is gone.
func (e *examination) orphans() {
	for _, root := range paths.RealAll(e.ledger.Settings.Roots) {
		local := filepath.Join(root, own.LocalTrash)
		slots, _ := os.ReadDir(local) // most roots have none
		for _, slot := range slots {
			if _, err := os.Lstat(filepath.Join(e.ledger.Settings.Home.TrashDir(), slot.Name())); err != nil && slot.IsDir() {
				e.note(model.Finding{Check: "trash", Hint: "unless another filegov home uses this root, copy what you need out of it and remove it"}, "%s has no manifest here", filepath.Join(local, slot.Name()))
			}
		}
	}
}
