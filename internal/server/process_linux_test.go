package server

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// files returns the command as it ships, to run in p.
func files(tb testing.TB, p filetest.Place, args ...string) *exec.Cmd {
	cmd := exec.Command(filetest.Binary(tb), args...)
	cmd.Dir = p.Root
	cmd.Env = p.Env()
	return cmd
}

// serve starts cmd, a `files serve --json`, and returns the address that it prints.
func serve(tb testing.TB, cmd *exec.Cmd) string {
	tb.Helper()
	out, err := cmd.StdoutPipe()
	filetest.Check(tb, err)
	filetest.Check(tb, cmd.Start())
	tb.Cleanup(func() { kill(cmd) })
	line, _ := bufio.NewReader(out).ReadBytes('\n')
	var printed struct{ URL string }
	if err := json.Unmarshal(line, &printed); err != nil || printed.URL == "" {
		tb.Fatalf("the server printed %q", line)
	}
	return printed.URL
}

func kill(cmd *exec.Cmd) {
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
}

// peakMiB reads /proc, since a child's rusage includes the parent that forked it.
func peakMiB(tb testing.TB, cmd *exec.Cmd) float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	filetest.Check(tb, err)
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	var kiB float64
	_, err = fmt.Sscan(rest, &kiB)
	filetest.Check(tb, err)
	return kiB / 1024
}
