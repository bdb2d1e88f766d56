package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
)

const maxCompletions = 200

// completeIDs offers the latest requests that have one of statuses, or any status if none is given.
func (a *app) completeIDs(statuses ...governor.Status) cobra.CompletionFunc {
	return a.complete(statuses, func(req governor.Request) string { return string(req.ID) })
}

// completeTokens offers the tokens that can still be undone or purged.
func (a *app) completeTokens(statuses ...governor.Status) cobra.CompletionFunc {
	return a.complete(statuses, func(req governor.Request) string {
		if req.Purged {
			return ""
		}
		return string(req.UndoToken)
	})
}

func (a *app) complete(statuses []governor.Status, nameOf func(governor.Request) string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		const directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		r, err := a.reviewer()
		if err != nil || !storeExists() { // pressing Tab must not create one
			return nil, directive
		}
		requests, _ := r.List(cmd.Context(), governor.ListOptions{Statuses: statuses, Limit: maxCompletions}) // a shell has nowhere to show an error
		var offers []cobra.Completion
		for _, req := range slices.Backward(a.selected(requests)) {
			if name := nameOf(req); name != "" && strings.HasPrefix(name, typed) && !slices.Contains(args, name) {
				offers = append(offers, cobra.CompletionWithDesc(name, req.Summary()))
			}
		}
		return offers, directive
	}
}

func completeDirs(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}
