package model

import "time"

// RunsOptions say which runs to list. The zero value means all.
type RunsOptions struct {
	// InRootOf counts only what was done in the root that holds this absolute path, if one does.
	InRootOf string
	// Agent keeps only the runs of that agent.
	Agent string
	// Limit keeps only so many: the latest.
	Limit int
}

// A Run sums up what one run of an agent did in one root.
type Run struct {
	Run   string `json:"run"`
	Org   string `json:"org"`
	Agent string `json:"agent"`
	Root  string `json:"root"`
	// StartedAt and UpdatedAt are the times of its first and last request that ran.
	StartedAt time.Time `json:"started_at"`
	UpdatedAt time.Time `json:"updated_at"`
	// Requests counts those that ran, and Undone those of them that were taken back.
	Requests int `json:"requests"`
	Undone   int `json:"undone"`
	// These count the files of what is still in effect. One that was written many
	// times counts once, and one that the run created and then deleted not at all.
	Created int `json:"created"`
	Changed int `json:"changed"`
	Moved   int `json:"moved"`
	Deleted int `json:"deleted"`
	// These count the requests in effect that have that warning.
	Unasked int `json:"unasked"`
	Unsure  int `json:"unsure"`
}

// DiffOptions say whose changes to show. With neither ID nor Run, it is the latest run.
type DiffOptions struct {
	// ID names one request that has run.
	ID ID
	// Run takes all of that run's requests that are in effect.
	Run string
	// InRootOf and Agent narrow the search for the latest run, as in RunsOptions.
	InRootOf, Agent string
	// Reveal leaves values that look like secrets unmasked.
	Reveal bool
}

// Changes are the net change that some requests made. They hold file content:
// never give them to the agent.
type Changes struct {
	Run      string   `json:"run,omitempty"`
	Requests []ID     `json:"requests"` // oldest first
	Roots    []string `json:"roots"`
	// Files has each file and link that differs, sorted by path.
	Files    []FileChange `json:"files"`
	Warnings []Warning    `json:"warnings"`
}

// A FileChange is what became of one file or link. The content of a protected
// file is never shown.
type FileChange struct {
	Diff
	Status FileStatus `json:"status"`
	// From is where a file that was moved came from.
	From string `json:"from,omitempty"`
	// OldMode and NewMode are as git writes them, such as "100644". The side
	// on which there is no file has none.
	OldMode string `json:"old_mode,omitempty"`
	NewMode string `json:"new_mode,omitempty"`
}

// A FileStatus says what kind of change a FileChange is.
type FileStatus string

// The kinds of change. A file that was moved may have been changed too.
const (
	FileCreated FileStatus = "created"
	FileChanged FileStatus = "changed"
	FileMoved   FileStatus = "moved"
	FileDeleted FileStatus = "deleted"
)
