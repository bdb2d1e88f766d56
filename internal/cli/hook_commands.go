package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
)

func hookCommands(*app) []*cobra.Command { return nil }

func hostFindings(a *app, roots []string) []governor.Finding { return nil }

func runHookFirst(args []string, stdin io.Reader, stdout, stderr io.Writer) (handled bool) {
	return false
}
