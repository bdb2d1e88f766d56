package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hook"
	"github.com/filegov/filegov/internal/server/sandbox"
	"github.com/filegov/filegov/internal/text/escape"
)

func newRunName() string { return "edit-" + strings.ToLower(rand.Text()[:8]) }

// runEditing is sandbox.Run with the roots writable, between two checkpoints.
func (a *app) runEditing(ctx context.Context, spec sandbox.Spec, scope governor.Scope) (status int, err error) {
	opts, err := a.options()
	if err != nil {
		return 0, err
	}
	spec.Edit = slices.DeleteFunc(paths.RealAll(opts.Roots), func(root string) bool {
		_, err := os.Stat(root)
		return errors.Is(err, os.ErrNotExist) // as on a disk that is not plugged in
	})
	if len(spec.Edit) == 0 {
		return 0, failure.Invalid("add one with `files init DIR`", "there is no root to edit")
	}
	opts.Checkpoint = checkpointsFor(spec.Edit, paths.RealAll(opts.Checkpoint))
	g, err := a.openWith(opts)
	if err != nil {
		return 0, err
	}

	spec.HookSocket = filepath.Join(filepath.Dir(spec.Socket), "hook")
	ran := false
	err = g.Hook(scope).Enclose(ctx, func() error {
		stop, err := a.serveHook(ctx, spec, scope, opts.Checkpoint)
		if err != nil {
			return err
		}
		defer stop()
		status, err = sandbox.Run(spec)
		ran = err == nil
		return err
	})
	if ran {
		if err == nil {
			err = a.tellUnasked(context.WithoutCancel(ctx), g.Hook(scope), spec.Edit)
		}
		run := escape.Line(scope.Run)
		a.remark("files: to see what changed: files diff --run %s; to take it back: files undo --run %s", run, run)
	}
	return status, err
}

// tellUnasked prints what was done without asking, where no hook inside has told of it.
func (a *app) tellUnasked(ctx context.Context, h *governor.Hook, roots []string) error {
	for _, root := range roots {
		records, err := h.Turn(ctx, root)
		if err != nil {
			return err
		}
		for _, record := range records {
			if notice := record.Notice(); notice != "" {
				a.remark("%s", notice)
			}
		}
	}
	return nil
}

// checkpointsFor returns the directories whose checkpoints hold the roots: for
// each, one of those configured, or else the root itself.
func checkpointsFor(roots, configured []string) (dirs []string) {
	for _, root := range roots {
		dirs = append(dirs, root)
		for _, dir := range configured {
			if paths.Within(dir, root) {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

// serveHook answers the hook inside the sandbox until stop is called.
func (a *app) serveHook(ctx context.Context, spec sandbox.Spec, scope governor.Scope, checkpoints []string) (stop func(), err error) {
	listener, err := net.Listen("unix", spec.HookSocket)
	if err != nil {
		return nil, err
	}
	outside := hook.Local(scope.Org, func() (governor.Options, error) {
		opts, err := a.options()
		opts.Checkpoint = checkpoints
		for _, dir := range paths.RealAll(spec.Write) { // these are not governed
			opts.Scratch = append(slices.Clip(opts.Scratch), pattern.Quote(dir))
		}
		return opts, err
	})
	var serving sync.WaitGroup
	// Signals are for the command, which may go on after one.
	serving.Go(func() { outside.Serve(context.WithoutCancel(ctx), listener, scope.Run) })
	return func() {
		_ = listener.Close() // Serve ends either way
		serving.Wait()
	}, nil
}
