package governor_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/filegov/filegov/governor"
)

// A day is two runs and a person at work in one root. Each run has a directory
// to change at random, and the person has files that tell when they were written:
//
//	between/N   while no call could be open: it must stay
//	during/N    while a call ran: it is listed, and goes and returns with the run
//	handed/N    edited between calls, then destroyed by one: the edit must come back
//	asked/N     deleted by an approved request, at any time: it must stay deleted
type day struct {
	*world
	t        *rapid.T
	sessions []*session
	// runsOverlap lets the calls of the two runs be open at once.
	runsOverlap bool

	running  []dayCall
	finished []dayCall
	unheard  map[*session]bool // its last after-event was dropped, and no event has come since
	want     tree              // once both runs are undone
	during   []string
	handed   []string
	count    int
}

type dayCall struct {
	*session
	call governor.Call
}

const dayLength = 14

func newDay(t *rapid.T) *day {
	files := tree{"between/": "", "during/": ""}
	for _, run := range []string{"one", "two"} {
		maps.Copy(files, tree{run + "/a": "a", run + "/b/a": "ba", run + "/b/b": "bb"})
	}
	for i := range dayLength + 1 {
		maps.Copy(files, tree{fmt.Sprint("handed/", i): "old", fmt.Sprint("asked/", i): "x"})
	}
	w := newWatchedWorld(t, files)
	return &day{
		world: w, t: t, sessions: []*session{w.session("one"), w.session("two")},
		runsOverlap: rapid.Bool().Draw(t, "runs overlap"), unheard: map[*session]bool{}, want: w.state(),
	}
}

func (d *day) isBusy(s *session) bool {
	return d.unheard[s] || slices.ContainsFunc(d.running, func(c dayCall) bool { return c.session == s })
}

func (d *day) step() {
	d.count++
	i := rapid.IntRange(0, 1).Draw(d.t, "run")
	s := d.sessions[i]
	if other := d.sessions[1-i]; !d.runsOverlap && d.isBusy(other) {
		s = other
	}
	switch action := rapid.IntRange(0, 8).Draw(d.t, "action"); {
	case action <= 1:
		c := dayCall{s, s.begin()}
		d.unheard[s] = action == 1 // its after-event will never come
		d.work(s)
		if action == 0 {
			d.running = append(d.running, c)
		}
	case action <= 4 && len(d.running) > 0:
		d.finish(rapid.IntRange(0, len(d.running)-1).Draw(d.t, "call"))
	case action <= 3:
		c := dayCall{s, s.begin()}
		d.running = append(d.running, c)
		d.finish(len(d.running) - 1)
	case action == 5 && len(d.finished) > 0:
		c := rapid.SampledFrom(d.finished).Draw(d.t, "repeated")
		c.end(c.call)
	case action == 6:
		s.turn()
		d.unheard[s] = false
	case action == 7:
		rel := fmt.Sprint("asked/", d.count)
		d.do(remove(rel))
		delete(d.want, rel)
	default:
		d.personEdits()
	}
	if !slices.ContainsFunc(d.sessions, d.isBusy) && rapid.Bool().Draw(d.t, "and the person edits") {
		d.personEdits()
	}
}

func (d *day) finish(i int) {
	c := d.running[i]
	d.work(c.session)
	c.end(c.call)
	d.unheard[c.session] = false
	d.running = slices.Delete(d.running, i, i+1)
	d.finished = append(d.finished, c)
}

func (d *day) personEdits() {
	if slices.ContainsFunc(d.sessions, d.isBusy) {
		rel := fmt.Sprint("during/", d.count)
		d.write(tree{rel: "person"})
		d.during = append(d.during, rel)
		return
	}
	between, handed := fmt.Sprint("between/", d.count), fmt.Sprint("handed/", d.count)
	d.write(tree{between: "person"})
	d.editKeepingTimes(handed, "new")
	d.handed = append(d.handed, handed)
	now := d.state()
	d.want[between], d.want[handed] = now[between], now[handed]
}

// work makes some random changes. Those that the tree does not allow just fail.
func (d *day) work(s *session) {
	for _, rel := range d.handed {
		d.check(os.RemoveAll(d.path(rel)))
	}
	d.handed = nil
	place := rapid.Custom(func(t *rapid.T) string {
		return filepath.Join(d.root, s.run, rapid.SampledFrom([]string{"a", "b", "c", "a/a", "b/a", "b/b", "c/a"}).Draw(t, "name"))
	})
	for range rapid.IntRange(1, 3).Draw(d.t, "changes") {
		path := place.Draw(d.t, "path")
		info, err := os.Lstat(path)
		isLink := err == nil && info.Mode()&os.ModeSymlink != 0
		switch rapid.IntRange(0, 6).Draw(d.t, "change") {
		case 0:
			_ = os.RemoveAll(path)
		case 1:
			_ = os.Rename(path, place.Draw(d.t, "to"))
		case 2:
			_ = os.Mkdir(path, 0o750)
		case 3:
			_ = os.Symlink("/nonexistent/target", path)
		case 4:
			if !isLink {
				_ = os.Chmod(path, 0o700)
			}
		default:
			_ = os.WriteFile(path, fmt.Append(nil, d.count%10), 0o644)
		}
	}
}

// undoBoth undoes the two runs, and returns the tokens that redo them, in order.
func (d *day) undoBoth() (redo []governor.Token) {
	records := d.list(governor.StatusExecuted)
	if !d.runsOverlap {
		for _, s := range d.sessions {
			if slices.ContainsFunc(records, func(req governor.Request) bool { return req.Scope.Run == s.run || req.LinkedRun == s.run }) {
				token, _ := s.undoRun()
				redo = slices.Insert(redo, 0, token)
			}
		}
		return redo
	}
	// Each may have been given some of the other's work, so they go back together.
	for _, req := range slices.Backward(records) {
		if req.Observed && !req.Unattributed() {
			redo = slices.Insert(redo, 0, d.undo(req.UndoToken).UndoToken)
		}
	}
	return redo
}

func TestRandomDaysAreUndoneAndRedone(t *testing.T) {
	inMemory(t)
	newWorld(t, nil).needs(links)
	seeded(t, func(t *rapid.T) {
		d := newDay(t)
		for range rapid.IntRange(1, dayLength).Draw(t, "steps") {
			d.step()
		}
		for len(d.running) > 0 {
			d.finish(0)
		}
		d.checkpoint()
		end := d.state()

		var listed []string
		for _, req := range d.list() {
			for _, e := range req.Ops {
				if !req.Unattributed() {
					listed = append(listed, strings.TrimPrefix(e.Path, d.root+"/"))
				}
			}
		}
		for _, rel := range d.during {
			if !slices.Contains(listed, rel) {
				t.Fatalf("%s was written during a call, and no run lists it", rel)
			}
		}
		redo := d.undoBoth()
		d.isIn(d.want)
		for _, token := range redo {
			d.undo(token)
		}
		d.isIn(end)
	})
}
