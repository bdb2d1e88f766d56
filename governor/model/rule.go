package model

// A Decision is what a rule or an approver says.
type Decision string

// Among rules that match, Deny beats Ask beats Allow.
const (
	Allow Decision = "allow" // run it now
	Ask   Decision = "ask"   // leave it to a person
	Deny  Decision = "deny"
)

// A Rule decides the operations that meet all of its conditions; an empty
// condition is met by all. An operation that no rule matches asks, a plan takes
// its strictest operation, and no rule outranks the gate.
type Rule struct {
	Name     string // for the audit log and for messages
	Decision Decision
	// Ops are kinds of operation. A move that replaces a file is also an overwrite of that file.
	Ops []OpKind
	// Paths are patterns. To allow, they must cover both ends of a move; to ask
	// or deny, either end, anything inside a directory, or where the plan found it.
	Paths   []string
	Agents  []string
	MaxSize int64 // bytes, before and after
	// Roots are where the rule holds. To allow, the operation's own root must be among them.
	Roots []string
	// MadeByRun is met if the run created every entry that the operation acts on,
	// and nobody else changed one. Ignored is met if git ignores them all, and none
	// was moved there. Only a Hook's calls, in a root with checkpoints, meet either.
	MadeByRun, Ignored bool
}

// A CommandRule decides the shell commands that start with the words of Match.
// To ask or deny, options may stand between them, as in "kubectl -n prod delete".
type CommandRule struct {
	Name     string
	Decision Decision
	Match    []string
}
