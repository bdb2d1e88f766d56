package simulate

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/diff"
)

// A request has one stream of content, and each overwrite a span of it.
//
// Content that is given is streamed there at once. An edited file stays in
// memory until the plan ends, because a later operation may edit it again. Such
// a version in between is only of use to a reviewer, who may look at it or leave
// out the later edit, so only maxSuperseded bytes of them are stored: 30 edits
// to a file of 15 MiB park 15 MiB.
const maxSuperseded = 4 << 20

// notKept is the offset of a span whose bytes are not in the stream.
const notKept = -1

// A Span is where one overwrite's bytes are in its request's content.
type Span struct {
	Offset int64  `cbor:"1,keyasint,omitempty"`
	Size   int64  `cbor:"2,keyasint,omitempty"`
	Sum    string `cbor:"3,keyasint,omitempty"`
}

// Kept is false for a version that a later operation of the plan replaces, and whose bytes were dropped.
func (s *Span) Kept() bool { return s.Offset != notKept }

// Reader returns the bytes of a span that was kept.
func (s *Span) Reader(content io.ReaderAt) *io.SectionReader {
	return io.NewSectionReader(content, s.Offset, s.Size)
}

// A contentWriter is the stream of a request that is being drafted.
type contentWriter struct {
	to         io.Writer
	written    int64
	waiting    int64 // bytes of edited files that are still in memory
	superseded int64 // bytes written of versions in between
	hasEdits   bool  // so given content must stay in memory too
}

func newContentWriter(to io.Writer, ops []model.Op) contentWriter {
	return contentWriter{to: to, hasEdits: slices.ContainsFunc(ops, func(op model.Op) bool { return op.Edits != nil })}
}

// room returns how much more the request may hold.
func (w *contentWriter) room() int64 { return input.MaxContent - w.written - w.waiting }

// capture streams src into the request as the content of file.
func (s *Simulation) capture(file *node, src io.Reader, target confine.Path) error {
	src, rewind := rereadable(src)
	defer rewind()
	sum := sha256.New()
	start := &head{limit: diff.MaxSize}
	if s.content.hasEdits {
		start.limit = maxEdited
	}
	size, err := fsys.Stream(s.ctx, io.MultiWriter(s.content.to, sum, start), io.LimitReader(src, s.content.room()+1), s.progress.Add)
	if err != nil {
		return fmt.Errorf("cannot take the content for %q: %w", target, err)
	} else if size > s.content.room() {
		return input.ErrTooMuchContent()
	}
	file.Data.written.content = &Span{Offset: s.content.written, Size: size, Sum: hex.EncodeToString(sum.Sum(nil))}
	s.content.written += size
	if s.content.hasEdits {
		file.Data.written.text = start.data
	}
	s.warnOfContent(target, file, start.data)
	return nil
}

// isWaiting reports whether n is an edited file that has not been written to the stream.
func isWaiting(n *node) bool {
	file := n.Data.written
	return file != nil && file.text != nil && !file.content.Kept()
}

// keepVersion writes an edited file to the stream, unless that has been done.
func (s *Simulation) keepVersion(n *node) error {
	if !isWaiting(n) {
		return nil
	}
	if _, err := s.content.to.Write(n.Data.written.text); err != nil {
		return err
	}
	n.Data.written.content.Offset = s.content.written
	s.content.written += n.Size
	s.content.waiting -= n.Size
	return nil
}

// supersede lets go of a version that an overwrite has replaced.
func (s *Simulation) supersede(old *node) error {
	if old.Data.written == nil {
		return nil
	}
	defer func() { old.Data.written.text = nil }()
	if !isWaiting(old) {
		return nil
	}
	if s.content.superseded+old.Size > maxSuperseded {
		s.content.waiting -= old.Size
		return nil
	}
	s.content.superseded += old.Size
	return s.keepVersion(old)
}

// flushEdits writes the last version of each edited file.
func (s *Simulation) flushEdits() error {
	for _, n := range s.tree.Touched() {
		if err := s.keepVersion(n); err != nil {
			return err
		}
	}
	return nil
}

// checkLastVersionsKept refuses an overwrite that was a version in between, and
// has become the last because later ones were left out. Without it, the versions
// before it would each become the last in turn, so they are refused as well.
func (s *Simulation) checkLastVersionsKept() {
	for _, n := range s.tree.Touched() {
		file := n.Data.written
		if file == nil || file.content.Kept() || s.tree.Path(n) == "" {
			continue
		}
		why := failure.Invalid("", "%q is large, so only the result of all its edits was kept", s.tree.Path(n))
		for ; file != nil; file = file.earlier {
			s.refuse(&step{index: file.by}, why)
		}
	}
}

// rereadable keeps a plan that is requested twice from emptying its files the second time.
func rereadable(r io.Reader) (src io.Reader, rewind func()) {
	switch r := r.(type) {
	case *bytes.Buffer:
		return bytes.NewReader(r.Bytes()), func() {}
	case io.ReadSeeker:
		if start, err := r.Seek(0, io.SeekCurrent); err == nil {
			return r, func() { _, _ = r.Seek(start, io.SeekStart) }
		}
	}
	return r, func() {}
}

// A head keeps the first bytes that are written to it.
type head struct {
	data  []byte
	limit int
}

func (h *head) Write(p []byte) (int, error) {
	h.data = append(h.data, p[:min(len(p), h.limit-len(h.data))]...)
	return len(p), nil
}
