// Command files-hub gives many machines one inbox, on PostgreSQL. See docs/hub.md.
package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/store"
)

// version is set by the release.
var version string

// shared holds the flags of every command.
type shared struct {
	database, key string
	json          bool
}

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal kills
	if info, ok := debug.ReadBuildInfo(); ok {
		version = cmp.Or(version, info.Main.Version)
	}
	var flags shared
	root := &cobra.Command{
		Use:           "files-hub",
		Short:         "Give many machines one inbox, on PostgreSQL",
		Version:       version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().StringVar(&flags.database, "database", "", "PostgreSQL's `URL`; a password may be in PGPASSWORD or ~/.pgpass")
	root.PersistentFlags().StringVar(&flags.key, "key", "", "the key that encrypts the database is in `FILE`; it is made for an empty one")
	root.PersistentFlags().BoolVar(&flags.json, "json", false, "print results, errors and the log as JSON")
	root.AddCommand(newServeCommand(&flags), newTokenCommand(&flags))
	parsed := false
	root.PersistentPreRun = func(*cobra.Command, []string) { parsed = true }
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if !parsed {
		err = failure.Invalid("see `"+cmd.CommandPath()+" --help`", "%v", err)
	}
	return flags.report(failure.From(err))
}

// report prints an error, and returns the exit status that the files command gives it.
func (f *shared) report(e *governor.Error) int {
	if f.json {
		_ = printJSON(map[string]*governor.Error{"error": e}) // there is nowhere else to say so
	} else {
		fmt.Fprintf(os.Stderr, "files-hub: %s\nhint: %s\n", e.Message, e.Hint)
	}
	switch {
	case errors.Is(e, governor.ErrInvalid), errors.Is(e, governor.ErrExists):
		return 2
	case errors.Is(e, governor.ErrNotFound):
		return 5
	}
	return 1
}

func printJSON[Value any](v Value) error { return json.NewEncoder(os.Stdout).Encode(v) }

func (f *shared) open(ctx context.Context) (*store.Store, error) {
	if f.database == "" || f.key == "" {
		return nil, failure.Invalid("for example: --database postgres:///filegov --key hub.key", "both --database and --key are needed")
	}
	return store.Open(ctx, f.database, f.key)
}
