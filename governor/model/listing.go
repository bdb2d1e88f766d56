package model

import (
	"time"
)

// A DirEntry is one entry of a listed directory.
type DirEntry struct {
	Name       string    `json:"name"`
	NameBase64 []byte    `json:"name_base64,omitempty"` // if Name is not UTF-8
	Type       string    `json:"type"`                  // "file", "dir", "link" or "special"
	Bytes      int64     `json:"bytes"`
	ModTime    time.Time `json:"mtime,omitzero"`
	SHA256     string    `json:"sha256,omitempty"`
	// Protected entries have only a name and a type, and no request can change them.
	Protected bool `json:"protected,omitempty"`
}

// ReadDirOptions adjust ReadDir.
type ReadDirOptions struct {
	After string // start after this name
	Limit int
	Hash  bool // read each file for its SHA256
}

// A Listing is one page of a directory, sorted by name.
type Listing struct {
	Path    string     `json:"path"` // absolute, with links resolved
	Entries []DirEntry `json:"entries"`
	Total   int        `json:"total"`
	More    bool       `json:"more,omitempty"` // entries follow this page
}
