// Package cli is the files command: a thin front end over package governor.
//
// Each command has a file with a constructor that declares its flags and a
// function that does its work. Commands return errors; only app.report prints them.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"runtime"
	"syscall"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
)

// Main runs the command that the process was started with, and returns its exit status.
func Main() int {
	args := os.Args[1:]
	if runHookFirst(args, os.Stdin, os.Stdout, os.Stderr) {
		return 0
	}
	// The first signal lets an approval roll back. A second one kills, and the next command recovers.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	// A reader that goes away must not end an approval half way.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	return execute(ctx, args, os.Stdin, os.Stdout, os.Stderr)
}

func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := newApp(stdin, stdout, stderr)
	if !fsys.Supported {
		a.json = asksForJSON(args)
		return a.finish(failure.New(governor.CodeFailed, "it runs on Linux and macOS; on Windows, use WSL", "%s is unsupported", runtime.GOOS))
	}
	root := newRootCommand(a)
	root.SetArgs(append([]string{}, args...)) // given nil, cobra reads os.Args
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !a.started {
		a.json = a.json || asksForJSON(args)
		err = usageError(cmd, err)
	}
	return a.finish(err)
}

// asksForJSON looks for the flag in a command line that could not be parsed.
func asksForJSON(args []string) bool {
	for _, arg := range args {
		switch arg {
		case "--":
			return false
		case "--json", "--json=true":
			return true
		}
	}
	return false
}
