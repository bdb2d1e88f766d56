package inbox

import (
	"context"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// Runs tells what each run did. It takes the files' old versions, so not every Reviewer has it.
type Runs interface {
	Runs(context.Context, governor.RunsOptions) ([]governor.Run, error)
	Diff(context.Context, governor.DiffOptions) (governor.Changes, error)
}

// RunsOf returns r's Runs, or says that it has none.
func RunsOf(r Reviewer) (Runs, error) {
	runs, ok := r.(Runs)
	if !ok {
		return nil, failure.Invalid("ask the machine that has the files", "this server does not know what runs did")
	}
	return runs, nil
}
