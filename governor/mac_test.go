package governor_test

import (
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

func TestOnAMacARefusedFolderPointsToThePrivacySettings(t *testing.T) {
	place := filetest.NewPlace(t, filetest.Tree{"Documents/a": "a"})
	g, err := governor.Open(governor.Options{Home: place.Home, Roots: []string{place.Root}})
	filetest.Check(t, err)
	t.Cleanup(fsys.ActAsMac())
	t.Cleanup(fsys.Intercept(func(op, path string) error {
		if op == "open" && strings.HasSuffix(path, "/Documents") {
			return syscall.EPERM
		}
		return nil
	}))
	_, err = g.Agent(governor.Scope{}).Request(t.Context(), governor.Plan{Ops: []governor.Op{governor.Delete("Documents/a")}})
	if e, ok := errors.AsType[*governor.Error](err); !ok || !strings.Contains(e.Hint, "Privacy & Security") {
		t.Fatalf("got %#v", err)
	}
}

func TestOnAMacLookingAtAFolderMakesNothingStale(t *testing.T) {
	t.Cleanup(fsys.ActAsMac())
	files := filetest.Tree{"d/sub/a": "a", "empty/": ""}
	for i := range 300 {
		files[fmt.Sprint("d/", i)] = ""
		files[fmt.Sprint("d/", i*10, "-dir/")] = ""
	}
	for name, c := range map[string]struct {
		written filetest.Tree
		want    error
	}{
		"by Finder":   {filetest.Tree{"d/.DS_Store": "x", "d/sub/.DS_Store": "x", "empty/.DS_Store": "x"}, nil},
		"a file":      {filetest.Tree{"d/sub/b": "x"}, governor.ErrStale},
		"a directory": {filetest.Tree{"d/sub/new/": ""}, governor.ErrStale},
		"an edit":     {filetest.Tree{"d/sub/a": "edited"}, governor.ErrStale},
	} {
		t.Run(name, func(t *testing.T) {
			place := filetest.NewPlace(t, files)
			g, err := governor.Open(governor.Options{Home: place.Home, Roots: []string{place.Root}})
			filetest.Check(t, err)
			req, err := g.Agent(governor.Scope{}).Request(t.Context(), governor.Plan{Ops: []governor.Op{governor.DeleteTree("d"), governor.Delete("empty")}})
			filetest.Check(t, err)
			filetest.Write(t, place.Root, c.written)
			_, err = g.Reviewer(governor.Principal{Name: "user", AllOrgs: true}).Approve(t.Context(), req.ID, governor.ApproveOptions{})
			if !errors.Is(err, c.want) {
				t.Fatalf("got %v, want %v", err, c.want)
			}
		})
	}
}

// BenchmarkSavingOnAMac saves 3,000 small files before a command, with each full
// flush of the drive taking 18 ms.
func BenchmarkSavingOnAMac(b *testing.B) {
	files := filetest.Tree{}
	for i := range 3000 {
		files[fmt.Sprintf("%d/%d.txt", i/100, i)] = fmt.Sprint("file ", i)
	}
	for _, into := range []string{"trash", "checkpoint"} {
		b.Run(into, func(b *testing.B) {
			var flushes atomic.Int64
			b.Cleanup(fsys.ActAsMac())
			b.Cleanup(fsys.Intercept(func(op, _ string) error {
				n := map[string]int{"sync": 1, "commit": 2}[op] // the store flushes twice
				flushes.Add(int64(n))
				time.Sleep(time.Duration(n) * 18 * time.Millisecond)
				return nil
			}))
			for b.Loop() {
				b.StopTimer()
				place := filetest.NewPlace(b, files)
				opts := governor.Options{Home: place.Home, Roots: []string{place.Root}, Rules: []governor.Rule{{Decision: governor.Allow}}}
				if into == "checkpoint" {
					opts.Checkpoint = opts.Roots
				}
				g, err := governor.Open(opts)
				filetest.Check(b, err)
				call := governor.Call{Dir: place.Root, Content: "sed -i s/a/b/ */*.txt", Reach: governor.ReachAnything}
				for name := range files {
					call.AtRisk = append(call.AtRisk, governor.Overwrite(place.Root+"/"+name, nil))
				}
				b.StartTimer()
				if j := g.Hook(governor.Scope{Run: "run"}).Judge(b.Context(), call); j.Verdict != governor.VerdictSnapshot {
					b.Fatalf("%s: %s", j.Verdict, j.Reason)
				}
			}
			b.ReportMetric(float64(flushes.Load())/float64(b.N), "flushes/op")
		})
	}
}
