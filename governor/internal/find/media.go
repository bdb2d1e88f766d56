package find

import (
	"context"
	"io"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/media"
)

const pictureSide = 1024

// PDFText returns the text of the PDF at path.
func (r *Files) PDFText(ctx context.Context, path string) (text string, err error) {
	var pdfs media.PDFReader
	defer pdfs.Close()
	err = r.decode(ctx, path, "a PDF", func(file io.ReaderAt, size int64) (err error) {
		text, err = pdfs.Text(ctx, file, size)
		return err
	})
	return text, err
}

// Picture returns a scaled-down copy of the image at path.
func (r *Files) Picture(ctx context.Context, path string) (picture model.Picture, err error) {
	err = r.decode(ctx, path, "a picture", func(file io.ReaderAt, size int64) error {
		small, err := media.Thumbnail(file, size, pictureSide)
		picture = model.Picture(small)
		return err
	})
	return picture, err
}

// decode gives a gated file to read, whose error says what is wrong with the file's content.
func (r *Files) decode(ctx context.Context, typed, what string, read func(file io.ReaderAt, size int64) error) error {
	return r.with(typed, func(_ *policy.Policy, path confine.Path) error {
		var dirs fsys.Dirs
		defer dirs.Close()
		d, name, err := dirs.Entry(path.String())
		if err != nil {
			return err
		}
		st, err := d.Stat(name)
		if err != nil {
			return err
		}
		if !st.Mode.IsRegular() {
			return failure.Invalid("name a file", "%q is not a regular file", path)
		}
		return d.Scan(name, func(file io.ReaderAt) error {
			err := read(file, st.Size)
			if err == nil || ctx.Err() != nil {
				return err
			}
			return failure.Invalid("only its bytes can be read", "%q cannot be read as %s: %v", path, what, err)
		})
	})
}
