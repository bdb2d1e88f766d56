package view

import (
	"slices"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/text/words"
)

// doubts are the codes of an undo's warnings that say that what came back may not be what was there.
var doubts = []string{"other_file", "altered", "unsteady"}

// IsDoubt reports whether an undo's warning still matters when the request is looked at later.
func IsDoubt(w model.Warning) bool { return slices.Contains(doubts, w.Code) }

// Combine makes one result of those of a rewind, which has one for each request.
func Combine(undos []model.Undo) (all model.Undo) {
	if len(undos) == 1 {
		return undos[0]
	}
	for _, undo := range undos {
		all.UndoToken = undo.UndoToken
		all.ID = undo.ID
		all.Requests = append(all.Requests, undo.ID)
		all.Status = undo.Status
		if !undo.AsOf.IsZero() { // the earliest comes last
			all.AsOf = undo.AsOf
		}
		all.Fingerprint = undo.Fingerprint
		all.DryRun = undo.DryRun
		all.PartlyRedone = all.PartlyRedone || undo.PartlyRedone
		all.Ops = append(all.Ops, undo.Ops...)
		all.Stays = append(all.Stays, undo.Stays...)
		all.Conflicts = append(all.Conflicts, undo.Conflicts...)
		all.Warnings = MergeWarnings(all.Warnings, undo.Warnings)
	}
	return all
}

// OfUndo says what an undo did, or would do. It never calls a part the whole.
func OfUndo(undo model.Undo) Outcome {
	o := Outcome{Extent: Back, Title: "Taken back", Warnings: eachKindFirst(undo.Warnings)}
	switch {
	case undo.Queued != "":
		o.Extent = NotYet
		o.Title = "The undo is queued"
		o.Files = Queued
	case undo.Repeated:
		o.Title = NothingNew
	case undo.DryRun:
		o.Extent = NotYet
		o.Title = "Nothing has changed yet"
	case undo.PartlyRedone:
		o.Extent = PartlyBack
		o.Title = "Only part is in effect again"
		o.Files = "The rest stays undone."
	case len(undo.Stays) > 0 && len(undo.Ops) == 0:
		o.Extent = Whole
		o.Title = "Nothing came back"
	case len(undo.Stays) > 0:
		o.Extent = PartlyBack
		o.Title = "Only part was taken back"
	}
	if len(undo.Stays) > 0 {
		o.Files = "Still in effect: " + words.Count(len(undo.Stays), "operation") + "."
	}
	return o
}
