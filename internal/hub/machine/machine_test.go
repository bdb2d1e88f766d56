package machine

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hub/protocol"
)

func TestFilesLinksNothingThatOnlyTheHubNeeds(t *testing.T) {
	out, err := exec.Command("go", "list", "-deps", "../../../cmd/files").Output()
	filetest.Check(t, err)
	if !strings.Contains(string(out), "/internal/hub/machine") {
		t.Fatalf("these are not the packages of files:\n%s", out)
	}
	for _, library := range []string{"jackc/pgx", "pressly/goose", "coreos/go-oidc", "prometheus/"} {
		if strings.Contains(string(out), library) {
			t.Errorf("files links %s", library)
		}
	}
}

func TestWhatIsTooLargeIsShortenedAndSaysSo(t *testing.T) {
	op := governor.Effect{Op: governor.OpDelete, Path: "/a"}
	diffs := governor.Review{
		Request: governor.Request{Ops: []governor.Effect{op}},
		Diffs:   slices.Repeat([]governor.Diff{{Text: strings.Repeat("x", 1<<20)}}, 6),
	}
	if size := fit(&diffs); size > protocol.MaxRequestBytes || len(diffs.Diffs)+diffs.OmittedDiffs != 6 || len(diffs.Diffs) == 0 || diffs.Warnings != nil {
		t.Errorf("%d bytes, %d diffs, %d omitted, %v", size, len(diffs.Diffs), diffs.OmittedDiffs, diffs.Warnings)
	}
	ops := governor.Review{Request: governor.Request{Ops: slices.Repeat([]governor.Effect{op}, protocol.MaxList+1)}}
	fit(&ops)
	if _, ok := fits(ops); !ok || len(ops.Warnings) != 1 || ops.Warnings[0].Code != protocol.WarnShortened {
		t.Errorf("%d operations, %v", len(ops.Ops), ops.Warnings)
	}
	reason := governor.Review{Request: governor.Request{Note: strings.Repeat("x", protocol.MaxRequestBytes)}}
	if size := fit(&reason); size > protocol.MaxRequestBytes {
		t.Errorf("a long note leaves %d bytes", size)
	}
	op.Path = strings.Repeat("/long", 200)
	run := protocol.Result{Undos: slices.Repeat([]governor.Undo{{Ops: slices.Repeat([]governor.Effect{op}, shortList)}}, shortList)}
	fitResult(&run)
	if size, ok := fits(run); !ok || len(run.Undos) == 0 {
		t.Errorf("a long run leaves %d bytes in %d undos", size, len(run.Undos))
	}
}
