package fsys

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"

	"github.com/filegov/filegov/internal/disk/paths"
)

// ErrNotRegular is returned for an attempt to read anything but a regular file.
var ErrNotRegular = errors.New("not a regular file")

// A File is an open regular file.
type File struct {
	f    *os.File
	path string
}

// Open opens a regular file for reading. It does not block on a FIFO.
func (d *Dir) Open(name string) (*File, Stat, error) {
	file := &File{path: paths.Join(d.path, name)}
	var st Stat
	err := Call("open", d.path, name, func() (err error) {
		if file.f, err = openFileAt(d.f, name); err != nil {
			return err
		}
		if st, err = statAt(file.f, ""); err == nil && !st.Mode.IsRegular() {
			err = ErrNotRegular
		}
		if err != nil {
			file.Close()
		}
		return err
	})
	if err != nil {
		return nil, Stat{}, err
	}
	return file, st, nil
}

// Create makes a new file; it fails if the name is taken.
func (d *Dir) Create(name string, perm fs.FileMode) (*File, error) {
	file := &File{path: paths.Join(d.path, name)}
	err := Call("create", d.path, name, func() (err error) {
		file.f, err = createAt(d.f, name, perm)
		return err
	})
	if err != nil {
		return nil, err
	}
	return file, nil
}

// CreateClone makes a new private file; it fails if the name is taken. Where
// the disk can share blocks between files, the new one has src's content and
// cloned is true. Otherwise it is empty, for the caller to fill. On macOS a
// clone also has src's extended attributes.
func (d *Dir) CreateClone(name string, src *File) (file *File, cloned bool, err error) {
	file = &File{path: paths.Join(d.path, name)}
	err = Call("create", d.path, name, func() (err error) {
		file.f, cloned, err = createCloneAt(d.f, name, src.f)
		return err
	})
	if err != nil {
		return nil, false, err
	}
	return file, cloned, nil
}

// ReadFile returns the content of a regular file.
func (d *Dir) ReadFile(name string) ([]byte, error) {
	f, st, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, st.Size)
	_, err = io.ReadFull(f, data)
	return data, err
}

// WriteFile makes a new private file with durable content. Its name is durable
// after the directory's Sync.
func (d *Dir) WriteFile(name string, data []byte) error {
	return d.WriteStream(name, func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	})
}

// WriteStream is WriteFile for content that write produces.
func (d *Dir) WriteStream(name string, write func(io.Writer) error) error {
	f, err := d.Create(name, 0o600)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := write(f); err != nil {
		return err
	}
	return f.Sync()
}

func (f *File) Read(p []byte) (n int, err error) {
	err = Call("read", f.path, "", func() (err error) {
		n, err = f.f.Read(p)
		return err
	})
	if errors.Is(err, io.EOF) {
		err = io.EOF
	}
	return n, err
}

func (f *File) Write(p []byte) (n int, err error) {
	err = Call("write", f.path, "", func() (err error) {
		n, err = f.f.Write(p)
		return err
	})
	return n, err
}

// Sync makes the file's content and metadata durable. It must not be retried:
// a second call can succeed with the data gone.
// Nothing is written to the file afterwards.
func (f *File) Sync() error {
	if err := Call("sync", f.path, "", f.f.Sync); err != nil {
		return err
	}
	return f.finish()
}

// finish ends the writing. A cloud folder ignores a sync: it uploads the file,
// and says whether that worked, when any descriptor of it is closed.
func (f *File) finish() error {
	twin, err := duplicate(f.f)
	if err == nil {
		err = twin.Close()
	}
	if err != nil {
		return &fs.PathError{Op: "finish writing", Path: f.path, Err: cmp.Or(errors.Unwrap(err), err)}
	}
	return nil
}

// Close releases the file. Write errors are reported by Sync.
func (f *File) Close() error { return f.f.Close() }

// A Meter is told of work as it is done, from any goroutine. It may be nil.
type Meter func(files int, bytes int64)

// Add reports files and bytes that have just been dealt with.
func (m Meter) Add(files int, bytes int64) {
	if m != nil {
		m(files, bytes)
	}
}

// Stream copies src to dst until src or ctx ends.
func Stream(ctx context.Context, dst io.Writer, src io.Reader, meter Meter) (int64, error) {
	buf := buffers.Get().(*[streamBuffer]byte)
	defer buffers.Put(buf)
	return io.CopyBuffer(struct{ io.Writer }{dst}, meteredReader{ctx, src, meter}, buf[:])
}

const streamBuffer = 256 << 10

var buffers = sync.Pool{New: func() any { return new([streamBuffer]byte) }}

type meteredReader struct {
	ctx   context.Context
	src   io.Reader
	meter Meter
}

func (r meteredReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.src.Read(p)
	r.meter.Add(0, int64(n))
	return n, err
}
