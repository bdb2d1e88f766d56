package pending

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"filippo.io/age"

	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/flock"
)

const maxInline = 1 << 20

var (
	errFinished   = errors.New("cannot write content after Finish")
	errUnfinished = errors.New("the content is still being written; call Finish first")
	errClosed     = errors.New("the content is closed")
)

// A contentSource says where content is: in a file, or else inline.
type contentSource struct {
	Name     string `cbor:"1,keyasint,omitempty"`
	Identity string `cbor:"2,keyasint,omitempty"`
	Inline   []byte `cbor:"3,keyasint,omitempty"`
}

// Content is the one byte stream of a request. Up to 1 MiB stays in memory and
// is stored by [Tx.Add]; more goes to an encrypted file as it is written.
//
// Write it, Finish it, Add it and Close it, from one goroutine. Calls of ReadAt
// may run in parallel.
type Content struct {
	store  *Store
	source contentSource
	size   int64
	file   *os.File
	writer io.WriteCloser // encrypts to file
	reader io.ReaderAt    // set once finished
	stored bool           // the file is the store's to delete
	err    error          // the first failure, or errClosed
}

// NewContent returns empty content to write to. The caller must close it.
func (s *Store) NewContent() *Content { return &Content{store: s} }

func (s *Store) contentPath(name string) string { return filepath.Join(s.contentDir, name) }

func (s *Store) openContent(source contentSource) (*Content, error) {
	c := &Content{store: s, source: source, stored: true}
	if source.Name != "" {
		path := s.contentPath(source.Name)
		file, err := os.Open(path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, damaged(path, "the file is missing")
		} else if err != nil {
			return nil, fmt.Errorf("cannot read content: %w", err)
		}
		c.file = file
	}
	if err := c.startReading(); err != nil {
		c.Close()
		return nil, err
	}
	return c, nil
}

// Write appends p. After a failure every call fails, so that content with a
// gap in it is never stored.
func (c *Content) Write(p []byte) (int, error) {
	switch {
	case c.err != nil:
		return 0, c.err
	case c.reader != nil:
		return 0, errFinished
	}
	if err := c.write(p); err != nil {
		return 0, c.fail(err)
	}
	c.size += int64(len(p))
	return len(p), nil
}

func (c *Content) fail(err error) error {
	c.err = fmt.Errorf("cannot store content: %w", err)
	return c.err
}

func (c *Content) write(p []byte) error {
	if c.file == nil {
		if len(c.source.Inline)+len(p) <= maxInline {
			c.source.Inline = append(c.source.Inline, p...)
			return nil
		}
		if err := c.spill(); err != nil {
			return err
		}
	}
	_, err := c.writer.Write(p)
	return err
}

// spill moves the content from memory to a file.
func (c *Content) spill() error {
	identity, err := age.GenerateX25519Identity()
	if err != nil {
		return err
	}
	if c.file, err = c.store.createContentFile(); err != nil {
		return err
	}
	held := c.source.Inline
	c.source = contentSource{Name: filepath.Base(c.file.Name()), Identity: identity.String()}
	if c.writer, err = age.Encrypt(c.file, identity.Recipient()); err != nil {
		return err
	}
	_, err = c.writer.Write(held)
	return err
}

// Finish ends the writing and makes the bytes durable. Call it before Update,
// so that nobody waits for the store meanwhile. A second call does nothing.
func (c *Content) Finish() error {
	if c.err != nil || c.reader != nil {
		return c.err
	}
	if err := c.flush(); err != nil {
		return c.fail(err)
	}
	c.err = c.startReading()
	return c.err
}

func (c *Content) flush() error {
	if c.file == nil {
		return nil
	}
	if err := c.writer.Close(); err != nil {
		return err
	}
	if err := c.file.Sync(); err != nil {
		return err
	}
	return durable.SyncDir(c.store.contentDir)
}

func (c *Content) startReading() error {
	if c.file == nil {
		c.reader = bytes.NewReader(c.source.Inline)
		c.size = int64(len(c.source.Inline))
		return nil
	}
	info, err := c.file.Stat()
	if err != nil {
		return fmt.Errorf("cannot read content: %w", err)
	}
	identity, err := age.ParseX25519Identity(c.source.Identity)
	if err == nil {
		c.reader, c.size, err = age.DecryptReaderAt(c.file, info.Size(), identity)
	}
	if err != nil {
		return c.unreadable(err)
	}
	return nil
}

// unreadable leaves age's error out of the chain: it may wrap io.EOF, which a
// reader would take for the end.
func (c *Content) unreadable(cause error) error {
	return damaged(c.file.Name(), "it does not decrypt (%s)", cause.Error())
}

// ReadAt implements [io.ReaderAt] for finished content. It returns only bytes
// that were authenticated, and ErrDamaged for others.
func (c *Content) ReadAt(p []byte, off int64) (int, error) {
	switch {
	case c.err != nil || c.reader == nil:
		return 0, cmp.Or(c.err, errUnfinished)
	case off < 0:
		return 0, fmt.Errorf("cannot read content at the negative offset %d", off)
	case off >= c.size:
		return 0, io.EOF
	}
	want := int(min(int64(len(p)), c.size-off))
	n, err := c.reader.ReadAt(p[:want], off)
	switch {
	case n < want:
		return n, c.unreadable(err)
	case n < len(p):
		return n, io.EOF
	}
	return n, nil
}

// Size returns the number of bytes written.
func (c *Content) Size() int64 { return c.size }

// readyFor reports why c cannot be added to s, if it cannot.
func (c *Content) readyFor(s *Store) error {
	if c.err != nil || c.reader == nil {
		return cmp.Or(c.err, errUnfinished)
	}
	if c.file != nil {
		if _, err := os.Stat(s.contentPath(c.source.Name)); err != nil {
			return fmt.Errorf("the content is no longer in this store: %w", err)
		}
	}
	return nil
}

// Close releases c, and deletes its file unless a request came to own it. After
// a commit that the disk failed, that is left for [Store.Sweep] to decide. Close
// may be called twice, and on nil.
func (c *Content) Close() error {
	if c == nil {
		return nil
	}
	f := c.file
	*c = Content{size: c.size, stored: c.stored, err: errClosed}
	if f == nil {
		return nil
	}
	defer flock.Release(f)
	if c.stored {
		return nil
	}
	return removeIfPresent(f.Name())
}
