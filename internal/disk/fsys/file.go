package fsys

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"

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
		st, err = statAt(file.f, "")
		if err == nil && !st.Mode.IsRegular() {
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

// ReadAt reads as io.ReaderAt does.
func (f *File) ReadAt(p []byte, offset int64) (n int, err error) {
	err = Call("read", f.path, "", func() (err error) {
		n, err = f.f.ReadAt(p, offset)
		return err
	})
	if errors.Is(err, io.EOF) {
		err = io.EOF
	}
	return n, err
}

// WriteAt writes as io.WriterAt does. What it skips becomes a hole.
func (f *File) WriteAt(p []byte, offset int64) (n int, err error) {
	err = Call("write", f.path, "", func() (err error) {
		n, err = f.f.WriteAt(p, offset)
		return err
	})
	return n, err
}

// Truncate sets the file's size.
func (f *File) Truncate(size int64) error {
	return Call("truncate", f.path, "", func() error { return f.f.Truncate(size) })
}

// NextData returns the first offset at or after this one that is not in a hole, or size.
func (f *File) NextData(offset, size int64) int64 {
	start, _ := nextData(f.f, offset, size)
	return start
}

// Sync makes the file's content and metadata durable. It must not be retried:
// a second call can succeed with the data gone. Write nothing afterwards.
func (f *File) Sync() error {
	if err := Call("sync", f.path, "", f.f.Sync); err != nil {
		return err
	}
	return f.finish()
}

// finish ends the writing. A cloud folder ignores a sync: it uploads the file,
// and says whether that worked, when any descriptor of it is closed.
func (f *File) finish() error {
	second, err := duplicate(f.f)
	if err == nil {
		err = second.Close()
	}
	if err != nil {
		return &fs.PathError{Op: "finish writing", Path: f.path, Err: cmp.Or(errors.Unwrap(err), err)}
	}
	return nil
}

// Close releases the file. Write errors are reported by Sync.
func (f *File) Close() error { return f.f.Close() }
