package model

import "time"

// RewindOptions say what Rewind takes back. The zero value means the latest
// request that is still in effect.
type RewindOptions struct {
	// Run takes back all that one run did.
	Run string
	// Agent counts only the requests of that agent.
	Agent string
	// InRootOf counts only those in the root that holds this absolute path, if one does.
	InRootOf string
	// Only takes each of these absolute paths back by the latest request that
	// changed it, and by those that have moved it on since. With Run it is by all
	// that run's requests, following the path where it was moved.
	Only []string
	// RunPrefix lets Run be four or more characters that start the name of just
	// one run. A run with exactly that name still wins.
	RunPrefix bool
	// Force, DryRun and Fingerprint are as in UndoOptions.
	Force       bool
	DryRun      bool
	Fingerprint string
}

// UndoOptions adjust Undo.
type UndoOptions struct {
	// Force sends later work that is in the way to the trash, from where the
	// undo's own token brings it back. A step that cannot be reversed stays in effect.
	Force bool
	// Fingerprint limits Force to the conflicts that an Error or a dry run with
	// that fingerprint listed. If there are others by now, the undo fails with those.
	Fingerprint string
	// DryRun makes every check and returns what would happen, but changes nothing.
	DryRun bool
	// Only lists absolute paths to bring back, which may lie inside a deleted
	// tree. The same token undoes the rest later. A path that the request did not
	// change is ErrMissing.
	Only []string
}

// An Undo is the result of taking a request back.
type Undo struct {
	Undone Token `json:"undone"`
	// UndoToken undoes this undo.
	UndoToken Token    `json:"undo_token"`
	Ops       []Effect `json:"ops"`
	// ID and Status are the request's. It stays executed while any of it stands.
	ID       ID        `json:"id"`
	Status   Status    `json:"status"`
	Warnings []Warning `json:"warnings,omitempty"`
	// AsOf is set for an observed call. The versions that came back are of that
	// time: an edit that was made after it, and destroyed by the call, was never saved.
	AsOf time.Time `json:"as_of,omitzero"`
	// Repeated says that this call changed nothing, because it had been made before.
	Repeated bool `json:"repeated,omitempty"`
	// Stays is what is still in effect of a request that was undone only in part.
	Stays []Effect `json:"stays,omitempty"`
	// PartlyRedone says that this was a redo, and that some of what the token
	// had undone is still undone.
	PartlyRedone bool `json:"partly_redone,omitempty"`
	// Conflicts lists what Force overrode, and Fingerprint covers them.
	Conflicts   []Problem `json:"conflicts,omitempty"`
	Fingerprint string    `json:"fingerprint,omitempty"`
	// Requests lists the requests, ID first, if Undone is a token that several share.
	Requests []ID `json:"requests,omitempty"`
	// DryRun says that nothing was changed: there is no UndoToken, and Status is as it was.
	DryRun bool `json:"dry_run,omitempty"`
	// Queued says that a hub has stored the undo for a machine that has yet to
	// carry it out: there is no UndoToken, and Status is as it was.
	Queued Action `json:"queued,omitempty"`
}
