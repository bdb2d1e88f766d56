package model

// A Call is a shell command or a tool call, as what it would do. All paths are absolute.
type Call struct {
	Tool, Dir string
	// Content is the call as the reviewer is shown it. Canonical is the form that
	// a grant is bound to; Content if empty.
	Content, Canonical string

	// AtRisk has an operation for each existing entry that the call would delete,
	// move or overwrite, by the path it has before the call. An overwrite may
	// name a directory, and its Content is only asked for its length.
	AtRisk []Op
	// Plan is set if the whole call equals these operations.
	Plan []Op
	// Writes are paths that it creates, appends to or changes the metadata of.
	Writes []string
	// Commands are its simple commands, for Options.Commands to match.
	Commands [][]string
	// BeyondUndo are those among them that ask unless a rule allows them.
	BeyondUndo [][]string

	// Refusal is set if the caller cannot tell what the call would do, or knows
	// that it must never run. The call is then refused, and that is audited.
	Refusal *Error
}

// A Verdict is what becomes of a Call.
type Verdict string

// The host may run the call after the first two, and must not after the others.
const (
	VerdictPass     Verdict = "pass"     // nothing is at risk
	VerdictSnapshot Verdict = "snapshot" // it is allowed or granted, and its files are saved
	VerdictPark     Verdict = "park"     // approval carries out the plan, in place of the call
	VerdictGrant    Verdict = "grant"    // approval lets the same call pass once
	VerdictRefuse   Verdict = "refuse"   // there is nothing to approve
)

// A Judgement is a Verdict and its grounds.
type Judgement struct {
	Verdict Verdict  `json:"verdict"`
	AtRisk  []string `json:"at_risk"`
	Reason  string   `json:"reason"`
	// Request is what Judge parked or saved.
	Request Request `json:"-"`
	// Refusal is set with VerdictRefuse.
	Refusal *Error `json:"-"`
}
