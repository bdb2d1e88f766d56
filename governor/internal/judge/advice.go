package judge

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
)

// adviseHost gives a refusal of the gate's a next step that suits a shell command or a tool call.
func adviseHost(e *model.Error, call model.Call, ops []model.Op) *model.Error {
	if len(e.Problems) == 1 && e.Problems[0].Op > 0 && failure.ByPolicy(e.Code) {
		op := ops[e.Problems[0].Op-1]
		if info, err := os.Stat(op.Path); op.Kind == model.OpOverwrite && err == nil && info.IsDir() {
			e.Message = "the call may overwrite any file in a directory, and " + e.Message
			e.Hint = "write into a new directory instead, then copy or move the files by name"
			return e
		}
	}
	named := func(p model.Problem) bool { return strings.Contains(call.Content, filepath.Base(p.Path)) }
	switch {
	case e.Code != model.CodeProtected:
	case len(call.Commands) > 0 && len(e.Problems) > 0 && !slices.ContainsFunc(e.Problems, named):
		e.Hint = "the command may reach that path without naming it: leave it out (as with `git clean -e NAME`, or by naming the other files), " +
			"or run the steps of a chain as separate calls. If the path has to change, ask the user"
	default:
		e.Hint = "leave that path alone; if it has to change, ask the user to change it"
	}
	return e
}
