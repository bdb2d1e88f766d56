package tokens

import (
	"bytes"
	"cmp"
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
	"github.com/filegov/filegov/internal/flock"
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
	return &File{path: filepath.Join(stateDir, "tokens.json"), lock: flock.New(filepath.Join(stateDir, "tokens.lock"))}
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
	f.text, f.records = text, doc.Tokens
	return f.records, nil
}

func (f *File) update(ctx context.Context, change func([]record) ([]record, error)) error {
	if err := os.MkdirAll(filepath.Dir(f.path), 0o700); err != nil {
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
	if err := f.save(document{formatVersion, records}); err != nil {
		return failed("save", err)
	}
	return nil
}

// save replaces the file whole. The lock makes one temporary name enough.
func (f *File) save(doc document) error {
	text, err := json.MarshalIndent(doc, "", "  ")
	if err != nil {
		return err
	}
	name := f.path + ".new"
	_ = os.Remove(name) // left by a crash; if it stays, the next call says so
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = temp.Write(append(text, '\n'))
	if err := cmp.Or(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	if err := os.Rename(name, f.path); err != nil {
		return err
	}
	// Without this a power cut could bring a revoked token back.
	dir, err := os.Open(filepath.Dir(f.path))
	if err != nil {
		return err
	}
	defer dir.Close()
	return dir.Sync()
}

func failed(verb string, err error) error {
	return &governor.Error{Code: governor.CodeFailed, Message: fmt.Sprintf("cannot %s the tokens: %v", verb, err), Hint: "run this as the user that runs the server"}
}
