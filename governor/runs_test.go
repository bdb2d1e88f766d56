package governor_test

import (
	"os"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
)

// differs checks a diff, with one line for each file: its status, path and changed lines or note.
func (w *world) differs(opts governor.DiffOptions, want ...string) {
	w.t.Helper()
	changes, err := w.reviewer.Diff(ctx, opts)
	w.check(err)
	var got []string
	for _, f := range changes.Files {
		line := string(f.Status) + " " + f.From + " " + f.Path + " " + f.Note
		for text := range strings.Lines(f.Text) {
			if text[0] == '+' || text[0] == '-' {
				line += " " + text
			}
		}
		got = append(got, strings.Join(strings.Fields(strings.ReplaceAll(line, w.root+"/", "")), " "))
	}
	if strings.Join(got, "\n") != strings.Join(want, "\n") {
		w.t.Fatalf("the diff is %q, want %q", got, want)
	}
}

func TestObservedTheDiffOfARunIsItsNetChange(t *testing.T) {
	w := newWatchedWorld(t, tree{".env": "KEY=1\n", "again": "1\n", "back": "1\n", "dir/a": "1\n", "gone": "1\n"})
	w.needs(modes)
	s := w.session("r")
	first := w.only(s.sh("echo 2 >dir/a; echo 2 >back; echo t >temp"), "overwrite back", "overwrite dir/a", "create temp")
	s.sh("mv dir lib; rm temp gone again; echo 1 >back; echo KEY=2 >.env")
	s.begin() // and its end is never reported
	w.shell("echo 2 >again; echo n >new")

	w.differs(governor.DiffOptions{InRootOf: w.root},
		"changed .env protected, so its content is not shown", "changed again -1 +2", "deleted gone -1", "moved dir/a lib/a -1 +2", "created new +n")
	w.differs(governor.DiffOptions{ID: first.ID}, "changed back -1 +2", "changed dir/a -1 +2", "created temp +t")

	runs, err := w.reviewer.Runs(ctx, governor.RunsOptions{})
	w.check(err)
	want := governor.Run{
		Run: "r", Org: acme.Org, Agent: "bot", Root: w.root, StartedAt: first.CreatedAt, UpdatedAt: runs[0].UpdatedAt,
		Requests: 3, Created: 1, Changed: 4, Moved: 1, Deleted: 1, Unasked: 1, Unsure: 1,
	}
	if len(runs) != 1 || runs[0] != want {
		t.Fatalf("the runs are %+v, want %+v", runs, want)
	}
	other := w.g.Reviewer(governor.Principal{Orgs: []string{"other"}})
	_, err = other.Diff(ctx, governor.DiffOptions{Run: "r"})
	w.failsWith(err, governor.ErrNotFound)
	_, err = other.Diff(ctx, governor.DiffOptions{ID: first.ID})
	w.failsWith(err, governor.ErrForbidden)
}

func TestADiffFollowsWhatARequestWroteWithoutCheckpoints(t *testing.T) {
	w := newWorld(t, tree{"a": "1\n", "old/b": "b\n"})
	first := w.approve(w.request(overwrite("a", "2\n"), removeTree("old")))
	w.do(move("a", "c"))
	last := w.approve(w.request(overwrite("c", "3\n")))
	w.differs(governor.DiffOptions{ID: first.ID}, "changed a -1 +2", "deleted old/b -b")
	w.differs(governor.DiffOptions{Run: acme.Run}, "moved a c -1 +3", "deleted old/b -b")

	w.write(tree{"c": "4\n"})
	w.differs(governor.DiffOptions{ID: last.ID}, "changed c the new version has since been changed, moved or removed, and no copy of it is kept")
	_, err := w.reviewer.Diff(ctx, governor.DiffOptions{ID: w.request(remove("c")).ID})
	w.failsWith(err, governor.ErrConflict, "pending")
}

func TestObservedAMovedRootKeepsItsCheckpoint(t *testing.T) {
	w := newWatchedWorld(t, tree{"a": "a"})
	old := w.root
	w.root += "-moved"
	w.check(os.Rename(old, w.root))
	w.shell("rm a")
	w.restart(func(o *governor.Options) { o.Roots, o.Checkpoint = []string{w.root}, []string{w.root} })
	_, err := w.g.MoveRoot(ctx, old, w.root)
	w.check(err)
	w.checkpoint()
	w.undo(w.only(w.list(), "delete a").UndoToken)
	w.holds(tree{"a": "a"})
}
