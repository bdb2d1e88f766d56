package wire

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// An Approval is the body of POST /v1/requests/ID/approve.
type Approval struct {
	Fingerprint string   `json:"fingerprint"`
	Skip        []string `json:"skip,omitempty"`
	SkipBase64  [][]byte `json:"skip_base64,omitempty"`
	SkipOps     []int    `json:"skip_ops,omitempty"`
}

// NewApproval returns the body that says o.
func NewApproval(o governor.ApproveOptions) Approval {
	return Approval{Fingerprint: o.Fingerprint, SkipBase64: asBytes(o.Skip), SkipOps: o.SkipOps}
}

// Options returns what the body says.
func (b Approval) Options() governor.ApproveOptions {
	return governor.ApproveOptions{Fingerprint: b.Fingerprint, Skip: withRaw(b.Skip, b.SkipBase64), SkipOps: b.SkipOps}
}

// A Denial is the body of POST /v1/requests/ID/deny.
type Denial struct {
	Reason string `json:"reason"`
}

// An Undo is the body of POST /v1/requests/ID/undo.
type Undo struct {
	Token       governor.Token `json:"undo_token,omitempty"`
	Force       bool           `json:"force,omitempty"`
	DryRun      bool           `json:"dry_run,omitempty"`
	Fingerprint string         `json:"fingerprint,omitempty"`
	onlyPaths
}

// NewUndo returns the body that undoes token as o says.
func NewUndo(token governor.Token, o governor.UndoOptions) Undo {
	return Undo{Token: token, Force: o.Force, DryRun: o.DryRun, Fingerprint: o.Fingerprint, onlyPaths: newOnlyPaths(o.Only)}
}

// Options returns what the body says.
func (b Undo) Options() (governor.UndoOptions, error) {
	only, err := b.paths()
	return governor.UndoOptions{Force: b.Force, DryRun: b.DryRun, Fingerprint: b.Fingerprint, Only: only}, err
}

// A Rewind is the body of POST /v1/rewind.
type Rewind struct {
	Run            string `json:"run,omitempty"`
	RunPrefix      bool   `json:"run_prefix,omitempty"`
	Agent          string `json:"agent,omitempty"`
	InRootOfBase64 []byte `json:"in_root_of_base64,omitempty"`
	Force          bool   `json:"force,omitempty"`
	DryRun         bool   `json:"dry_run,omitempty"`
	Fingerprint    string `json:"fingerprint,omitempty"`
	onlyPaths
}

// NewRewind returns the body that says o.
func NewRewind(o governor.RewindOptions) Rewind {
	return Rewind{Run: o.Run, RunPrefix: o.RunPrefix, Agent: o.Agent, InRootOfBase64: []byte(o.InRootOf), Force: o.Force, DryRun: o.DryRun, Fingerprint: o.Fingerprint, onlyPaths: newOnlyPaths(o.Only)}
}

// Options returns what the body says.
func (b Rewind) Options() (governor.RewindOptions, error) {
	only, err := b.paths()
	return governor.RewindOptions{Run: b.Run, RunPrefix: b.RunPrefix, Agent: b.Agent, InRootOf: string(b.InRootOfBase64), Force: b.Force, DryRun: b.DryRun, Fingerprint: b.Fingerprint, Only: only}, err
}

// Rewound answers POST /v1/rewind. Error is set if it stopped after these undos.
type Rewound struct {
	Undos []governor.Undo `json:"undos"`
	Error *governor.Error `json:"error,omitempty"`
}

// Found answers GET /v1/find.
type Found struct {
	ID        governor.ID    `json:"id"`
	UndoToken governor.Token `json:"undo_token,omitempty"`
}

// A Backlog answers GET /v1/backlog.
type Backlog struct {
	Pending int         `json:"pending"`
	Latest  governor.ID `json:"latest,omitempty"`
}

// A Refusal is the body of every answer that is not a success.
type Refusal struct {
	Error *governor.Error `json:"error"`
}

// onlyPaths narrows an undo.
type onlyPaths struct {
	Only       givenList[string] `json:"only,omitempty"`
	OnlyBase64 givenList[[]byte] `json:"only_base64,omitempty"`
}

func newOnlyPaths(only []string) onlyPaths { return onlyPaths{OnlyBase64: asBytes(only)} }

// paths refuses a list that is there but empty, which would otherwise undo everything.
func (o onlyPaths) paths() ([]string, error) {
	only := withRaw(o.Only, o.OnlyBase64)
	if len(only) == 0 && (o.Only != nil || o.OnlyBase64 != nil) {
		return nil, failure.Invalid(`nothing was undone; list the paths to bring back, or leave "only" out to undo it all`, `"only" names no path`)
	}
	return only, nil
}

// A givenList is nil only if its field was left out: null makes it empty.
type givenList[T string | []byte] []T

func (l *givenList[T]) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var items []T
	err := json.UnmarshalDecode(dec, &items)
	*l = append(givenList[T]{}, items...)
	return err
}

// withRaw joins a list of paths and its twin in base64, which is for those that are not UTF-8.
func withRaw(paths []string, raw [][]byte) []string {
	for _, path := range raw {
		paths = append(paths, string(path))
	}
	return paths
}

func asBytes(paths []string) (raw [][]byte) {
	for _, path := range paths {
		raw = append(raw, []byte(path))
	}
	return raw
}
