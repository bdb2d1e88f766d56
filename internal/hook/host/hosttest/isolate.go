//go:build hosts

package hosttest

import (
	"net"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

const (
	isolatedVar = "HOSTTEST_ISOLATED"
	filesVar    = "HOSTTEST_FILES"
)

// Isolate runs test where the only network is loopback, by starting the test
// binary again for t alone in a new network namespace. Make it the whole body of
// a test: code around it runs in both processes. It makes the test parallel.
func Isolate(t *testing.T, test func(t *testing.T)) {
	t.Helper()
	if os.Getenv(isolatedVar) != "" {
		test(t)
		return
	}
	runAgain(t)
}

// IsolateWithFiles is Isolate for a test that runs the files command, whose path
// it passes on. That is built once, and not again in each test's own process.
func IsolateWithFiles(t *testing.T, test func(t *testing.T, files string)) {
	t.Helper()
	if os.Getenv(isolatedVar) != "" {
		test(t, os.Getenv(filesVar))
		return
	}
	runAgain(t, filesVar+"="+filetest.Binary(t))
}

func runAgain(t *testing.T, env ...string) {
	t.Helper()
	t.Parallel()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	args := []string{"--net"}
	if os.Geteuid() != 0 {
		args = append(args, "--map-root-user")
	}
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	args = append(args, "sh", "-c", `PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"`, "sh", self, "-test.v", "-test.run="+only)
	cmd := exec.CommandContext(t.Context(), "unshare", args...)
	cmd.Env = slices.Concat(os.Environ(), env, []string{isolatedVar + "=1"})
	out, err := cmd.CombinedOutput()
	switch {
	case err == nil && strings.Contains(string(out), "--- SKIP: "+t.Name()+" "):
		t.Skipf("%s", out)
	case err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" "):
		t.Fatalf("in a network namespace: %v\n%s", err, out)
	}
	t.Logf("%s", out)
}

// requireOffline keeps a host from ever starting where it could reach a real service.
func requireOffline(t *testing.T) {
	t.Helper()
	interfaces, err := net.Interfaces()
	if err != nil {
		t.Fatal(err)
	}
	online := slices.ContainsFunc(interfaces, func(i net.Interface) bool {
		return i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0
	})
	if online || os.Getenv(isolatedVar) == "" {
		t.Fatal("a host may only run inside hosttest.Isolate")
	}
}
