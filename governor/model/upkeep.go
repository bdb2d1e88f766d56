package model

import (
	"time"
)

// A Finding is the result of one of Doctor's checks. It is safe to print.
type Finding struct {
	Check    string `json:"check"` // roots, cloud, key, store, audit, requests, trash, checkpoints or permissions
	OK       bool   `json:"ok"`
	Repaired bool   `json:"repaired,omitempty"`
	Message  string `json:"message"`
	Hint     string `json:"hint,omitempty"` // how to mend it
}

// DoctorOptions adjust Doctor.
type DoctorOptions struct {
	// Repair mends what can be mended without losing anything. It keeps a
	// damaged store aside and rebuilds the undo records from the trash, rolls
	// back damaged requests, writes off what was removed from the trash by hand,
	// shrinks the store, and makes filegov's own files private. Pending requests
	// and the audit log stay in the store that is kept aside.
	Repair bool
}

// PurgeOptions say what Purge removes. The zero value means what is older than Options.Keep.
type PurgeOptions struct {
	// All adds whatever takes space, however young. A request that only moved
	// files takes none, and can be undone until it is old enough or is named.
	All    bool
	Tokens []Token
	// DryRun only returns what would go.
	DryRun bool
	// Unattended is for a purge that runs on a timer. It skips the search of the
	// whole history for requests whose slots were removed by hand.
	Unattended bool
}

// Trashed is what the trash keeps for one request and its undos. They are purged together.
type Trashed struct {
	UndoToken Token `json:"undo_token"`
	ID        ID    `json:"id,omitempty"`
	Scope     Scope `json:"scope"`
	// TrashedAt is when the request last ran, or was wholly undone or redone.
	TrashedAt time.Time     `json:"trashed_at"`
	Files     int           `json:"files"`
	Bytes     int64         `json:"bytes"`
	Items     []TrashedItem `json:"items"`
	Slot      string        `json:"slot"` // the directory with the manifest
	// Problem says why it cannot be undone as it stands.
	Problem string `json:"problem,omitempty"`
}

// A TrashedItem is one file, link or tree in the trash.
type TrashedItem struct {
	Path       string `json:"path"` // where it came from
	PathBase64 []byte `json:"path_base64,omitempty"`
	KeptAt     string `json:"kept_at"`
	Type       string `json:"type"`
	Files      int    `json:"files"`
	Bytes      int64  `json:"bytes"`
}
