package simulate

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/diff"
	"github.com/filegov/filegov/internal/text/words"
)

// Edits are made in memory.
const maxEdited = 16 << 20

// A Span is where one overwrite's bytes are in its request's content.
type Span struct {
	Offset int64  `cbor:"1,keyasint,omitempty"`
	Size   int64  `cbor:"2,keyasint,omitempty"`
	Sum    string `cbor:"3,keyasint,omitempty"`
}

func (s *Span) Reader(content io.ReaderAt) *io.SectionReader {
	return io.NewSectionReader(content, s.Offset, s.Size)
}

// capture takes an overwrite's bytes into the request. base is the file on the disk that it replaces, or "".
func (s *Simulation) capture(op model.Op, target confine.Path, old *node, base string) (*Span, error) {
	src, rewind := rereadable(op.Content)
	defer rewind()
	if op.Edits != nil {
		edited, err := s.applyEdits(op.Edits, target, old)
		if err != nil {
			return nil, err
		}
		src = bytes.NewReader(edited)
	}
	sp, sum, kept := &Span{Offset: s.Content.Size()}, sha256.New(), &head{limit: diff.MaxSize}
	if s.edited != nil {
		kept.limit = maxEdited
	}
	var err error
	sp.Size, err = fsys.Stream(s.ctx, io.MultiWriter(s.Content, sum, kept), io.LimitReader(src, input.MaxContent-sp.Offset+1), s.progress.Add)
	switch {
	case err != nil:
		return nil, fmt.Errorf("cannot take the content for %q: %w", target, err)
	case sp.Offset+sp.Size > input.MaxContent:
		return nil, input.ErrTooMuchContent()
	}
	sp.Sum = hex.EncodeToString(sum.Sum(nil))
	if s.edited != nil {
		s.edited[sp] = kept.data
	}
	if base != "" {
		s.warnOfContent(target, base, diff.Sample{Head: kept.data[:min(len(kept.data), diff.MaxSize)], Size: sp.Size})
	}
	return sp, nil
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

func (s *Simulation) applyEdits(edits []model.Edit, target confine.Path, old *node) (text []byte, err error) {
	switch {
	case old.Size > maxEdited:
		return nil, failure.New(model.CodeTooLarge, "send the whole content instead", "%q is too large to edit: over %s", target, words.Size(maxEdited))
	case old.Data.content != nil:
		text = s.edited[old.Data.content]
	default:
		if text, err = s.ReadHead(old.Origin, maxEdited); err != nil {
			return nil, err
		}
		// What is sealed must be what was edited, or a write in between would be lost.
		if old.Data.state.Content != "" && Digest(string(text)) != old.Data.state.Content {
			return nil, failure.New(model.CodeInvalid, "try again once nothing else is changing it", "%q changed while it was being read", target)
		}
	}
	for i, edit := range edits {
		at := bytes.Index(text, []byte(edit.Old))
		switch {
		case edit.Old == "":
			return nil, failure.New(model.CodeInvalid, "give the text to replace", `edit %d of %q has an empty "old"`, i+1, target)
		case at < 0:
			return nil, failure.New(model.CodeInvalid, "read the file again; spaces and line endings must match exactly", `edit %d of %q: "old" does not occur`, i+1, target)
		case bytes.Contains(text[at+1:], []byte(edit.Old)):
			return nil, failure.New(model.CodeInvalid, "include more of the text around it", `edit %d of %q: "old" occurs more than once`, i+1, target)
		}
		text = bytes.Join([][]byte{text[:at], text[at+len(edit.Old):]}, []byte(edit.New))
	}
	return text, nil
}
