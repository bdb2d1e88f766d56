package governor

import (
	"fmt"
	"os"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/text/diff"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

const (
	warnContainsProtected = "contains_protected"
	warnBeyondUndo        = "beyond_undo"
)

// warnings collects a request's warnings, and the open directories needed to find them.
type warnings struct {
	list    []Warning
	dirs    fsys.Dirs
	checked map[*node]bool
}

func newWarning(code, format string, args ...any) Warning {
	return Warning{code, escape.Line(fmt.Sprintf(format, args...))}
}

func (w *warnings) add(code, format string, args ...any) {
	w.list = append(w.list, newWarning(code, format, args...))
}

func (w *warnings) close() { w.dirs.Close() }

// The checks below only inform, so a failure to make one is passed over. None
// is made when a sealed plan is checked again.

// warnIfFixed is for an entry that leaves its directory. A directory that does
// must be writable itself, since its ".." changes.
func (s *simulation) warnIfFixed(n *node) {
	if s.warnIfUnwritable(n.home); n.Mode.IsDir() && n.origin != "" {
		s.warnIfUnwritable(n)
	}
}

func (s *simulation) warnIfUnwritable(dir *node) {
	w := &s.warnings
	if s.content == nil || dir == nil || w.checked[dir] {
		return
	}
	if w.checked == nil {
		w.checked = map[*node]bool{}
	}
	w.checked[dir] = true
	w.dirs.Trim()
	if d, err := w.dirs.Open(dir.origin); err == nil && !d.Writable() {
		w.add("unwritable", "this user cannot write to %q, so approving may fail", dir.origin)
	}
}

func (s *simulation) warnOfLookAlike(path string) {
	if s.content == nil {
		return
	}
	if twin := s.tree.lookAlike(path); twin != "" {
		s.warnings.add("look_alike", "%+q is new, and reads like %+q, which stays", path, twin)
	}
}

func (s *simulation) warnOfReplacing(target confine.Path, old *node) {
	if s.content == nil || old.origin == "" {
		return
	}
	if old.state.Links > 1 {
		s.warnings.add("hard_link", "%q has %s, which will keep the old content", target, words.Count(int(old.state.Links-1), "other name"))
	}
	if me := os.Geteuid(); me != 0 {
		s.warnings.dirs.Trim()
		if st, err := s.warnings.dirs.Stat(old.origin); err == nil && st.UID != me {
			s.warnings.add("owner", "%q belongs to user %d; approving fails unless the new file can too", target, st.UID)
		}
	}
}

func (s *simulation) warnOfContent(target confine.Path, base string, after diff.Sample) {
	head, err := s.readHead(base, diff.MaxSize)
	if err != nil {
		return
	}
	before := diff.Sample{Head: head, Size: int64(len(head))}
	if len(head) == diff.MaxSize {
		if st, err := s.warnings.dirs.Stat(base); err == nil {
			before.Size = st.Size
		}
	}
	for _, w := range diff.Warnings(before, after) {
		s.warnings.add(w.Code, "%q: %s", target, w.Message)
	}
}
