// Package config finds, reads and edits the user's config.toml, and reads a
// root's .filegov.toml.
package config

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/filegov/filegov/internal/disk/own"
)

// ProjectFile is the name of the file in a root that tightens the config there.
const ProjectFile = own.ProjectFile

// Forever is the Keep of a trash that is never purged by age.
const Forever time.Duration = -1

// DefaultKeep is the Keep of a config that gives none.
const DefaultKeep = 30 * 24 * time.Hour

const maxFileSize = 256 << 10

// A File is what a config says. What it leaves out is zero.
type File struct {
	Roots                       []string // absolute and clean
	Protect, Unprotect, Scratch []string // patterns
	Notify                      []string // a program and its arguments
	AskContainsProtected        bool
	Approval                    Strategy
	Expire, Grant, Keep         time.Duration
	Checkpoint                  []string // roots, absolute and clean
	CheckpointSize, KeepSize    int64
	Rules                       []Rule
	Commands                    []CommandRule
	Channels
}

// A Rule decides the operations that match all of its conditions. A condition
// that is zero matches everything.
type Rule struct {
	Decision           Decision
	Ops, Paths, Agents []string
	MaxSize            int64
	MadeByRun, Ignored bool
	Line               int
}

// A CommandRule decides the shell commands that start with the words of Match.
type CommandRule struct {
	Match    []string
	Decision Decision
	Line     int
}

// Load reads the user's config. A missing file is an empty config.
// Any error is an *Error.
func Load(path string) (File, error) { return load(source{path: path}) }

// LoadProject reads the ProjectFile in root, which can only tighten the user's
// config because it comes with a checkout. Any error is an *Error.
func LoadProject(root string) (File, error) {
	path := filepath.Join(root, ProjectFile)
	// The name is protected, but the target of a link would not be.
	if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		return File{}, &Error{File: path, Message: "is a symbolic link", Hint: "replace the link with a copy of the file"}
	}
	return load(source{path: path, project: true})
}

func load(src source) (File, error) {
	var err error
	if src.text, err = read(src.path); err != nil {
		return File{}, err
	}
	doc, err := src.parse()
	return doc.File, err
}

// read returns the text at path, or "" if there is no such file.
func read(path string) (string, error) {
	// Without O_NONBLOCK, opening a FIFO waits for a writer.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err != nil {
		return "", systemError(path, "read", err)
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return "", systemError(path, "read", err)
	}
	if !info.Mode().IsRegular() {
		return "", &Error{File: path, Message: "is not a regular file", Hint: "remove it, or replace it with a TOML file"}
	}
	data, err := io.ReadAll(io.LimitReader(f, maxFileSize+1))
	if err != nil {
		return "", systemError(path, "read", err)
	}
	return string(data), nil
}

func tooLarge(path string) error {
	return &Error{File: path, Message: fmt.Sprintf("a config cannot be larger than %d KiB", maxFileSize>>10), Hint: "use patterns in place of long lists"}
}
