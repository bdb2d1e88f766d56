package observe

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/model"
)

// Store returns the store that holds the checkpoints.
func (o *Observer) Store() *checkpoint.Store { return o.store }

// KeepSize returns the most that overwritten versions may take.
func (o *Observer) KeepSize() int64 { return o.settings.KeepSize }

// Ungoverned returns those of the roots to checkpoint that lie in no root.
func (o *Observer) Ungoverned() []string {
	return slices.DeleteFunc(slices.Clone(o.settings.Roots), func(root string) bool { return o.ledger.Settings.RootOf(root) != "" })
}

// Usage adds up the content in the store.
func (o *Observer) Usage() (model.CheckpointUsage, error) {
	usage := model.CheckpointUsage{Dir: o.store.Dir()}
	objects, err := o.store.Objects()
	if err != nil {
		return usage, err
	}
	present, err := o.store.Indexed()
	for hash, size := range objects {
		if present[hash] {
			usage.Present += size
		} else {
			usage.Earlier += size
		}
	}
	return usage, err
}

// ForgetUnused drops the indexes of the roots that the options no longer name,
// once they have not changed for so long. Their records stay as they are.
func (o *Observer) ForgetUnused(ctx context.Context, after time.Duration) error {
	known, err := o.store.Roots()
	if err != nil {
		return err
	}
	wanted := o.Roots()
	for _, root := range known {
		// Another process, with other options, may still be watching it.
		isInUse := o.hasCall(root, func(c *call) bool { return c.Enclosure || !c.Closed && age(c.Started) < forgottenAfter })
		changed, exists := o.store.Changed(root)
		if !exists || time.Since(changed) < after || isInUse || slices.Contains(wanted, root) {
			continue
		}
		r, err := o.store.Lock(ctx, root)
		if err != nil {
			return err
		}
		err = r.Forget()
		r.Unlock()
		if err != nil {
			return err
		}
	}
	return nil
}

// Examine returns a root's index, or nil if it has none. If the index or the
// notebook is damaged, the error matches checkpoint.ErrDamaged.
func (o *Observer) Examine(root string) (*checkpoint.Index, error) {
	if err := (&visit{Observer: o, path: root}).load(); err != nil {
		return nil, err
	}
	return o.store.Read(root)
}

// Reset drops whichever of a root's index and notebook is damaged.
func (o *Observer) Reset(ctx context.Context, root string) error {
	r, err := o.store.Lock(ctx, root)
	if err != nil {
		return err
	}
	defer r.Unlock()
	v := &visit{Observer: o, path: root}
	if errors.Is(v.load(), checkpoint.ErrDamaged) {
		if err := os.Remove(v.file(notebookFile)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	if _, err := r.Index(); !errors.Is(err, checkpoint.ErrDamaged) {
		return err
	}
	return r.Forget()
}
