package observe

import (
	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/trash"
)

// PathOf returns the file in which the store keeps some content.
func (o *Observer) PathOf(digest trash.Digest) string { return o.store.PathOf(digest) }

// observations returns changes as the trash takes them. There, a move has only its arrival.
func observations(changes []checkpoint.Change) []trash.Observation {
	left := map[string]*checkpoint.Entry{}
	for _, c := range changes {
		if c.To != "" {
			left[c.Path] = c.Before
		}
	}
	seen := make([]trash.Observation, 0, len(changes))
	for _, c := range changes {
		switch {
		case c.To != "":
		case c.From != "":
			if c.Before != nil {
				seen = append(seen, trash.Observation{Path: c.Path, Before: version(c.Before)})
			}
			seen = append(seen, trash.Observation{Path: c.Path, From: c.From, Before: version(left[c.From]), After: version(c.After)})
		default:
			seen = append(seen, trash.Observation{Path: c.Path, Before: version(c.Before), After: version(c.After)})
		}
	}
	return seen
}

func version(e *checkpoint.Entry) *trash.Version {
	if e == nil {
		return nil
	}
	return &trash.Version{
		Mode: e.Mode, UID: e.UID, GID: e.GID, ModTime: e.Mtime, Size: e.Size, Inode: e.Inode,
		Xattrs: e.Xattrs(), Link: e.Link, SHA256: e.Hash, Unsteady: e.Unsteady(),
	}
}
