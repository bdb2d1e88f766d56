package cli

import (
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/server/client"
	"github.com/filegov/filegov/internal/server/sandbox"
)

// remoteAgent returns the server that FILEGOV_URL names, or nil if that is unset.
func remoteAgent() (requester, error) {
	remote, err := client.FromEnv()
	if remote == nil {
		return nil, err
	}
	return remote, nil
}

// remoteReviewer returns the server that FILEGOV_URL names, as the reviewer of FILEGOV_REVIEW_TOKEN.
func (a *app) remoteReviewer() (inbox.Reviewer, error) {
	if a.scope.Org != "" { // passed over, it would let `approve --all` act on another org than was named
		return nil, failure.Invalid("leave out --org, or unset "+client.ReviewTokenVar+" to work locally", "on a server, the token says which org is reviewed")
	}
	if a.remote == nil {
		remote, err := client.ReviewerFromEnv()
		if err != nil {
			return nil, err
		}
		a.remote = remote
	}
	return a.remote, nil
}

// checkSideOfWall stops a command that needs a store which is out of reach: outside
// the sandbox of `files run`, or on the server at FILEGOV_URL. It would fail anyway,
// but with a puzzling error, or an empty list.
func checkSideOfWall(cmd *cobra.Command) error {
	top := cmd
	for top.HasParent() && top.Parent().HasParent() {
		top = top.Parent()
	}
	forAgents := []string{"request", "status", "cancel", "mcp", "hook", "explain", "version", "completion", "help", enterCommand}
	forReviewers := []string{"review", "approvals", "show", "approve", "deny", "undo", "log", "runs", "diff"}
	verify, _ := cmd.Flags().GetBool("verify")
	onlyLocal := verify || slices.Contains([]string{"trash", "doctor"}, top.Name())
	switch {
	case sandbox.Inside() && !slices.Contains(forAgents, top.Name()):
		return failure.New(governor.CodeForbidden, "ask the user to run it in a terminal of their own; here you can use `files request`, `files status` and `files cancel`",
			"`%s` cannot be used inside `files run`", top.CommandPath())
	case os.Getenv(client.URLVar) == "":
		return nil
	case onlyLocal:
		return needLocalStore(cmd, "run this as the server's user, or use its review page")
	case slices.Contains(forReviewers, top.Name()) && !client.ReviewerInEnv():
		return needLocalStore(cmd, "set "+client.ReviewTokenVar+" to a reviewer's token, or use the server's review page")
	}
	return nil
}

// needLocalStore keeps a new, empty store from passing for the server's.
// One that exists may well be the server's, so the command goes on.
func needLocalStore(cmd *cobra.Command, advice string) error {
	if !storeExists() {
		return failure.Invalid(advice+"; to work locally, unset FILEGOV_URL",
			"`%s` does not use the server at FILEGOV_URL, and there is no local store", cmd.CommandPath())
	}
	if events, _ := cmd.Flags().GetBool("events-json"); !events { // or a program is reading stderr
		cmd.PrintErrf("files: `%s` uses the local store, not the server at FILEGOV_URL\n", cmd.CommandPath())
	}
	return nil
}

// storeExists errs towards yes, so that the governor reports what is wrong.
func storeExists() bool {
	home, err := config.Locate("")
	if err == nil {
		_, err = os.Stat(home.StoreFile())
	}
	return !errors.Is(err, fs.ErrNotExist)
}
