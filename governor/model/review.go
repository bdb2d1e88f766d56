package model

// ApproveOptions adjust Approve.
type ApproveOptions struct {
	// Fingerprint, if set, must be the request's: pass the one that you showed.
	Fingerprint string
	// Skip lists absolute paths. The operations at or below them are left out,
	// and the rest is approved as a new request that replaces this one.
	Skip []string
	// SkipOps leaves out operations by their place in the plan, counting from 1 as Problem.Op does.
	SkipOps []int
}

// An Answer is an Approver's decision. Anything but Allow and Deny leaves the request parked.
type Answer struct {
	Decision Decision
	Reason   string // for a denial; the agent is told
	By       string // who decided, for the audit log
}

// A Backlog sums up what waits for a reviewer. It changes whenever the set of pending requests does.
type Backlog struct {
	Pending int
	Latest  ID
}

// ReviewOptions adjust Review.
type ReviewOptions struct {
	// Reveal leaves values that look like secrets unmasked.
	Reveal bool
	// All computes a diff for every overwrite, not only the first 20.
	All bool
}

// A Review is all that a person needs to decide on a request. It holds file
// content: never give it to the agent.
type Review struct {
	Request
	// Diffs are there while the request is pending; its content is dropped after.
	Diffs []Diff `json:"diffs,omitempty"`
	// OmittedDiffs counts those left out without ReviewOptions.All.
	OmittedDiffs int `json:"omitted_diffs,omitempty"`
}

// A Principal is a person who reviews. With no Orgs and without AllOrgs, they
// have no authority at all.
type Principal struct {
	Name    string // for the audit log
	Orgs    []string
	AllOrgs bool
}

// ListOptions adjust List.
type ListOptions struct {
	// Statuses selects requests; if it is empty, all are listed.
	Statuses []Status
	// Limit keeps only so many: those that changed last.
	Limit int
}
