package mcp

import (
	"context"
	"io"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/skills"
)

// A Reader is what the read tools reach: a *governor.Reader, or a client of a server.
type Reader interface {
	skills.Reader
	Find(ctx context.Context, opts governor.FindOptions) (governor.Found, error)
	PDFText(ctx context.Context, path string) (string, error)
	Picture(ctx context.Context, path string) (governor.Picture, error)
}

// A currentReader is to the read tools what a currentAgent is to the others.
type currentReader func() (Reader, error)

func (current currentReader) ReadDir(ctx context.Context, path string, opts governor.ReadDirOptions) (governor.Listing, error) {
	reader, err := current()
	if err != nil {
		return governor.Listing{}, err
	}
	return reader.ReadDir(ctx, path, opts)
}

func (current currentReader) Open(path string) (io.ReadCloser, error) {
	reader, err := current()
	if err != nil {
		return nil, err
	}
	return reader.Open(path)
}

func (current currentReader) Find(ctx context.Context, opts governor.FindOptions) (governor.Found, error) {
	reader, err := current()
	if err != nil {
		return governor.Found{}, err
	}
	return reader.Find(ctx, opts)
}

func (current currentReader) PDFText(ctx context.Context, path string) (string, error) {
	reader, err := current()
	if err != nil {
		return "", err
	}
	return reader.PDFText(ctx, path)
}

func (current currentReader) Picture(ctx context.Context, path string) (governor.Picture, error) {
	reader, err := current()
	if err != nil {
		return governor.Picture{}, err
	}
	return reader.Picture(ctx, path)
}
