package tokens

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/flock"
	"github.com/filegov/filegov/internal/disk/own"
)

const (
	formatVersion = 1
	lockTimeout   = 10 * time.Second
)

// A File is the tokens of one state directory. Any number of processes can share it.
type File struct {
	path string
	lock *flock.Lock

	mu      sync.Mutex
	text    []byte // that records were parsed from
	records []record
}

type document struct {
	Version int      `json:"version"`
	Tokens  []record `json:"tokens"`
}

// In returns the tokens kept in stateDir. It creates nothing.
func In(stateDir string) *File {
	return &File{path: filepath.Join(stateDir, own.Tokens), lock: flock.New(filepath.Join(stateDir, own.TokensLock))}
}

// load reads the file every time: size and times can miss a revocation.
func (f *File) load() ([]record, error) {
	text, err := os.ReadFile(f.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, failed("read", err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.text != nil && bytes.Equal(text, f.text) {
		return f.records, nil
	}
	var doc document
	switch err := json.Unmarshal(text, &doc); {
	case doc.Version > formatVersion:
		return nil, &governor.Error{Code: governor.CodeDamaged, Message: fmt.Sprintf("%q has format %d", f.path, doc.Version), Hint: "a newer filegov wrote it; upgrade this one"}
	case err != nil || doc.Version != formatVersion:
		return nil, &governor.Error{Code: governor.CodeDamaged, Message: fmt.Sprintf("%q is not a list of tokens", f.path), Hint: "restore it from a backup, or move it away and create the tokens again"}
	}
	f.text = text
	f.records = doc.Tokens
	return f.records, nil
}

func (f *File) update(ctx context.Context, change func([]record) ([]record, error)) error {
	if err := durable.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
		return failed("save", err)
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	unlock, err := f.lock.Wait(ctx, flock.Exclusive)
	if errors.Is(err, context.DeadlineExceeded) {
		return &governor.Error{Code: governor.CodeBusy, Message: "another process is changing the tokens", Hint: "try again"}
	} else if err != nil {
		return failed("lock", err)
	}
	defer unlock()
	records, err := f.load()
	if err != nil {
		return err
	}
	if records, err = change(slices.Clone(records)); err != nil {
		return err
	}
	text, err := json.MarshalIndent(document{formatVersion, records}, "", "  ")
	if err == nil { // durably, or a power cut could bring a revoked token back
		err = durable.WriteFile(f.path, append(text, '\n'), 0o600)
	}
	if err != nil {
		return failed("save", err)
	}
	return nil
}

func failed(verb string, err error) error {
	return &governor.Error{Code: governor.CodeFailed, Message: fmt.Sprintf("cannot %s the tokens: %v", verb, err), Hint: "run this as the user that runs the server"}
}
