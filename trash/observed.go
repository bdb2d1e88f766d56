package trash

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"github.com/filegov/filegov/internal/disk/digest"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A Digest is the SHA-256 of a file's content, and its name in a content store.
type Digest = [sha256.Size]byte

// A Version is a file, link or directory as it was at one moment.
type Version struct {
	Mode     fs.FileMode
	UID, GID int
	ModTime  int64 // in nanoseconds since 1970
	Size     int64
	Inode    uint64
	Xattrs   map[string][]byte
	Link     string
	// SHA256 is zero for a file whose content was not saved.
	SHA256 Digest
	// Unsteady says that the file kept changing while it was copied.
	Unsteady bool
}

// An Observation is what another program did to one entry. A directory's
// entries have observations of their own.
type Observation struct {
	// Path is where the entry is afterwards, or where it was if it is gone.
	Path string
	// From is where it was before, if that is elsewhere.
	From string
	// Before is nil for a new entry, and After for one that is gone.
	Before, After *Version
}

// WithContents returns a Trash that restores observed versions from a content
// store, in which path names the plain file that has each content.
func (t *Trash) WithContents(path func(Digest) string) *Trash {
	with := *t
	with.contents = path
	return &with
}

// Record keeps an account of changes that have already happened in roots, as a
// finished job. It touches none of the user's files. Undoing it copies the old
// versions from the content store, which must keep what Contents names.
func (t *Trash) Record(ctx context.Context, job Job, roots []string, seen []Observation) error {
	m := &manifest{Origin: job.Token, InEffect: true, Observed: []observation{}}
	for _, root := range roots {
		m.Roots = append(m.Roots, paths.Text(root))
	}
	for _, o := range seen {
		if o.Before == nil && (o.After == nil || o.From != "") {
			return fmt.Errorf("the observation of %q lacks a version", o.Path)
		}
		m.Observed = append(m.Observed, observation{paths.Text(o.Path), paths.Text(o.From), toSaved(o.Before), toSaved(o.After)})
	}
	job.Before = nil
	return t.run(ctx, job, m)
}

// Observations returns what Record was given for a job, or nil for any other job.
func (t *Trash) Observations(token Token) ([]Observation, error) {
	s := t.begin()
	defer s.end()
	jobs, err := s.loadAll([]Token{token})
	if err != nil {
		return nil, err
	}
	var seen []Observation
	for _, o := range jobs[0].Observed {
		seen = append(seen, Observation{string(o.Path), string(o.From), o.Before.public(), o.After.public()})
	}
	return seen, nil
}

// Contents returns every content that an undo or a redo could need from the
// content store. It fails if a manifest cannot be read, since that may name more.
func (t *Trash) Contents(ctx context.Context) (map[Digest]bool, error) {
	s := t.begin()
	defer s.end()
	jobs, unreadable, err := s.loadEvery(ctx)
	if err != nil {
		return nil, err
	} else if len(unreadable) > 0 {
		return nil, unreadable[0].Err
	}
	named := map[Digest]bool{}
	for _, m := range jobs {
		if m.phase == purging {
			continue
		}
		for _, o := range m.Observed {
			named[o.Before.digest()] = true
			named[o.After.digest()] = true
		}
		for _, l := range m.Layers {
			for _, c := range l.Steps {
				for _, e := range c.Stored {
					named[e.Version.digest()] = true
				}
			}
		}
	}
	delete(named, Digest{})
	return named, nil
}

// An observation is an Observation in a manifest.
type observation struct {
	Path   paths.Text    `json:"path"`
	From   paths.Text    `json:"from,omitempty"`
	Before *savedVersion `json:"before,omitempty"`
	After  *savedVersion `json:"after,omitempty"`
}

// A savedVersion is a Version in a manifest.
type savedVersion struct {
	Mode     fs.FileMode `json:"mode"`
	UID      int         `json:"uid"`
	GID      int         `json:"gid"`
	ModTime  int64       `json:"mtime_ns"`
	Size     int64       `json:"bytes,omitempty"`
	Inode    uint64      `json:"inode,omitempty"`
	Xattrs   []xattr     `json:"xattrs,omitempty"`
	Link     paths.Text  `json:"link,omitempty"`
	SHA256   string      `json:"sha256,omitempty"`
	Unsteady bool        `json:"unsteady,omitempty"`
}

type xattr struct {
	Name  paths.Text `json:"name"`
	Value []byte     `json:"value"`
}

func toSaved(v *Version) *savedVersion {
	if v == nil {
		return nil
	}
	saved := &savedVersion{Mode: v.Mode, UID: v.UID, GID: v.GID, ModTime: v.ModTime, Size: v.Size, Inode: v.Inode, Link: paths.Text(v.Link), Unsteady: v.Unsteady}
	for _, name := range slices.Sorted(maps.Keys(v.Xattrs)) {
		saved.Xattrs = append(saved.Xattrs, xattr{paths.Text(name), v.Xattrs[name]})
	}
	if v.SHA256 != (Digest{}) {
		saved.SHA256 = hex.EncodeToString(v.SHA256[:])
	}
	return saved
}

func (v *savedVersion) public() *Version {
	if v == nil {
		return nil
	}
	public := &Version{Mode: v.Mode, UID: v.UID, GID: v.GID, ModTime: v.ModTime, Size: v.Size, Inode: v.Inode, Link: string(v.Link), SHA256: v.digest(), Unsteady: v.Unsteady}
	for _, x := range v.Xattrs {
		if public.Xattrs == nil {
			public.Xattrs = map[string][]byte{}
		}
		public.Xattrs[string(x.Name)] = x.Value
	}
	return public
}

func (v *savedVersion) digest() (d Digest) {
	if v != nil {
		decoded, _ := hex.DecodeString(v.SHA256) // the manifest is signed
		copy(d[:], decoded)
	}
	return d
}

// version describes v as an inspection of the entry itself would.
func (v *savedVersion) version() fileVersion {
	version := fileVersion{Type: fsys.TypeName(v.Mode), ModTime: v.ModTime, Inode: v.Inode}
	if v.Mode.IsDir() {
		return version
	}
	version.Files = 1
	version.Bytes = v.Size
	if fsys.IsLink(v.Mode) {
		sum := sha256.Sum256([]byte(v.Link))
		version.Content = hex.EncodeToString(sum[:])
		version.Bytes = int64(len(v.Link))
	} else if v.Size <= digest.HashLimit && !v.Unsteady {
		version.Content = v.SHA256
	}
	return version
}

// A storedEntry is part of an item that is in the content store and not in a slot.
type storedEntry struct {
	Rel     paths.Text    `json:"rel,omitempty"` // its path within the item
	Version *savedVersion `json:"version"`
}
