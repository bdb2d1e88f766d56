package governor_test

import (
	"fmt"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// deepWorld has one file, below depth directories of that name. It goes through
// os.Root because the system refuses a long path in one piece.
func deepWorld(t filetest.TB, name string, depth int) (w *world, path string) {
	w = newWorld(t, nil)
	root, err := os.OpenRoot(w.root)
	w.check(err)
	defer root.Close()
	dir := strings.Repeat(name+"/", depth)
	w.check(root.MkdirAll(dir, 0o755))
	w.check(root.WriteFile(dir+"f", []byte("deep"), 0o644))
	return w, dir + "f"
}

func TestLimitsDiskCallsGrowWithDepthNoFasterThanItDoes(t *testing.T) {
	callsAt := func(depth int) int64 {
		w, path := deepWorld(t, "d", depth)
		var calls atomic.Int64
		defer fsys.Intercept(func(_, _ string) error {
			calls.Add(1)
			return nil
		})()
		w.undo(w.do(remove(path)))
		return calls.Load()
	}
	// Both depths are past the number of directories that are kept open.
	shallow, deep := callsAt(200), callsAt(1000)
	if deep > 6*shallow {
		t.Fatalf("%d disk calls at depth 200, and %d at depth 1,000", shallow, deep)
	}
}

func TestLimitsAPathThatIsTooLongIsRefusedHoweverItIsNamed(t *testing.T) {
	w, path := deepWorld(t, strings.Repeat("n", 200), 21)
	w.refuses(remove(w.path(path)), governor.ErrInvalid, "longer than 4096")

	_, err := w.agent.Request(ctx, governor.Plan{Dir: w.path(strings.TrimSuffix(path, "f")), Ops: []governor.Op{remove("f")}})
	w.failsWith(err, governor.ErrInvalid, "longer than 4096")

	verdict := w.g.Hook(acme).Judge(ctx, governor.Call{Tool: "shell", Dir: w.root, AtRisk: []governor.Op{remove(w.path(path))}})
	if verdict.Verdict != governor.VerdictRefuse {
		t.Fatalf("a command that deletes it gets the verdict %s", verdict.Verdict)
	}
}

func BenchmarkDeleteAtDepth(b *testing.B) {
	for _, depth := range []int{100, 1000} {
		b.Run(fmt.Sprint(depth), func(b *testing.B) {
			w, path := deepWorld(b, "d", depth)
			for b.Loop() {
				w.undo(w.do(remove(path)))
			}
		})
	}
}
