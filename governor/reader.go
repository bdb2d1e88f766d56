package governor

import (
	"context"
	"io"

	"github.com/filegov/filegov/governor/internal/find"
)

// ReadDir lists a root or a directory inside one.
func (r *Reader) ReadDir(ctx context.Context, path string, opts ReadDirOptions) (Listing, error) {
	return r.files.ReadDir(ctx, path, opts)
}

// Open opens a regular file for reading, following links that stay inside the roots.
func (r *Reader) Open(path string) (io.ReadCloser, error) {
	return r.files.Open(path)
}

// A Reader lists and reads files behind the same gate as requests, for an agent
// that has no file tools of its own. Relative paths start at the root.
type Reader struct{ files *find.Files }

// Reader returns a handle that can only read.
func (g *Governor) Reader() *Reader { return &Reader{&find.Files{Settings: g.ledger.Settings}} }
