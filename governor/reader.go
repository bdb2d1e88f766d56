package governor

import (
	"context"
	"io"

	"github.com/filegov/filegov/governor/internal/find"
)

// A Reader lists, searches and reads files behind the same gate as requests, for
// an agent that has no file tools of its own. Relative paths start at the root.
type Reader struct{ files *find.Files }

// Reader returns a handle that can only read.
func (g *Governor) Reader() *Reader { return &Reader{&find.Files{Settings: g.ledger.Settings}} }

// ReadDir lists a root or a directory inside one.
func (r *Reader) ReadDir(ctx context.Context, path string, opts ReadDirOptions) (Listing, error) {
	return r.files.ReadDir(ctx, path, opts)
}

// Open opens a regular file for reading, following links that stay inside the roots.
func (r *Reader) Open(path string) (io.ReadCloser, error) {
	return r.files.Open(path)
}

// Find searches the roots. A file that cannot be read is counted as unread, not
// as "no match", and a protected one is never opened. There is no index: each
// call, and each further page, searches the disk anew.
func (r *Reader) Find(ctx context.Context, opts FindOptions) (Found, error) {
	return r.files.Find(ctx, opts)
}

// PDFText returns the text of a PDF, with a form feed after each page. A scan
// without text, or a file that is malformed or past the limits, is ErrInvalid.
//
// PDFs are parsed in a child process, here and in Find, so that a bad one cannot
// end yours. The child is your own executable, which this package takes over
// during initialisation, before main runs.
func (r *Reader) PDFText(ctx context.Context, path string) (string, error) {
	return r.files.PDFText(ctx, path)
}

// Picture returns a JPEG, PNG, GIF or WebP image, scaled down to at most 1,024
// pixels a side. Any other file, or one past the limits, is ErrInvalid.
func (r *Reader) Picture(ctx context.Context, path string) (Picture, error) {
	return r.files.Picture(ctx, path)
}
