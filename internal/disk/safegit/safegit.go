// Package safegit asks git about a repository whose config an agent may have
// written. Git runs as the user and outside any sandbox, so it must start no
// program that the config names.
package safegit

import (
	"context"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// Command returns git with args, and with no pager, monitor or hook, nor a fetch
// of what a partial clone lacks. It ignores git's variables in the environment.
//
// Filters and diff drivers have names of the config's choosing, and stay on. So
// args must not read the content of the work tree, as git status does, unless
// the caller switches those off.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", append([]string{"--no-pager", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"}, args...)...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") })
	cmd.Env = append(cmd.Env, "GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=", "GIT_TERMINAL_PROMPT=0", "GIT_OPTIONAL_LOCKS=0")
	cmd.WaitDelay = time.Second
	return cmd
}
