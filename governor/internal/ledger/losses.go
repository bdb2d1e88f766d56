package ledger

import (
	"context"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/pending"
	"github.com/filegov/filegov/trash"
)

// notingLosses adds a warning to req for the metadata that job cannot keep. Only
// trying shows that, so these warnings are stored just before the outcome is.
func (l *Ledger) notingLosses(ctx context.Context, job trash.Job, req *Stored) trash.Job {
	known := len(req.Preview.Warnings)
	job.NotKept = func(path string, cause error) {
		req.Preview.Warnings = append(req.Preview.Warnings, effects.NewWarning("metadata", "%q: %v", path, cause))
	}
	commit := job.Commit
	job.Commit = func() error {
		if len(req.Preview.Warnings) > known {
			err := l.store.Update(context.WithoutCancel(ctx), func(tx *pending.Tx) error { return tx.SetPreview(req.ID, req.Preview.encode()) })
			if err != nil {
				return err
			}
		}
		return commit()
	}
	return job
}
