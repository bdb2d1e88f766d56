package observe

import (
	"context"
	"errors"
	"slices"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A job is a change that filegov makes itself. It has a record already, so the
// index takes in its paths without making another.
type job struct {
	Token model.Token `cbor:"1,keyasint,omitempty"`
	Paths []string    `cbor:"2,keyasint,omitempty"`
}

// BeforeJob records what others have changed at the real paths that a job is
// about to touch. The caller holds the ledger's lock on their roots, and calls
// after once the job has ended, in whatever way.
//
// It goes by the checkpoints that exist, not by this process's options: the
// hook of another process may be watching the root.
func (o *Observer) BeforeJob(ctx context.Context, token model.Token, touched []string) (after func(), err error) {
	roots, err := o.store.Roots()
	if err != nil {
		return nil, err
	}
	slices.Sort(roots)
	var visits []*visit
	after = func() {
		for _, v := range visits {
			v.ctx = context.WithoutCancel(ctx)
			_ = v.finishJob() // the notebook still names the job, so the next visit tries again
			v.root.Unlock()
		}
	}
	for _, root := range roots {
		if !overlapsAny(touched, root) {
			continue
		}
		v, err := o.enter(ctx, root)
		if err == nil {
			visits = append(visits, v)
			err = v.startJob(&job{Token: token, Paths: touched})
		}
		// A damaged checkpoint records nothing before it is started afresh.
		if err != nil && !errors.Is(err, checkpoint.ErrDamaged) {
			after()
			return nil, explain(root, err)
		}
	}
	return after, nil
}

func (v *visit) startJob(j *job) error {
	if index, err := v.root.Index(); index == nil {
		return err
	}
	if err := v.advance(event{paths: j.Paths}); err != nil {
		return err
	}
	v.Job = j
	return v.save()
}

// finishJob takes a job's changes into the index. One that was rolled back has left none.
func (v *visit) finishJob() error {
	if v.Job == nil {
		return nil
	}
	happened, err := v.isRecorded(v.Job.Token)
	if err != nil {
		return err
	}
	if happened {
		scan, err := v.scan(v.Job.Paths, nil, false)
		if err != nil {
			return err
		}
		// The job cannot have worked in a directory that nobody could read. If it has
		// opened one, what differs inside was done earlier, and has no record yet.
		s := v.newChangeSet(scan, nil, false, func(path string) bool { return wasUnreadable(scan.Before, path) })
		if err := v.commit(s); err != nil {
			return err
		}
	}
	v.Job = nil
	return v.save()
}

// wasUnreadable reports whether path lies in a directory that the index could not read.
func wasUnreadable(index *checkpoint.Index, path string) bool {
	for dir := range paths.Ancestors(path) {
		if e := index.At(dir); e.IsDir() && e.Gap == model.GapUnreadable {
			return true
		}
	}
	return false
}
