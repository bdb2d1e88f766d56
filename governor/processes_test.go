package governor_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

const childEnv = "FILEGOV_TEST_CHILD"

// child returns a process of this test binary that plays role in the world.
func (w *world) child(role ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], "-test.run=^TestMainOfAChildProcess$")
	cmd.Env = append(os.Environ(), childEnv+"="+strings.Join(append([]string{w.opts.Home, w.root}, role...), "\n"), "GORACE=atexit_sleep_ms=0")
	return cmd
}

func TestMainOfAChildProcess(t *testing.T) {
	args := strings.Split(os.Getenv(childEnv), "\n")
	if len(args) < 3 {
		t.Skip("it is the main function of other tests' processes")
	}
	w := &world{t: t, root: args[1], opts: governor.Options{Home: args[0], Roots: args[1:2]}}
	w.reopen()
	map[string]func(*world, []string){"die": dieAt, "rewind": dieRewinding, "race": race, "swap": swap, "hook": hookUntilKilled}[args[2]](w, args[3:])
}

func changesTheDisk(op, _ string) bool {
	return !strings.HasPrefix(op, "read") && op != "stat" && op != "open" && op != "begin"
}

// killAt has this process killed just before its nth change to the disk, and returns their count.
func killAt(w *world, nth string) *atomic.Int64 {
	n, err := strconv.ParseInt(nth, 10, 64)
	w.check(err)
	calls := &atomic.Int64{}
	fsys.Intercept(func(op, path string) error {
		if changesTheDisk(op, path) && calls.Add(1) == n {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			select {}
		}
		return nil
	})
	return calls
}

// dieAt approves or undoes, and is killed just before its nth change to the disk.
func dieAt(w *world, args []string) {
	calls := killAt(w, args[0])
	if strings.HasPrefix(args[1], "P-") {
		w.approve(governor.Request{ID: governor.ID(args[1])})
	} else {
		w.undo(governor.Token(args[1]))
	}
	fmt.Println("changes", calls.Load())
}

func twoThousandOperations() scenario {
	s := scenario{before: tree{}, after: tree{}}
	var makers []func() governor.Op
	for i := range 2000 {
		path, to := fmt.Sprintf("d%d/f%d", i%20, i), fmt.Sprintf("new%d/f%d", i%7, i)
		s.before[path] = path
		switch {
		case i < 20:
			s.after[path] = "written"
			makers = append(makers, func() governor.Op { return overwrite(path, "written") })
		case i < 40:
			s.after[path], s.after[to] = path, path
			makers = append(makers, func() governor.Op { return copyTo(path, to) })
		case i < 50:
			s.after[path], s.after[to+"/"] = path, ""
			makers = append(makers, func() governor.Op { return mkdir(to) })
		case i < 60:
			s.before[path+" copy"], s.after[path] = path, path
			makers = append(makers, func() governor.Op { return removeCopy(path+" copy", path) })
		case i < 70:
			s.after[path], s.after[path+" (2)"] = path, path
			makers = append(makers, func() governor.Op {
				return keepingBoth(selecting(governor.OpCopy, governor.Selector{Glob: filepath.Base(path), Under: filepath.Dir(path)}, path))
			})
		case i < 80:
			s.before[path], s.after[path] = "old old", "new new"
			makers = append(makers, func() governor.Op { return everywhere(edit(path, "old", "new")) })
		case i%3 == 0:
			makers = append(makers, func() governor.Op { return remove(path) })
		default:
			s.after[to] = path
			makers = append(makers, func() governor.Op { return move(path, to) })
		}
	}
	s.ops = func() (ops []governor.Op) {
		for _, maker := range makers {
			ops = append(ops, maker())
		}
		return ops
	}
	return s
}

func TestKilledProcessesLeaveTheOldTreeOrTheNew(t *testing.T) {
	inMemory(t)
	tr := newTrial(t, twoThousandOperations(), "")
	// run has a process approve or undo, and returns how many changes it made if it lived.
	run := func(n int, idOrToken string) (changes int) {
		out, err := tr.child("die", fmt.Sprint(n), idOrToken).CombinedOutput()
		if exit, ok := errors.AsType[*exec.ExitError](err); n > 0 && (!ok || exit.Exited()) || n == 0 && err != nil {
			t.Fatalf("to be killed at %d: %v\n%s", n, err, out)
		}
		_, _ = fmt.Sscanf(string(out), "changes %d", &changes)
		return changes
	}
	// points are spread over the whole job, and dense at its end, where it commits.
	points := func(changes, spread int) (points []int) {
		if !thorough {
			return []int{changes / 3, changes * 2 / 3, changes - 2}
		}
		for i := range spread {
			points = append(points, 1+i*(changes-10)/spread)
		}
		for n := changes - 9; n <= changes; n++ {
			points = append(points, n)
		}
		return points
	}

	tr.undo(tr.do(overwrite("first", ""))) // makes the trash, so that every job makes the same calls
	tr.req = tr.request(tr.plan()...)
	approveChanges := run(0, string(tr.req.ID))
	undoChanges := run(0, string(tr.settle().UndoToken))
	outcomes := map[governor.Status]int{}
	for _, n := range points(approveChanges, 130) {
		tr.req = tr.request(tr.plan()...)
		run(n, string(tr.req.ID))
		req := tr.settle()
		if outcomes[req.Status]++; req.Status == governor.StatusExecuted {
			tr.undo(req.UndoToken)
		}
	}
	for _, n := range points(undoChanges, 50) {
		if tr.status(tr.req.ID).Status != governor.StatusExecuted {
			tr.req = tr.approve(tr.request(tr.plan()...))
		}
		run(n, string(tr.req.UndoToken))
		outcomes[tr.settle().Status]++
	}
	tr.finish(tr.settle())
	if t.Log(outcomes); outcomes[governor.StatusFailed] == 0 || outcomes[governor.StatusExecuted] == 0 {
		t.Fatal("the kills did not fall on both sides of the commit")
	}
}

