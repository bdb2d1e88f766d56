package skills

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/media"
	"github.com/filegov/filegov/internal/text/wide"
)

// sampleSize is how much is returned of a PDF or picture that cannot be shown. More would only cost tokens.
const sampleSize = 64

// maxWide is the largest UTF-16 file that is given as text, since each page decodes it whole.
const maxWide = 16 << 20

type filePage struct {
	Offset        int     `json:"offset"`
	Bytes         int     `json:"bytes"`
	More          bool    `json:"more,omitempty"`
	NextOffset    int     `json:"next_offset,omitempty"`
	Content       *string `json:"content,omitempty"`
	ContentBase64 []byte  `json:"content_base64,omitempty"`
	Note          string  `json:"note,omitempty"`
}

// A reading is one call of read_file.
type reading struct {
	path          string
	offset, limit int
	note          string
}

func (b browser) read(ctx context.Context, args arguments) (Result, error) {
	r := reading{limit: defaultRead}
	var raw bool
	var err error
	r.path, err = getPath(args)
	if err := cmp.Or(err,
		getInt(args, "offset", 0, math.MaxInt>>1, &r.offset),
		getInt(args, "limit", 1, maxRead, &r.limit),
		get(args, "raw", "true or false", &raw),
	); err != nil {
		return Result{}, err
	}
	if reader, ok := b.reader.(searcher); ok && !raw {
		result, err := r.show(ctx, reader)
		if result.JSON != nil || err != nil && !errors.Is(err, governor.ErrInvalid) {
			return result, err
		}
		if err != nil {
			r.note = err.Error()
		}
	}
	f, err := b.reader.Open(r.path)
	if err != nil {
		return Result{}, err
	}
	defer f.Close()
	if raw {
		return r.page(f)
	}
	if text, ok := wideText(f); ok {
		r.note = "the file is UTF-16; this is its text, which edits apply to, and offsets count in it"
		return r.page(bytes.NewReader(text))
	}
	return r.page(f)
}

// wideText returns the text of a UTF-16 file, and leaves f where it was.
func wideText(f io.Reader) (text []byte, ok bool) {
	file, ok := f.(io.ReaderAt)
	if !ok {
		return nil, false
	}
	mark := make([]byte, wide.MarkSize)
	if _, err := file.ReadAt(mark, 0); err != nil || !wide.HasMark(mark) {
		return nil, false
	}
	data, err := readRange(f, 0, maxWide+1)
	if err != nil || len(data) > maxWide {
		return nil, false
	}
	return wide.Decode(data)
}

// show returns a PDF's text or a picture, and the zero Result for any other file.
func (r reading) show(ctx context.Context, reader searcher) (Result, error) {
	switch extension := media.Extension(r.path); {
	case extension == "pdf":
		text, err := reader.PDFText(ctx, r.path)
		if err != nil {
			return Result{}, err
		}
		r.note = "this is the PDF's text, and offsets count in it"
		return r.page(strings.NewReader(text))
	case media.KindOf(r.path) == media.Image && extension != "svg" && r.offset == 0:
		picture, err := reader.Picture(ctx, r.path)
		if err != nil {
			return Result{}, err
		}
		about, err := encode(struct {
			Width  int    `json:"width"`
			Height int    `json:"height"`
			Note   string `json:"note"`
		}{picture.Width, picture.Height, "the picture is attached, at this size"})
		return Result{JSON: about, JPEG: picture.JPEG}, err
	}
	return Result{}, nil
}

func (r reading) page(f io.Reader) (Result, error) {
	data, err := readRange(f, int64(r.offset), int64(r.limit)+1) // one more shows whether the file goes on
	if err != nil {
		return Result{}, err
	}
	encoded, err := largestPage(min(r.limit, len(data)), func(n int) filePage {
		page := filePage{Offset: r.offset, Note: r.note}
		if text, ok := leadingText(data, n); ok {
			page.Content = &text
			page.Bytes = len(text)
		} else {
			if r.note != "" && r.offset == 0 {
				n = min(n, sampleSize)
			}
			page.ContentBase64 = data[:n]
			page.Bytes = n
		}
		if page.Bytes < len(data) {
			page.More = true
			page.NextOffset = r.offset + page.Bytes
		}
		return page
	})
	return Result{JSON: encoded}, err
}

func readRange(f io.Reader, offset, n int64) ([]byte, error) {
	if f, ok := f.(io.ReaderAt); ok {
		return io.ReadAll(io.NewSectionReader(f, offset, n))
	}
	if _, err := io.Copy(io.Discard, io.LimitReader(f, offset)); err != nil {
		return nil, err
	}
	return io.ReadAll(io.LimitReader(f, n))
}

// leadingText returns data[:n] if it is text, less a character that n would split.
func leadingText(data []byte, n int) (string, bool) {
	for least := max(1, n-utf8.UTFMax+1); n > least && n < len(data) && !utf8.RuneStart(data[n]); {
		n--
	}
	return string(data[:n]), utf8.Valid(data[:n]) && bytes.IndexByte(data[:n], 0) < 0
}
