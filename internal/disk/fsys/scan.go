package fsys

import (
	"hash"
	"io"
	"io/fs"
)

// These serve a search, which lists and reads many thousands of files and cannot
// afford a stat or an os.File for each.

// Entries lists a directory that has not been listed yet, in no order, with each entry's type.
func (d *Dir) Entries() (entries []fs.DirEntry, err error) {
	err = Call("read", d.path, "", func() (err error) {
		entries, err = d.f.ReadDir(-1)
		return err
	})
	return entries, err
}

// Scan opens a file for the length of one call of read. It reads at offsets,
// which a FIFO that has taken the file's name refuses.
func (d *Dir) Scan(name string, read func(io.ReaderAt) error) error {
	var file descriptor
	err := Call("open", d.path, name, func() (err error) {
		file, err = openDescriptor(d.f, name)
		return err
	})
	if err != nil {
		return err
	}
	defer file.close()
	return read(file)
}

type descriptor int

func (file descriptor) ReadAt(p []byte, offset int64) (n int, err error) {
	for n < len(p) {
		var more int
		err := retryInterrupted(func() (err error) {
			more, err = file.pread(p[n:], offset+int64(n))
			return err
		})
		if err != nil {
			return n, err
		}
		if more == 0 {
			return n, io.EOF
		}
		n += more
	}
	return n, nil
}

// HashFile gives h the content of a file that is expected to have size bytes.
func (d *Dir) HashFile(name string, size int64, h hash.Hash) error {
	buf := buffers.Get().(*[streamBuffer]byte)
	defer buffers.Put(buf)
	return Call("read", d.path, name, func() error {
		h.Reset() // the call is made again if a signal interrupts it
		return readAt(d.f, name, size, buf[:], h)
	})
}
