package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"
)

// addCompletionCommand adds cobra's, but renames the function in its zsh
// script: _files is how zsh itself completes every path, for every command.
func addCompletionCommand(root *cobra.Command) {
	root.InitDefaultCompletionCmd()
	zsh, _, err := root.Find([]string{"completion", "zsh"})
	cobra.CheckErr(err)
	zsh.Long = `Generate the autocompletion script for zsh. It needs compinit to be loaded.

Do not save it as _files, which would hide zsh's own completion of paths.`
	zsh.Example = `  source <(files completion zsh)
  files completion zsh > "${fpath[1]}/_files_command"`
	zsh.RunE = func(cmd *cobra.Command, _ []string) error {
		generate := root.GenZshCompletion
		if bare, _ := cmd.Flags().GetBool("no-descriptions"); bare {
			generate = root.GenZshCompletionNoDesc
		}
		var script strings.Builder
		if err := generate(&script); err != nil {
			return err
		}
		rename := strings.NewReplacer(
			"compdef _files ", "compdef _files_command ",
			"\n_files()", "\n_files_command()",
			"\"_files\" ]; then\n    _files\n", "\"_files_command\" ]; then\n    _files_command\n",
		)
		_, err := io.WriteString(cmd.OutOrStdout(), rename.Replace(script.String()))
		return err
	}
}
