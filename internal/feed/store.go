package feed

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/flock"
)

// A Store keeps each channel's state under a name. That state holds ids and
// numbers, but no path or content.
type Store interface {
	// Hold waits until no other server runs the named channel, and keeps them
	// out until release is called or this process ends.
	Hold(ctx context.Context, name string) (release func(), err error)
	// Load returns what was last saved, or nil.
	Load(ctx context.Context, name string) ([]byte, error)
	// Save replaces the state, whole or not at all, so that it survives a power cut.
	Save(ctx context.Context, name string, state []byte) error
}

// Load returns the named state, which is zero if none has been saved.
func Load[State any](ctx context.Context, store Store, name string) (State, error) {
	var state State
	text, err := store.Load(ctx, name)
	if err == nil && text != nil {
		err = json.Unmarshal(text, &state)
	}
	if err != nil {
		return state, fmt.Errorf("cannot read the saved state of %s: %w", name, err)
	}
	return state, nil
}

// Save saves the named state even if ctx has ended, since it records what has already been done.
func Save[State any](ctx context.Context, store Store, name string, state State) error {
	text, err := json.Marshal(state)
	if err == nil {
		err = store.Save(context.WithoutCancel(ctx), name, text)
	}
	if err != nil {
		return fmt.Errorf("cannot save the state of %s: %w", name, err)
	}
	return nil
}

// A Dir is a Store that keeps a file for each name in a directory, which it creates.
type Dir string

// File returns where the named state is kept.
func (d Dir) File(name string) string { return filepath.Join(string(d), name+".json") }

func (d Dir) lock(name string) *flock.Lock { return flock.New(filepath.Join(string(d), name+".lock")) }

// Hold implements [Store].
func (d Dir) Hold(ctx context.Context, name string) (release func(), err error) {
	if err := durable.MkdirAll(string(d), 0o700); err != nil {
		return nil, err
	}
	for {
		release, err := d.lock(name).Try(flock.Exclusive)
		if !errors.Is(err, flock.ErrHeld) {
			return release, err
		}
		if !Sleep(ctx, 200*time.Millisecond) {
			return nil, ctx.Err()
		}
	}
}

// IsHeld reports whether some server is running the named channel.
func (d Dir) IsHeld(name string) bool {
	release, err := d.lock(name).Try(flock.Shared)
	if err == nil {
		release()
	}
	return errors.Is(err, flock.ErrHeld)
}

// Load implements [Store].
func (d Dir) Load(_ context.Context, name string) ([]byte, error) {
	text, err := os.ReadFile(d.File(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// Save implements [Store].
func (d Dir) Save(_ context.Context, name string, state []byte) error {
	return durable.WriteFile(d.File(name), state, 0o600)
}
