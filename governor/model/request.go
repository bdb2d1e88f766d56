package model

import (
	"time"

	"github.com/filegov/filegov/pending"
)

type (
	// An ID names a request: "P-" and 32 hex digits.
	ID = pending.ID
	// A Token undoes an executed request, or an undo: "U-" and 32 hex digits.
	Token = pending.Token
	// A Scope says whose request it is: an org, an agent in it, and one run of that agent.
	Scope = pending.Scope
	// A Status says where a request stands.
	Status = pending.Status
)

// The statuses.
const (
	StatusPending   = pending.Pending   // waits for a decision; nothing has changed
	StatusGranted   = pending.Granted   // a command that may now be run once
	StatusRunning   = pending.Running   // being carried out
	StatusExecuted  = pending.Executed  // in effect
	StatusUndone    = pending.Undone    // executed, then taken back
	StatusDenied    = pending.Denied    // by a reviewer, or by the gate at approval
	StatusCancelled = pending.Cancelled // withdrawn
	StatusExpired   = pending.Expired   // not decided or used in time
	StatusStale     = pending.Stale     // its files changed before it ran
	StatusFailed    = pending.Failed    // rolled back
	StatusDamaged   = pending.Damaged   // could not be rolled back; see Governor.Doctor
)

// A Request is a plan as the governor understood it, and what became of it. It
// holds no file content, so it is safe to give to the agent. Its paths and
// reason are raw: escape them before they reach a terminal.
type Request struct {
	ID     ID     `json:"id"`
	Status Status `json:"status"`
	// Fingerprint covers the scope, the operations, their content and the state
	// of their targets.
	Fingerprint string `json:"fingerprint"`
	UndoToken   Token  `json:"undo_token,omitempty"`
	// RedoToken is set while the request is undone: undoing it takes the last undo back.
	RedoToken Token     `json:"redo_token,omitempty"`
	Reason    string    `json:"reason"` // the agent's
	Scope     Scope     `json:"scope"`
	CreatedAt time.Time `json:"created_at"`
	ExpiresAt time.Time `json:"expires_at"`
	UpdatedAt time.Time `json:"updated_at"`
	Ops       []Effect  `json:"ops"`
	Warnings  []Warning `json:"warnings"`
	Roots     []string  `json:"roots,omitempty"` // that the operations lie in

	// DecidedBy is the person or rule that decided. Note is their reason for a
	// denial, or what made the request stale or fail.
	DecidedBy string `json:"decided_by,omitempty"`
	Note      string `json:"note,omitempty"`
	// Repeated says that this call changed nothing, because it had been made before.
	Repeated bool `json:"repeated,omitempty"`
	// Purged says that the request can no longer be undone.
	Purged bool `json:"purged,omitempty"`
	// UndoneBy is whoever last undid or redid it. If only part of it has been
	// undone, Back is what the undos did and Stays is what is still in effect.
	// Status and Review set these, and so does a List that has a Limit.
	UndoneBy string   `json:"undone_by,omitempty"`
	Back     []Effect `json:"back,omitempty"`
	Stays    []Effect `json:"stays,omitempty"`
	// Skipping operations cancels a request and makes another of the rest. Each names the other.
	MadeFrom   ID `json:"made_from,omitempty"`
	ReplacedBy ID `json:"replaced_by,omitempty"`

	// ExactContent is the command or tool call that a Hook turned into this request.
	ExactContent string `json:"exact_content,omitempty"`
	// RunByHost says that approval grants that call, and Ops are its files at
	// risk. Otherwise approval carries out Ops.
	RunByHost bool `json:"run_by_host,omitempty"`

	// Observed says that Ops are what a checkpoint saw change, after it had happened.
	Observed bool `json:"observed,omitempty"`
	// LinkedRun is a Hook's run that the request is part of, besides its own Scope.Run.
	LinkedRun string `json:"linked_run,omitempty"`

	// On a hub, Machine names where the request is from. Queued is a decision by
	// QueuedBy that the machine has yet to carry out: Status does not show it.
	Machine  string `json:"machine,omitempty"`
	Queued   Action `json:"queued,omitempty"`
	QueuedBy string `json:"queued_by,omitempty"`
}

// An Effect is what one operation does, as the governor worked it out.
type Effect struct {
	Op   OpKind `json:"op" cbor:"1,keyasint,omitempty"`
	Path string `json:"path" cbor:"2,keyasint,omitempty"` // absolute, with links resolved
	To   string `json:"to,omitempty" cbor:"3,keyasint,omitempty"`
	Via  string `json:"via,omitempty" cbor:"4,keyasint,omitempty"` // the link that an overwrite follows to Path
	Type string `json:"type" cbor:"5,keyasint,omitempty"`          // "file", "dir", "link" or "special"
	// SameAs is the identical file that stays when this one is deleted.
	SameAs string `json:"same_as,omitempty" cbor:"30,keyasint,omitempty"`
	// Files and Bytes count what is deleted, moved or copied, or what an overwrite writes.
	Files int   `json:"files" cbor:"6,keyasint,omitempty"`
	Bytes int64 `json:"bytes" cbor:"7,keyasint,omitempty"`
	// Replaces says that an entry of ReplacedBytes goes to the trash to make way.
	Replaces      bool  `json:"replaces,omitempty" cbor:"8,keyasint,omitempty"`
	ReplacedBytes int64 `json:"replaced_bytes,omitempty" cbor:"9,keyasint,omitempty"`

	// These repeat a path that is not UTF-8, since JSON cannot hold it as a string.
	PathBase64   []byte `json:"path_base64,omitempty" cbor:"-"`
	ToBase64     []byte `json:"to_base64,omitempty" cbor:"-"`
	ViaBase64    []byte `json:"via_base64,omitempty" cbor:"-"`
	SameAsBase64 []byte `json:"same_as_base64,omitempty" cbor:"-"`
}

// A Warning is something about a request that a reviewer should not miss. Its
// Message is safe to print.
type Warning struct {
	Code    string `json:"code" cbor:"1,keyasint,omitempty"`
	Message string `json:"message" cbor:"2,keyasint,omitempty"`
}

// An Action is a decision that a hub passes on to the machine that has the files.
type Action string

// The actions.
const (
	ActionApprove Action = "approve"
	ActionDeny    Action = "deny"
	ActionUndo    Action = "undo" // which redoes, given the token of an undo
)
