package model

// A Call is a shell command or a tool call, as what it would do. All paths are absolute.
type Call struct {
	Tool, Dir string
	// ID ties the call to its Outcome. Calls that cannot be told apart may share one.
	ID string
	// Reach says how much is checkpointed before the call runs.
	Reach Reach
	// Content is the call as the reviewer is shown it. Canonical is the form that
	// a grant is bound to; Content if empty.
	Content, Canonical string

	// AtRisk has an operation for each existing entry that the call would delete,
	// move or overwrite, by the path it has before the call. An overwrite may
	// name a directory, and its Content is only asked for its length.
	AtRisk []Op
	// Searched has an overwrite or a delete for each directory in which the call
	// changes files that only a search will name. It needs a checkpoint there.
	Searched []Op
	// Plan is set if the whole call equals these operations.
	Plan []Op
	// Writes are paths that it creates, appends to or changes the metadata of.
	Writes []string
	// Commands are its simple commands, for Options.Commands to match.
	Commands [][]string
	// BeyondUndo are those among them that ask unless a rule allows them.
	BeyondUndo [][]string

	// HostAsks is set if the host can put the call to a person itself, and is that
	// person's name for the audit log. The call's Outcome is then taken for their yes.
	HostAsks string

	// Refusal is set if the caller cannot tell what the call would do, or knows
	// that it must never run. The call is then refused, and that is audited.
	Refusal *Error
}

// A Reach says where a call might write, whatever it is predicted to do.
type Reach string

// The reaches.
const (
	ReachNone     Reach = ""         // nowhere; no checkpoint is taken and no Outcome is expected
	ReachPaths    Reach = "paths"    // only at its AtRisk and Writes, as a file tool does
	ReachAnything Reach = "anything" // anywhere, as a script does
)

// An Outcome is a host's report that a call has ended.
type Outcome struct {
	// ID, Dir and Reach are those of the Call.
	ID, Dir string
	Reach   Reach
	// Background says that the command may still be running.
	Background bool
	// Requests are those that the call made through an Agent. They become part
	// of the Hook's run, and keep their own scope.
	Requests []ID
}

// A Verdict is what becomes of a Call.
type Verdict string

// The host may run the call after VerdictPass and VerdictSnapshot, and must not after the other three.
const (
	VerdictPass     Verdict = "pass"     // nothing is at risk
	VerdictSnapshot Verdict = "snapshot" // it is allowed or granted, and its files are saved
	VerdictPark     Verdict = "park"     // approval carries out the plan, in place of the call
	VerdictGrant    Verdict = "grant"    // approval lets the same call pass once
	VerdictRefuse   Verdict = "refuse"   // there is nothing to approve
)

// VerdictAsk is for a Call with HostAsks whose files a checkpoint holds, in place
// of parking or a grant. The host may run it if the person agrees. The Judgement's
// Request has only the operations and warnings to show them, and is not stored.
const VerdictAsk Verdict = "ask"

// A Judgement is a Verdict and its grounds.
type Judgement struct {
	Verdict Verdict  `json:"verdict"`
	AtRisk  []string `json:"at_risk"`
	Reason  string   `json:"reason"`
	// Request is what Judge parked or saved. It is zero for an allowed call whose
	// files a checkpoint holds: that call is recorded when it has ended.
	Request Request `json:"-"`
	// Refusal is set with VerdictRefuse.
	Refusal *Error `json:"-"`
}