const racedFiles = 12

// race requests, approves, denies and undoes the same moves as its rivals, and prints what it won.
func race(w *world, args []string) {
	seed, err := strconv.ParseUint(args[0], 10, 64)
	w.check(err)
	random := rand.New(rand.NewPCG(seed, 0))
	_, _ = io.Copy(io.Discard, os.Stdin) // all start together
	tolerate := func(err error, expected ...error) bool {
		for _, e := range expected {
			if errors.Is(err, e) {
				return false
			}
		}
		w.check(err)
		return true
	}
	for i := range racedFiles {
		req, err := w.try(move(fmt.Sprint(i), "moved/"))
		if !tolerate(err, governor.ErrMissing, governor.ErrExists) {
			continue
		}
		if random.IntN(6) == 0 {
			_, err = w.reviewer.Deny(ctx, req.ID, "")
			tolerate(err, governor.ErrDecided, governor.ErrStale)
			continue
		}
		if req, err = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{}); !tolerate(err, governor.ErrDecided, governor.ErrStale) {
			continue
		} else if !req.Repeated {
			fmt.Println("executed", req.ID)
		}
		if random.IntN(3) == 0 && !w.undo(req.UndoToken).Repeated {
			fmt.Println("undone", req.ID)
		}
	}
}

func TestSixteenRacingProcessesRunEachRequestOnce(t *testing.T) {
	want := tree{}
	for i := range racedFiles {
		want[fmt.Sprint(i)] = fmt.Sprint("file ", i)
	}
	w := newWorld(t, want) // its home does not exist yet, so they race to make that too
	w.write(tree{"moved/kept": ""})
	want["moved/kept"] = ""
	gun, fire, err := os.Pipe()
	w.check(err)
	defer gun.Close()
	var outputs [16]bytes.Buffer
	var racers []*exec.Cmd
	for i := range outputs {
		cmd := w.child("race", fmt.Sprint(i))
		cmd.Stdin, cmd.Stdout, cmd.Stderr = gun, &outputs[i], &outputs[i]
		w.check(cmd.Start())
		racers = append(racers, cmd)
	}
	fire.Close()
	var claims string
	for i, cmd := range racers {
		if err := cmd.Wait(); err != nil {
			t.Errorf("racer %d: %v\n%s", i, err, &outputs[i])
		}
		claims += outputs[i].String()
	}

	log, err := w.reviewer.Log(ctx, governor.LogOptions{})
	w.check(err)
	logged := map[string]int{}
	for _, e := range log {
		logged[e.Event+" "+string(e.ID)]++
	}
	for _, req := range w.list() {
		for event, happened := range map[string]bool{"executed ": req.UndoToken != "", "undone ": req.Status == governor.StatusUndone} {
			event += string(req.ID)
			if n := strings.Count(claims, event); n > 1 || n != logged[event] || happened != (n == 1) {
				t.Errorf("%s: %d claim it, the log has %d, and the request is %s", event, n, logged[event], req.Status)
			}
		}
		if name := strings.TrimPrefix(req.Ops[0].Path, w.root+"/"); req.Status == governor.StatusExecuted {
			want["moved/"+name] = want[name]
			delete(want, name)
		}
	}
	if !strings.Contains(claims, "executed") {
		t.Fatal("nothing ran")
	}
	w.holds(want)
	w.isSound()
}

// swap keeps exchanging "dir" and "link" until its input ends.
func swap(w *world, _ []string) {
	var stop atomic.Bool
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop.Store(true)
	}()
	var dirs fsys.Dirs
	root, err := dirs.Open(w.root)
	w.check(err)
	fmt.Println("swapping")
	for !stop.Load() {
		_ = fsys.Exchange(root, "dir", root, "link")
		time.Sleep(rand.N(2 * time.Millisecond))
	}
}

func TestADirectorySwappedForALinkNeverLeadsOutside(t *testing.T) {
	inMemory(t)
	files := tree{}
	for i := range 150 {
		files[fmt.Sprint(i)] = "same"
	}
	w := newWorld(t, tree{"link": "-> ../sentinel"})
	filetest.Write(t, w.path("dir"), files)
	filetest.Write(t, w.outside+"/sentinel", files)
	outside := func() tree {
		all := filetest.Snapshot(t, w.outside)
		maps.DeleteFunc(all, func(path, _ string) bool { return !strings.HasPrefix(path, "sentinel") })
		return all
	}
	sentinel := outside()

	swapper := w.child("swap")
	stop, err := swapper.StdinPipe()
	w.check(err)
	out, err := swapper.StdoutPipe()
	w.check(err)
	w.check(swapper.Start())
	defer stop.Close()
	_, err = bufio.NewReader(out).ReadString('\n')
	w.check(err)

	ran, stopped := 0, 0
	for i := 0; i < 600 || ran == 0 || stopped == 0; i++ {
		path := fmt.Sprint("dir/", i%len(files))
		req, err := w.try([]governor.Op{remove(path), overwrite(path, "changed"), move(path, path+"-moved")}[i%3])
		if err == nil {
			req, err = w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{})
		}
		if err == nil {
			ran++
			_, err = w.reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{})
		}
		if err != nil {
			stopped++
		}
		if i == 100_000 {
			t.Fatalf("%d ran and %d were stopped", ran, stopped)
		}
	}
	stop.Close()
	w.check(swapper.Wait())
	t.Logf("%d ran and %d were stopped", ran, stopped)
	filetest.Equal(t, "the sentinel", outside(), sentinel)
}
