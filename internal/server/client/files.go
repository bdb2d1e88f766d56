package client

import (
	"context"
	"errors"
	"io"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/tokens"
	"github.com/filegov/filegov/internal/server/wire"
)

// Identity returns whom the token stands for.
func (c *Client) Identity(ctx context.Context) (tokens.Identity, error) {
	return get[tokens.Identity](ctx, c.connection, "/v1/token")
}

// A Reader has the methods of a [governor.Reader], for a token that has the read tools.
type Reader struct{ c *connection }

// Reader returns the agent's handle for reading. Paths mean what they do on the server.
func (c *Client) Reader() *Reader { return &Reader{c.connection} }

// ReadDir is like [governor.Reader.ReadDir].
func (r *Reader) ReadDir(ctx context.Context, path string, opts governor.ReadDirOptions) (governor.Listing, error) {
	listing, err := get[governor.Listing](ctx, r.c, "/v1/files/list"+wire.ReadDirQuery(&path, &opts).Encode())
	for i := range listing.Entries {
		restore(&listing.Entries[i].Name, listing.Entries[i].NameBase64)
	}
	return listing, err
}

// Find is like [governor.Reader.Find].
func (r *Reader) Find(ctx context.Context, opts governor.FindOptions) (governor.Found, error) {
	found, err := post[governor.Found](ctx, r.c, "/v1/files/find", opts)
	for i := range found.Entries {
		e := &found.Entries[i]
		restore(&e.Path, e.PathBase64)
		restore(&e.SameAs, e.SameAsBase64)
	}
	return found, err
}

// PDFText is like [governor.Reader.PDFText].
func (r *Reader) PDFText(ctx context.Context, path string) (string, error) {
	answer, err := get[wire.Text](ctx, r.c, "/v1/files/text"+wire.PathQuery(&path).Encode())
	return answer.Text, err
}

// Picture is like [governor.Reader.Picture].
func (r *Reader) Picture(ctx context.Context, path string) (governor.Picture, error) {
	answer, err := get[wire.Picture](ctx, r.c, "/v1/files/picture"+wire.PathQuery(&path).Encode())
	return governor.Picture(answer), err
}

// Open is like [governor.Reader.Open]. The file is also an io.ReaderAt, though only for one goroutine.
func (r *Reader) Open(path string) (io.ReadCloser, error) {
	f := &file{c: r.c, path: path, body: http.NoBody}
	if err := f.seek(0); err != nil {
		return nil, err
	}
	return f, nil
}

// A file streams from the server, and asks again only when a read does not follow the last.
type file struct {
	c      *connection
	path   string
	body   io.ReadCloser
	offset int64 // of the next byte in body
}

func (f *file) seek(offset int64) error {
	from := uint64(offset)
	body, err := f.c.send(context.Background(), http.MethodGet, "/v1/files/content"+wire.ContentQuery(&f.path, &from).Encode(), "", nil)
	if err != nil {
		return err
	}
	f.body.Close()
	f.body = body
	f.offset = offset
	return nil
}

func (f *file) Read(p []byte) (int, error) {
	n, err := f.body.Read(p)
	f.offset += int64(n)
	if err != nil && !errors.Is(err, io.EOF) {
		err = f.c.unanswered(err)
	}
	return n, err
}

func (f *file) ReadAt(p []byte, offset int64) (n int, err error) {
	if offset != f.offset {
		err = f.seek(offset)
	}
	for n < len(p) && err == nil {
		var more int
		more, err = f.Read(p[n:])
		n += more
	}
	return n, err
}

func (f *file) Close() error { return f.body.Close() }
