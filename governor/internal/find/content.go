package find

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/media"
)

// A reader is what one goroutine needs to read file after file.
type reader struct {
	dirs   fsys.Dirs
	pdfs   media.PDFReader
	buffer [128 << 10]byte
}

// readEach opens the matches at these indexes, several at a time, and gives each
// to read. It returns, by index, which ones could not be read, and notes why.
func (s *search) readEach(indexes []int, read func(r *reader, i int, file io.ReaderAt) error) (failed []bool) {
	// Neighbours share a directory, which a goroutine then opens once for them all.
	batch := min(64, 1+len(indexes)/16)
	failed = make([]bool, len(s.Matches))
	var next atomic.Int64
	var readers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), 4) { // each may hold a PDF in memory
		readers.Go(func() {
			r := new(reader)
			defer r.dirs.Close()
			defer r.pdfs.Close()
			for s.ctx.Err() == nil {
				start := int(next.Add(int64(batch))) - batch
				if start >= len(indexes) {
					return
				}
				for _, i := range indexes[start:min(start+batch, len(indexes))] {
					if err := r.open(s.Matches[i].Path, func(file io.ReaderAt) error { return read(r, i, file) }); err != nil {
						failed[i] = true
						s.skip(s.Matches[i].Path, err)
					}
				}
			}
		})
	}
	readers.Wait()
	return failed
}

func (r *reader) open(path string, read func(io.ReaderAt) error) error {
	r.dirs.Trim()
	d, name, err := r.dirs.Entry(path)
	if err != nil {
		return err
	}
	return d.Scan(name, read)
}

// where returns the indexes of the matches that pass test.
func (s *search) where(test func(Match) bool) (indexes []int) {
	for i, m := range s.Matches {
		if test(m) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// keep drops the matches whose indexes do not pass test.
func (s *search) keep(test func(i int) bool) {
	kept := s.Matches[:0]
	for i, m := range s.Matches {
		if test(i) {
			kept = append(kept, m)
		}
	}
	s.Matches = kept
}

// keepByDate leaves out a photo whose metadata is broken. Going by its mtime
// would file it under the day that it was copied.
func (s *search) keepByDate() {
	photos := s.where(func(m Match) bool { return m.Mode.IsRegular() && media.CanBeDated(m.Path) })
	failed := s.readEach(photos, func(_ *reader, i int, file io.ReaderAt) error {
		m := &s.Matches[i]
		taken, err := media.DateTaken(m.Path, file, m.Size)
		if !taken.IsZero() {
			m.Date = taken
			m.isTaken = true
		}
		return err
	})
	s.keep(func(i int) bool { return !failed[i] && s.fitsDate(s.Matches[i].Date) })
}

func (s *search) keepContaining() {
	holds := make([]bool, len(s.Matches))
	wanted := []byte(s.Contains)
	s.readEach(s.where(func(m Match) bool { return m.Size > 0 }), func(r *reader, i int, file io.ReaderAt) (err error) {
		holds[i], err = s.contains(r, s.Matches[i], file, wanted)
		return err
	})
	s.keep(func(i int) bool { return holds[i] })
}

// contains takes a file for text unless it has a NUL byte near its start, as git and grep do.
func (s *search) contains(r *reader, m Match, file io.ReaderAt, wanted []byte) (bool, error) {
	head := r.buffer[:min(m.Size, int64(len(r.buffer)))]
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return false, err
	}
	head = head[:n]
	whole := io.NewSectionReader(file, 0, m.Size)
	switch {
	case media.IsPDF(head) || media.Extension(m.Path) == "pdf":
		text, err := r.pdfs.Text(s.ctx, file, m.Size)
		return containsIgnoringSpace(text, s.Contains), err
	case bytes.IndexByte(head[:min(n, 8000)], 0) >= 0:
		// UTF-16, as Windows saves it, is full of NULs. Its byte order mark says so.
		decoded := unicode.UTF16(unicode.LittleEndian, unicode.ExpectBOM).NewDecoder().Reader(whole)
		found, err := s.streamContains(r, decoded, wanted)
		if errors.Is(err, unicode.ErrMissingBOM) {
			return false, nil
		}
		return found, err
	case int64(n) == m.Size:
		return bytes.Contains(head, wanted), nil
	}
	return s.streamContains(r, whole, wanted)
}

func (s *search) streamContains(r *reader, text io.Reader, wanted []byte) (bool, error) {
	// Each block starts with the end of the one before, where a match may have begun.
	for carried := 0; s.ctx.Err() == nil; {
		n, err := io.ReadFull(text, r.buffer[carried:])
		block := r.buffer[:carried+n]
		switch {
		case bytes.Contains(block, wanted):
			return true, nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return false, nil
		case err != nil:
			return false, err
		}
		carried = copy(r.buffer[:], block[len(block)-len(wanted):])
	}
	return false, nil
}

// containsIgnoringSpace is for a PDF, which places its words and need not have
// spaces or line breaks between them.
func containsIgnoringSpace(text, wanted string) bool {
	squeeze := func(s string) string {
		return strings.Join(strings.Fields(norm.NFKC.String(s)), "") // NFKC takes ligatures such as "ﬁ" apart
	}
	return strings.Contains(squeeze(text), cmp.Or(squeeze(wanted), wanted))
}
