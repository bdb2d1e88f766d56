// Files lets an agent request changes to files, and a person approve and undo them.
package main

import (
	"os"

	"github.com/filegov/filegov/internal/cli"
)

func main() { os.Exit(cli.Main()) }
