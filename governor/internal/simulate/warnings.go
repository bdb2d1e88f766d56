package simulate

import (
	"io/fs"
	"os"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/diff"
	"github.com/filegov/filegov/internal/text/words"
)

func (s *Simulation) warn(code, format string, args ...any) {
	s.Warnings = append(s.Warnings, effects.NewWarning(code, format, args...))
}

// askIfReadOnly keeps an allow rule from replacing a file that someone marked as not to be changed.
func (s *Simulation) askIfReadOnly(path confine.Path, old *node) {
	if isOnDisk(old) && old.Mode.IsRegular() && old.Mode.Perm()&0o222 == 0 {
		s.warn("read_only", "%q is read-only", path)
		s.ask()
	}
}

func (s *Simulation) warnIfPrivileged(path confine.Path, old *node) {
	switch {
	case !old.Mode.IsRegular():
	case old.Mode&fs.ModeSetuid != 0:
		s.warn("setuid", "%q is setuid: whoever runs the new content does so with its owner's rights", path)
	case old.Mode&fs.ModeSetgid != 0:
		s.warn("setuid", "%q is setgid: whoever runs the new content does so with its group's rights", path)
	}
}

// The checks below cost system calls and only inform. So they are made only for
// a draft, and one that cannot be made is passed over.

// warnIfStuck is for an entry that leaves its directory. A directory that does
// must be writable itself, since its ".." changes.
func (s *Simulation) warnIfStuck(n *node) {
	s.warnIfUnwritable(n.Home())
	if n.Mode.IsDir() {
		s.warnIfUnwritable(n)
	}
}

func (s *Simulation) warnIfUnwritable(dir *node) {
	if s.mode != drafting || dir == nil || dir.Origin == "" || s.checked[dir] {
		return
	}
	s.checked[dir] = true
	s.dirs.Trim()
	if d, err := s.dirs.Open(dir.Origin); err == nil && !d.Writable() {
		s.warn("unwritable", "this user cannot write to %q, so approving may fail", dir.Origin)
	}
}

// warnIfOpened is for an entry that only its folder keeps from other users, and
// that goes to a folder which the plan makes. One warning serves for the whole plan.
func (s *Simulation) warnIfOpened(n *node, from, to confine.Path) {
	if s.mode != drafting || s.opensFolder || n.Mode.Perm()&0o044 == 0 {
		return
	}
	private := privateAround(n.Parent())
	if private == nil || !paths.Within(from.Root(), private.Origin) {
		return
	}
	parent := paths.Parent(to.String())
	if dir, err := s.tree.Find(parent); err != nil || dir != nil && dir.Origin != "" {
		return
	}
	for path := range paths.Ancestors(to.String()) {
		if !paths.Within(to.Root(), path) {
			break
		}
		if dir, err := s.tree.Find(path); err != nil || dir != nil && isPrivate(dir) {
			return
		}
	}
	s.opensFolder = true
	s.warn("private_folder", "%q is closed to other users, but the new folder %q gets the default mode, so they may be able to read what goes there; to keep it private, make the destination yourself with mode 700",
		private.Origin, parent)
}

// privateAround returns the nearest private directory at or above dir, or nil.
func privateAround(dir *node) *node {
	for dir != nil && !isPrivate(dir) {
		dir = dir.Parent()
	}
	return dir
}

// isPrivate reports whether only its owner can enter a directory that is on the disk.
func isPrivate(dir *node) bool { return dir.Origin != "" && dir.Mode.Perm()&0o111 == 0o100 }

func (s *Simulation) warnOfLookAlike(path string) {
	if s.mode != drafting {
		return
	}
	if other := s.tree.LookAlike(path); other != "" {
		s.warn("look_alike", "%+q is new, and reads like %+q, which stays", path, other)
	}
}

// warnOfReplacing tells what is lost because an overwrite makes a new file.
func (s *Simulation) warnOfReplacing(target confine.Path, old *node) {
	if s.mode != drafting || !isOnDisk(old) {
		return
	}
	if stateOf(old).Links > 1 {
		s.warn("hard_link", "%q has %s, which will keep the old content", target, words.Count(int(stateOf(old).Links-1), "other name"))
	}
	me := os.Geteuid()
	if me == 0 {
		return
	}
	s.dirs.Trim()
	switch st, err := s.dirs.Stat(old.Origin); {
	case err != nil:
	case st.UID != me:
		s.warn("owner", "%q belongs to user %d; approving fails unless the new file can too", target, st.UID)
	case !isInGroup(st.GID):
		s.warn("group", "%q has the group %d, which this user is not in; the new file may get the user's own group, with no more access than others have", target, st.GID)
	}
}

func isInGroup(gid int) bool {
	if gid == os.Getegid() {
		return true
	}
	groups, err := os.Getgroups()
	return err != nil || slices.Contains(groups, gid)
}

// warnOfContent compares a new version, which starts with start, with the file on the disk.
func (s *Simulation) warnOfContent(target confine.Path, file *node, start []byte) {
	base := file.Data.written.like
	if base == "" {
		return
	}
	head, err := s.policy.ReadHead(base, diff.MaxSize)
	if err != nil {
		return
	}
	before := diff.Sample{Head: head, Size: int64(len(head))}
	if len(head) == diff.MaxSize {
		if st, err := s.dirs.Stat(base); err == nil {
			before.Size = st.Size
		}
	}
	after := diff.Sample{Head: start[:min(len(start), diff.MaxSize)], Size: file.Data.written.content.Size}
	for _, w := range diff.Warnings(before, after) {
		s.warn(w.Code, "%q: %s", target, w.Message)
	}
}
