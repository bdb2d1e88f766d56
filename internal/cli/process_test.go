//go:build unix

package cli

import (
	"bufio"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestInterruptRollsAnApprovalBack(t *testing.T) {
	t.Parallel()
	tree, plan := manyMoves(1000)
	s := newSite(t, tree, "")
	before := filetest.Snapshot(t, s.Root)
	signals := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM}
	for late := 0; len(signals) > 0; {
		s.output(strings.NewReader(plan), "request", "plan")
		cmd := s.command("approve", "--all", "--yes")
		var stderr strings.Builder
		cmd.Stderr = &stderr
		filetest.Check(t, cmd.Start())
		for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); {
			if _, err := os.Lstat(filepath.Join(s.Root, "f0000")); err != nil {
				break
			}
		}
		filetest.Check(t, cmd.Process.Signal(signals[0]))
		switch status := statusOf(t, cmd.Wait()); {
		case status == 0 && late < 10: // on a busy machine the approval can finish first
			late++
			s.output(nil, "undo")
			continue
		case status != 1:
			t.Fatalf("exit status %d after %v: %s", status, signals[0], &stderr)
		}
		wantText(t, stderr.String(), "interrupted")
		filetest.Equal(t, "root, before any other command could recover it", filetest.Snapshot(t, s.Root), before)
		if got := s.statuses(); !strings.HasSuffix(got, "failed") {
			t.Fatalf("the requests are %q", got)
		}
		signals = signals[1:]
	}
}

func TestInterruptEndsAReadFromAStalledPipe(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "old"}, "")
	cmd := s.command("request", "overwrite", "a", "--yes")
	stdin, err := cmd.StdinPipe()
	filetest.Check(t, err)
	filetest.Check(t, cmd.Start())
	_, err = stdin.Write(make([]byte, 512<<10)) // more than a pipe holds, so the command is reading
	filetest.Check(t, err)
	filetest.Check(t, cmd.Process.Signal(os.Interrupt))
	if status := statusOf(t, cmd.Wait()); status != 1 {
		t.Errorf("exit status %d", status)
	}
	s.wantStatuses("")
}

func TestClosedPipesChangeNoOutcome(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": "", "b": ""}, "")
	s.output(nil, "request", "delete", "a")
	s.output(nil, "request", "delete", "b")
	r, w, err := os.Pipe()
	filetest.Check(t, err)
	r.Close()
	defer w.Close()
	cmd := s.command("approve", "--all", "--yes", "--json", "--events-json")
	cmd.Stdout, cmd.Stderr = w, w
	filetest.Check(t, cmd.Run())
	s.wantStatuses("executed executed")
}

func TestAmbiguousPrefixListsTheMatches(t *testing.T) {
	t.Parallel()
	s := newSite(t, filetest.Tree{"a": ""}, "")
	g, err := governor.Open(governor.Options{Home: s.Home, Roots: []string{s.Root}})
	filetest.Check(t, err)
	// Two of about 300 random ids share their first four digits.
	byPrefix := map[governor.ID]governor.ID{}
	for run := 0; ; run++ {
		req, err := g.Agent(governor.Scope{Run: strconv.Itoa(run)}).Request(t.Context(), governor.Plan{Ops: []governor.Op{governor.Delete("a")}})
		filetest.Check(t, err)
		prefix := req.ID[:len("P-")+4]
		if twin, ok := byPrefix[prefix]; ok {
			out, err := s.command("approve", string(prefix)).CombinedOutput()
			if statusOf(t, err) != 2 {
				t.Errorf("approving %s: %v", prefix, err)
			}
			wantText(t, string(out), "ambiguous", string(twin), string(req.ID))
			return
		}
		byPrefix[prefix] = req.ID
	}
}

func TestResidentGovernorFollowsTheConfig(t *testing.T) {
	s := newSite(t, filetest.Tree{"a": ""}, "")
	t.Setenv("FILEGOV_HOME", s.Home)
	s.output(nil, "request", "delete", "a", "--yes")
	r, w, err := os.Pipe()
	filetest.Check(t, err)
	defer r.Close()
	defer w.Close()
	a := newApp(nil, w, w)
	governors := a.governors()
	first, err := governors()
	filetest.Check(t, err)
	if again, _ := governors(); again != first {
		t.Error("reopened though nothing changed")
	}

	s.configure("nonsense")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	go a.purgeDaily(ctx, governors)
	complaint, err := bufio.NewReader(r).ReadString('\n')
	filetest.Check(t, err)
	wantText(t, complaint, "cannot purge", "config.toml: line 2")

	s.configure(`keep = "1ms"`)
	done := make(chan struct{})
	go func() { a.purgeDaily(ctx, governors); close(done) }()
	for deadline := time.Now().Add(time.Minute); s.output(nil, "trash") != ""; {
		if time.Now().After(deadline) {
			t.Fatal("the trash was not purged")
		}
	}
	cancel()
	<-done
}
