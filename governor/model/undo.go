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
	// changed it, once all of them have been checked. With Run it is by all that
	// run's requests, following the path where it was moved, and later work is
	// found only when its request's turn comes.
	Only []string
	// Force is as in UndoOptions.
	Force bool
}

// UndoOptions adjust Undo.
type UndoOptions struct {
	// Force sends later work that is in the way to the trash, from where the
	// undo's own token brings it back.
	Force bool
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
}
