package model

// An Action is a decision that a hub passes on to the machine that has the files.
type Action string

// The actions.
const (
	ActionApprove Action = "approve"
	ActionDeny    Action = "deny"
	ActionUndo    Action = "undo" // which redoes, given the token of an undo
)
