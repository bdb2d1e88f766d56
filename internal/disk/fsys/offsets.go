package fsys

import (
	"errors"
	"io"
)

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
