package simulate

import (
	"os"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/text/diff"
	"github.com/filegov/filegov/internal/text/words"
)

// Warnings collects a request's warnings, and the open directories needed to find them.
type Warnings struct {
	List    []model.Warning
	dirs    fsys.Dirs
	checked map[*node]bool
}

func (w *Warnings) Add(code, format string, args ...any) {
	w.List = append(w.List, effects.NewWarning(code, format, args...))
}

func (w *Warnings) close() { w.dirs.Close() }

// The checks below only inform, so a failure to make one is passed over. None
// is made when a sealed plan is checked again.

// warnIfFixed is for an entry that leaves its directory. A directory that does
// must be writable itself, since its ".." changes.
func (s *Simulation) warnIfFixed(n *node) {
	if s.warnIfUnwritable(n.Home()); n.Mode.IsDir() && n.Origin != "" {
		s.warnIfUnwritable(n)
	}
}

func (s *Simulation) warnIfUnwritable(dir *node) {
	w := &s.Warnings
	if s.Content == nil || dir == nil || w.checked[dir] {
		return
	}
	if w.checked == nil {
		w.checked = map[*node]bool{}
	}
	w.checked[dir] = true
	w.dirs.Trim()
	if d, err := w.dirs.Open(dir.Origin); err == nil && !d.Writable() {
		w.Add("unwritable", "this user cannot write to %q, so approving may fail", dir.Origin)
	}
}

func (s *Simulation) warnOfLookAlike(path string) {
	if s.Content == nil {
		return
	}
	if twin := s.tree.LookAlike(path); twin != "" {
		s.Warnings.Add("look_alike", "%+q is new, and reads like %+q, which stays", path, twin)
	}
}

func (s *Simulation) warnOfReplacing(target confine.Path, old *node) {
	if s.Content == nil || old.Origin == "" {
		return
	}
	if old.Data.state.Links > 1 {
		s.Warnings.Add("hard_link", "%q has %s, which will keep the old content", target, words.Count(int(old.Data.state.Links-1), "other name"))
	}
	if me := os.Geteuid(); me != 0 {
		s.Warnings.dirs.Trim()
		if st, err := s.Warnings.dirs.Stat(old.Origin); err == nil && st.UID != me {
			s.Warnings.Add("owner", "%q belongs to user %d; approving fails unless the new file can too", target, st.UID)
		}
	}
}

func (s *Simulation) warnOfContent(target confine.Path, base string, after diff.Sample) {
	head, err := s.ReadHead(base, diff.MaxSize)
	if err != nil {
		return
	}
	before := diff.Sample{Head: head, Size: int64(len(head))}
	if len(head) == diff.MaxSize {
		if st, err := s.Warnings.dirs.Stat(base); err == nil {
			before.Size = st.Size
		}
	}
	for _, w := range diff.Warnings(before, after) {
		s.Warnings.Add(w.Code, "%q: %s", target, w.Message)
	}
}
