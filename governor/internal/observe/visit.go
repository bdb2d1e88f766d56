package observe

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/filegov/filegov/governor/internal/checkpoint"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/pending"
)

const notebookFile = "calls"

// A visit is one root's checkpoint and notebook, locked for one piece of work.
type visit struct {
	*Observer
	notebook
	ctx    context.Context
	path   string
	root   *checkpoint.Root
	stored []byte          // the notebook as it is on disk
	made   []model.Request // the records of this visit
}

// visit does work in a root while no job of filegov's runs there.
func (o *Observer) visit(ctx context.Context, root string, work func(*visit) error) error {
	unlock, err := o.ledger.LockRoots(ctx, []string{root})
	if err != nil {
		return explain(root, err)
	}
	defer unlock()
	v, err := o.enter(ctx, root)
	if err != nil {
		return explain(root, err)
	}
	defer v.root.Unlock()
	// What was noted before a failure is true all the same.
	err = work(v)
	if saveErr := v.save(); err == nil {
		err = saveErr
	}
	return explain(root, err)
}

// enter locks a root's checkpoint, and finishes what a dead process left half done.
func (o *Observer) enter(ctx context.Context, path string) (*visit, error) {
	root, err := o.store.Lock(ctx, path)
	if err != nil {
		return nil, err
	}
	v := &visit{Observer: o, ctx: ctx, path: path, root: root}
	err = v.load()
	if err == nil {
		err = root.Settle(func(label string) (bool, error) { return v.isRecorded(model.Token(label)) })
	}
	if err == nil {
		err = v.finishJob()
	}
	if err != nil {
		root.Unlock()
		return nil, err
	}
	return v, nil
}

func (v *visit) file(name string) string { return filepath.Join(v.store.DirOf(v.path), name) }

func (v *visit) load() (err error) {
	v.stored, err = os.ReadFile(v.file(notebookFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	if err := codec.Decode(v.stored, &v.notebook); err != nil || slices.Contains(v.Calls, nil) {
		return fmt.Errorf("%s %w", v.file(notebookFile), checkpoint.ErrDamaged)
	}
	return nil
}

// save makes the notebook durable, if it has changed.
func (v *visit) save() error {
	v.prune()
	data := codec.Encode(v.notebook)
	if bytes.Equal(data, v.stored) {
		return nil
	}
	path := v.file(notebookFile)
	if err := fsys.Call("write", path, "", func() error { return durable.WriteFile(path, data, 0o600) }); err != nil {
		return err
	}
	v.stored = data
	return nil
}

// isRecorded reports whether the job with that token has finished.
func (v *visit) isRecorded(token model.Token) (recorded bool, err error) {
	err = v.ledger.View(context.WithoutCancel(v.ctx), func(tx *pending.Tx) error {
		rec, err := ledger.OwnerOf(tx, token)
		recorded = rec.ID != ""
		return err
	})
	return recorded, err
}

// scan reads the root, or only some paths of it, as changed by owner, who may be nil.
func (v *visit) scan(only []string, owner *call, sure bool) (*checkpoint.Scan, error) {
	set := v.ledger.Settings
	anchors := policy.Union([]string{v.path}, paths.RealAll(slices.Concat(v.settings.Roots, set.SavedRoots)))
	meter := v.ledger.Listeners.NewMeter(model.TaskCheckpointing)
	defer meter.Finish()
	opts := checkpoint.ScanOptions{
		Only:     only,
		Scratch:  set.Scratch,
		Anchors:  slices.DeleteFunc(anchors, func(anchor string) bool { return !paths.Overlap(anchor, v.path) }),
		Own:      v.ownFiles(),
		Limit:    v.settings.CheckpointSize,
		Progress: meter.Add,
	}
	if owner != nil {
		opts.Since = time.Unix(0, owner.Started)
		opts.GoneIsEmpty = true // with no call open, an unplugged disk is likelier
		if sure {
			opts.Maker = makerOf(owner.Scope)
		}
	}
	return v.root.Scan(v.ctx, opts)
}

// ownFiles returns those of filegov's own files that lie in the root.
func (v *visit) ownFiles() (inRoot []string) {
	home := v.ledger.Settings.Home
	resolver := paths.Resolver{}
	for _, path := range []string{home.ConfigDir, home.StateDir, home.KeyFile(), home.TrashDir(), home.StoreFile(), v.store.Dir()} {
		path = resolver.Of(path)
		if paths.Within(v.path, path) {
			inRoot = append(inRoot, path)
		}
	}
	return inRoot
}
