// Package trash is the only code in filegov that changes a user's files.
//
// A job is a set of changes that happens whole or not at all. It has a slot in
// the trash, and a manifest there that is durable before anything moves. It
// then runs in two phases of renames that never replace: first all that leaves
// its place is taken into the slot, then all that has a new place is put there.
// What was deleted or overwritten simply stays behind. Because one end of every
// rename is a name of our own, recovery can tell from the slot alone how far a
// job got, and undo is one more job.
//
// Nothing here unlinks a user's bytes except [Trash.Purge], inside a slot.
//
// The caller runs one job or recovery at a time in any directory, across all processes.
// A process that has a file open can still write to it in the trash.
package trash

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
)

// Errors to branch on with errors.Is. Any other error from a job means that it
// was rolled back.
var (
	// ErrChanged: a file was not as approved. The job was rolled back.
	ErrChanged = errors.New("changed")
	// ErrUnfinished: a job could be neither finished nor rolled back. Nothing is
	// lost, and Recover can be tried again.
	ErrUnfinished = errors.New("left unfinished")
	// ErrUnreadable: a manifest or an item is missing, or a manifest is not ours.
	ErrUnreadable = errors.New("the trash is not as filegov left it")
	// ErrUnreachable: a slot on another mount is not there, as when its disk is unplugged.
	ErrUnreachable = errors.New("out of reach")
	// ErrPurged: what an undo needs has been purged.
	ErrPurged = errors.New("purged from the trash")
	// ErrUntouched: the job did not change the path that an undo is limited to.
	ErrUntouched = errors.New("not changed by this request")
)

// A Token names a job and its slot: "U-" and 32 hex digits.
type Token = pending.Token

func wellFormed(t Token) bool {
	digits, ok := strings.CutPrefix(string(t), "U-")
	return ok && len(digits) == 32 && strings.Trim(digits, "0123456789abcdef") == ""
}

// A Trash is the directory that holds every job's manifest.
type Trash struct {
	dir      string
	key      []byte
	contents func(Digest) string
}

// New returns the trash in dir, whose parent must exist. Manifests are
// authenticated with key.
func New(dir string, key []byte) *Trash { return &Trash{dir: dir, key: key} }

// A Job carries what every change to the disk needs.
type Job struct {
	Token Token
	// Note is kept in the manifest, unencrypted, for whoever must rebuild
	// records from the trash.
	Note json.RawMessage
	// Before, if set, is given the paths that the job will change, before it
	// changes any. If it fails, so does the job.
	Before func(paths []string) error
	// Commit, if set, records the outcome elsewhere once it is durable here. If
	// it fails the job is rolled back, unless its error matches ErrUnfinished.
	Commit func() error
	// NotKept, if set, is told when an overwritten file cannot keep its group or mode.
	NotKept func(path string, cause error)
	// Progress, if set, is told of work as it is done, from any goroutine.
	Progress func(files int, bytes int64)
}

func (j Job) commit() error {
	if j.Commit == nil {
		return nil
	}
	return j.Commit()
}

// A session is one call's view of the trash and its open directories.
type session struct {
	home string // the trash's real path
	key  []byte
	dirs fsys.Dirs

	contents func(Digest) string
	resolver paths.Resolver // for the content store
}

func (t *Trash) begin() *session {
	return &session{home: paths.Real(t.dir), key: t.key, contents: t.contents, resolver: paths.Resolver{}}
}

func (s *session) end() { s.dirs.Close() }

// abs spells out a location in the trash. Those in the home trash are stored
// relative to it, so that the state directory can be moved.
func (s *session) abs(location paths.Text) string {
	if location == "" || location[0] == '/' {
		return string(location)
	}
	return paths.Join(s.home, string(location))
}

func (s *session) slotOf(token Token) string { return paths.Join(s.home, string(token)) }

// ensureDir durably creates the private directory at path if it is missing.
func (s *session) ensureDir(path string) (*fsys.Dir, error) {
	if d, err := s.dirs.Open(path); !errors.Is(err, fs.ErrNotExist) {
		return d, err
	}
	parent, name, err := s.dirs.Entry(path)
	if err == nil {
		err = parent.Mkdir(name, 0o700)
	}
	if err == nil || errors.Is(err, fs.ErrExist) { // a job in another root may have just made it
		err = parent.Sync()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot make a trash: %w", err)
	}
	return s.dirs.Open(path)
}

// exists reports whether there is an entry at path.
func (s *session) exists(path string) (fsys.Stat, bool, error) {
	st, err := s.dirs.Stat(path)
	if fsys.IsAbsent(err) {
		return st, false, nil
	}
	return st, err == nil, err
}

type changedError string

func (e changedError) Error() string {
	return fmt.Sprintf("%q changed while the request ran", string(e))
}
func (e changedError) Unwrap() error { return ErrChanged }
