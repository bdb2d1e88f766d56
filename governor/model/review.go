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
	// Find keeps only the diffs of paths that hold this text, in any case.
	Find string
	// Brief leaves out what takes a search: whether the request is stale, other
	// copies of what it deletes, and the pending requests that overlap it.
	Brief bool
}

// A Review is all that a person needs to decide on a request. It holds file
// content: never give it to the agent.
type Review struct {
	Request
	// Diffs are there while the request is pending, and once it has run until it is purged.
	Diffs []Diff `json:"diffs,omitempty"`
	// OmittedDiffs counts those left out without ReviewOptions.All.
	OmittedDiffs int `json:"omitted_diffs,omitempty"`

	// StaleOps are the operations whose files have changed while the request waits, and
	// those that depend on them, counting from 1. Approving fails, unless they are passed as
	// ApproveOptions.SkipOps.
	StaleOps []int `json:"stale_ops,omitempty"`
	// OtherCopies covers the deletes of a pending request that could be looked into in about a second.
	OtherCopies []OtherCopy `json:"other_copies,omitempty"`
	// Overlaps are other pending requests that change some of the same paths.
	Overlaps []ID `json:"overlaps,omitempty"`

	// Part is the request that ReplacedBy names.
	Part *Request `json:"part,omitempty"`
	// LeftOut is what a reviewer left out, on both the whole request and its approved part.
	LeftOut []Effect `json:"left_out,omitempty"`
}

// An OtherCopy says where else the content of something that is to be deleted is kept.
type OtherCopy struct {
	Path string `json:"path"`
	// InGit counts its files whose exact content is in git's HEAD commit.
	InGit int `json:"in_git"`
	// Identical is a file with the same content that the request leaves alone, or else
	// the place to which the request moves or copies one.
	Identical string `json:"identical,omitempty"`
	// Searched says that the whole root was searched for such a file.
	Searched bool `json:"searched,omitempty"`
}

// ThumbnailOptions say which picture of a pending request is wanted.
type ThumbnailOptions struct {
	Op  int  // the operation's place in the plan, counting from 1
	New bool // the content that an overwrite would write, and not the file as it is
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
	// Agent and Run select by scope, and Root by an absolute path in or above a request's root.
	Agent, Run, Root string
	// Find selects those with this text, in any case, in a path, the reason or the command.
	Find string
	// CheckStale gives pending requests the warning "stale" if their files have
	// changed, for as many of them as can be checked in a few seconds.
	CheckStale bool
	// Machine selects by Request.Machine, which only a hub sets.
	Machine string
}
