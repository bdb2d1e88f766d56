package mcp

import (
	"cmp"
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/skills"
)

// A Reader is what the read tools reach: a *governor.Reader, or a client of a server.
type Reader interface {
	skills.Reader
	Find(ctx context.Context, opts governor.FindOptions) (governor.Found, error)
	PDFText(ctx context.Context, path string) (string, error)
	Picture(ctx context.Context, path string) (governor.Picture, error)
}

// A currentReader finds the reader anew for each call, so that the read tools
// follow changes to the config. Relative paths start at dir, as those of requests do.
type currentReader struct {
	open func() (Reader, error)
	dir  string // empty to leave relative paths to the reader
}

func (current currentReader) fromDir(path string) string {
	_, inHome := paths.CutHome(path)
	if current.dir == "" || path == "" || inHome || filepath.IsAbs(path) || strings.HasPrefix(path, "file://") {
		return path
	}
	return paths.Join(current.dir, path)
}

func (current currentReader) ReadDir(ctx context.Context, path string, opts governor.ReadDirOptions) (governor.Listing, error) {
	reader, err := current.open()
	if err != nil {
		return governor.Listing{}, err
	}
	return reader.ReadDir(ctx, current.fromDir(path), opts)
}

func (current currentReader) Open(path string) (io.ReadCloser, error) {
	reader, err := current.open()
	if err != nil {
		return nil, err
	}
	return reader.Open(current.fromDir(path))
}

func (current currentReader) Find(ctx context.Context, opts governor.FindOptions) (governor.Found, error) {
	reader, err := current.open()
	if err != nil {
		return governor.Found{}, err
	}
	opts.Dir = cmp.Or(opts.Dir, current.dir)
	return reader.Find(ctx, opts)
}

func (current currentReader) PDFText(ctx context.Context, path string) (string, error) {
	reader, err := current.open()
	if err != nil {
		return "", err
	}
	return reader.PDFText(ctx, current.fromDir(path))
}

func (current currentReader) Picture(ctx context.Context, path string) (governor.Picture, error) {
	reader, err := current.open()
	if err != nil {
		return governor.Picture{}, err
	}
	return reader.Picture(ctx, current.fromDir(path))
}
