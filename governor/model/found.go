package model

import "time"

// FindOptions adjust Find.
type FindOptions struct {
	Match Selector `json:"match"`
	// GroupBy is "folder", "kind", "extension" or "month", for totals in place of entries.
	GroupBy string `json:"group_by,omitempty"`
	// Limit is the most entries or groups to return; all, if zero.
	Limit int `json:"limit,omitempty"`
	// Cursor is the NextCursor of the page before.
	Cursor []byte `json:"cursor,omitempty"`
	// Dir is the absolute working directory, as in a Plan.
	Dir string `json:"dir,omitempty"`
}

// Found is one page of what a Selector matches, sorted by path or by group.
type Found struct {
	// Total and Bytes count every match, on this page or not.
	Total      int          `json:"total"`
	Bytes      int64        `json:"bytes"`
	Entries    []FoundEntry `json:"entries,omitzero"`
	Groups     []FoundGroup `json:"groups,omitzero"`
	NextCursor []byte       `json:"next_cursor,omitempty"`
	// Protected counts the protected entries that were passed over and that
	// would have matched by their paths. Nothing else about them is looked at.
	Protected int `json:"protected,omitempty"`
	// Unread counts the files and directories that could not be read, and so may
	// match or not. Notes says why, for the first ten.
	Unread int      `json:"unread,omitempty"`
	Notes  []Unread `json:"notes,omitempty"`
}

// A FoundEntry is one match. Its paths are absolute.
type FoundEntry struct {
	Path       string    `json:"path"`
	PathBase64 []byte    `json:"path_base64,omitempty"` // if Path is not UTF-8
	Type       string    `json:"type"`
	Bytes      int64     `json:"bytes"`
	ModTime    time.Time `json:"mtime"`
	// Taken is set if the search went by dates, and the photo has one.
	Taken time.Time `json:"taken,omitzero"`
	// SameAs is the identical file that stays, if the search was for duplicates.
	SameAs       string `json:"same_as,omitempty"`
	SameAsBase64 []byte `json:"same_as_base64,omitempty"`
}

// A FoundGroup sums up the matches that share a folder, kind, extension or month.
type FoundGroup struct {
	Name  string `json:"name"`
	Total int    `json:"total"`
	Bytes int64  `json:"bytes"`
}

// An Unread is a file or directory that a search had to skip.
type Unread struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// A Picture is a scaled-down, upright copy of an image file, without its metadata.
type Picture struct {
	JPEG          []byte
	Width, Height int
}
