package connect

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/filegov/filegov/internal/hook/host"
)

// programTimeout bounds each question to a host's own program.
const programTimeout = 20 * time.Second

// Version returns the version of the host that is on PATH, or "" if there is
// none or it does not say. The problem is set if that is too old.
func Version(ctx context.Context, h host.Host) (string, *Problem) {
	ctx, cancel := context.WithTimeout(ctx, programTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, h.Program, "--version")
	cmd.WaitDelay = time.Second
	out, err := cmd.Output()
	version := regexp.MustCompile(`\d+\.\d+\.\d+`).FindString(string(out))
	if err != nil || version == "" {
		return "", nil
	}
	if slices.Compare(numbers(version), numbers(h.MinVersion)) >= 0 {
		return version, nil
	}
	return version, &Problem{
		Path:    cmd.Path,
		Message: fmt.Sprintf("%s %s is older than %s, and may run some calls without showing them to the hook", h.Title, version, h.MinVersion),
		Hint:    "update " + h.Title,
	}
}

func numbers(version string) (parts []int) {
	for part := range strings.SplitSeq(version, ".") {
		n, _ := strconv.Atoi(part) // one that overflows is the largest
		parts = append(parts, n)
	}
	return parts
}
