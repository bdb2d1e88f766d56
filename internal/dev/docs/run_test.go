//go:build wall && linux

package docs

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
)

// prelude stands in for a reader who has a project, and who answers prompts.
const prelude = `
set -euo pipefail
ip link set lo up
cd ~/shop
files request delete --root . --yes notes.txt >/dev/null
files() {
	case $1 in
	review) { sleep 1; printf y; sleep 1; printf q; } | script -qec "files review" /dev/null ;;
	serve) exec files "$@" ;;
	*) command files "$@" ;;
	esac
}
curl() { command curl --fail-with-body "$@"; }
# CI runs the tests and the benchmarks in steps of their own.
go() { [[ $1 == test || $* == *internal/dev/bench* ]] || command go "$@"; }
.ci/run() { :; }
pending() { command files approvals --json | jq -r '.[-1].id[:6]'; }
`

// TestTheCommandsOfEachPageRun runs a page's blocks in order in one shell, with
// no network but its own loopback, and compares transcripts with what they show.
func TestTheCommandsOfEachPageRun(t *testing.T) {
	checkout, err := filepath.Abs("../../..")
	filetest.Check(t, err)
	goEnv, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED").Output()
	filetest.Check(t, err)
	settings := strings.Split(string(goEnv), "\n")
	eachPage(t, func(t *testing.T, _, text string) {
		script, transcripts := prelude, []string{}
		for _, block := range blocks("sh|console", text) {
			if block[0] == "console" {
				script += transcriptScript(block[1])
				transcripts = append(transcripts, regexp.MustCompile(`(?m)^\$ .*\n`).ReplaceAllString(block[1], ""))
				continue
			}
			if strings.Contains(block[1], "./cmd/") {
				script += "cd " + checkout + "\n"
			}
			script += strings.ReplaceAll(block[1], " &\n", " &\nsleep 1; kill -0 $!\n")
		}
		if script == prelude {
			return
		}
		home := newReader(t)
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
		defer cancel()
		cmd := exec.CommandContext(ctx, "unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child", "bash", "-c", script)
		cmd.Env = []string{
			"HOME=" + home, "PATH=" + filepath.Dir(filetest.Binary(t)) + ":" + os.Getenv("PATH"),
			"GOCACHE=" + settings[0], "GOMODCACHE=" + settings[1], "GOFLAGS=" + settings[2], "CGO_ENABLED=" + settings[3],
		}
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%v\n%s", err, out)
		}
		got := general(strings.ReplaceAll(string(out), home, "/home/user"))
		for _, want := range transcripts {
			if !strings.Contains(got, general(want)) {
				t.Errorf("the page shows:\n%s\nbut the commands print:\n%s", want, got)
			}
		}
	})
}

func transcriptScript(transcript string) (script string) {
	for _, command := range matches(`(?m)^\$ (.*)`, transcript) {
		script += regexp.MustCompile(`P-[0-9a-f]{4}$`).ReplaceAllLiteralString(command[0], "$(pending)") + "\n"
	}
	return script
}

// general takes out of a transcript what differs from one run to the next.
func general(transcript string) string {
	return regexp.MustCompile(`[PU]-[0-9a-f]{32}|\d{4}-\d\d-\d\dT[\d:]+Z|approved by \w+|/src\b`).ReplaceAllString(transcript, "")
}

func newReader(t *testing.T) (home string) {
	home = filetest.TempDir(t, "")
	tree := filetest.Tree{
		"Downloads/a.pdf": "a", "Downloads/a (1).pdf": "a", "src/shop": "-> ../shop",
		"shop/Camera/IMG_1.JPG": mediatest.Photo{}.JPEG(), "shop/README.md": "shop", "shop/notes.txt": "notes", "shop/go.mod": "module shop\n",
	}
	// The reader's cloud drive is a local folder.
	tree["cloud/"] = ""
	tree[".config/rclone/rclone.conf"] = "[drive]\ntype = alias\nremote = " + home + "/cloud\n"
	for i := range 30 {
		tree[fmt.Sprintf("shop/build/%d.o", i)] = strings.Repeat("o", 40_000)
	}
	filetest.Write(t, home, tree)
	return home
}
