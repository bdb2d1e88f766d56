// Manual writes the man pages and shell completions that a release ships to
// .release in the working directory.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/filegov/filegov/internal/cli"
)

const dir = ".release"

func main() {
	root := cli.Command()
	root.DisableAutoGenTag = true
	if err := errors.Join(os.RemoveAll(dir), write(".gitignore", []byte("*\n")), writeCompletions(root), writePages(root)); err != nil {
		fmt.Fprintln(os.Stderr, "manual:", err)
		os.Exit(1)
	}
}

func write(name string, content []byte) error {
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, content, 0o644)
}

func writeCompletions(root *cobra.Command) error {
	var bash, fish, zsh bytes.Buffer
	// The zsh script is the command's own, since cobra's would hide zsh's _files.
	forZsh, _, err := root.Find([]string{"completion", "zsh"})
	if err != nil {
		return err
	}
	forZsh.SetOut(&zsh)
	if err := errors.Join(root.GenBashCompletionV2(&bash, true), root.GenFishCompletion(&fish, true), forZsh.RunE(forZsh, nil)); err != nil {
		return err
	}
	return errors.Join(write("completions/files.bash", bash.Bytes()), write("completions/files.fish", fish.Bytes()),
		write("completions/_files_command", zsh.Bytes()))
}

// writePages writes a page for cmd and for each command below it.
func writePages(cmd *cobra.Command) error {
	cmd.DisableAutoGenTag = true
	var page bytes.Buffer
	compressed := gzip.NewWriter(&page)
	if err := errors.Join(doc.GenMan(cmd, &doc.GenManHeader{Source: "filegov", Manual: "filegov manual"}, compressed), compressed.Close()); err != nil {
		return err
	}
	err := write("man/"+strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1.gz", page.Bytes())
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			err = errors.Join(err, writePages(sub))
		}
	}
	return err
}
