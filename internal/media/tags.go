package media

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/bep/imagemeta"
)

// maxTagReads ends a file whose metadata points back at itself. A sound photo needs a few thousand.
const maxTagReads = 200_000

// jpegMarkSize is the length of the mark that starts a JPEG. A shorter file is none, and has no tags.
const jpegMarkSize = 2

var errTangled = errors.New("its metadata does not end")

// tags are the parts of a photo's EXIF data that filegov uses.
type tags struct {
	taken, digitized string
	orientation      uint16
}

func tagFormat(extension string) (format imagemeta.ImageFormat, hasTags bool) {
	switch extension {
	case "jpg", "jpeg":
		return imagemeta.JPEG, true
	case "png":
		return imagemeta.PNG, true
	case "webp":
		return imagemeta.WebP, true
	case "heic", "heif":
		return imagemeta.HEIF, true
	case "avif":
		return imagemeta.AVIF, true
	case "tif", "tiff", "dng", "cr2", "nef", "arw", "pef": // these raw formats are TIFF inside
		return imagemeta.TIFF, true
	}
	return 0, false
}

// CanBeDated reports whether a file of that name may say when it was taken.
func CanBeDated(name string) bool {
	_, hasTags := tagFormat(Extension(name))
	return hasTags
}

// DateTaken returns what the camera's clock showed, or the zero time if the
// photo does not say. It is read as local time whatever zone the photo names,
// so a picture taken on New Year's Eve stays in that year wherever it is sorted.
func DateTaken(name string, r io.ReaderAt, size int64) (time.Time, error) {
	found, err := readTags(Extension(name), r, size)
	if err != nil {
		return time.Time{}, err
	}
	// A camera whose clock was never set writes zeros or blanks, which is no date.
	taken, _ := time.ParseInLocation("2006:01:02 15:04:05", cmp.Or(found.taken, found.digitized), time.Local)
	return taken, nil
}

func readTags(extension string, r io.ReaderAt, size int64) (found tags, err error) {
	format, hasTags := tagFormat(extension)
	if !hasTags {
		return tags{}, nil
	}
	defer catch(&err)
	file := &watchedReader{ReadSeeker: io.NewSectionReader(r, 0, size)}
	_, err = imagemeta.Decode(imagemeta.Options{
		R:           file,
		ImageFormat: format,
		Sources:     imagemeta.EXIF,
		ShouldHandleTag: func(tag imagemeta.TagInfo) bool {
			return tag.Tag == "DateTimeOriginal" || tag.Tag == "CreateDate" || tag.Tag == "Orientation" && tag.Namespace == "IFD0"
		},
		HandleTag: func(tag imagemeta.TagInfo) error {
			switch tag.Tag {
			case "DateTimeOriginal":
				found.taken, _ = tag.Value.(string)
			case "CreateDate":
				found.digitized, _ = tag.Value.(string)
			default:
				found.orientation, _ = tag.Value.(uint16)
			}
			return nil
		},
	})
	switch {
	case file.err != nil:
		return tags{}, file.err
	case err != nil:
		return tags{}, malformed(err)
	case format == imagemeta.JPEG && size >= jpegMarkSize && file.reachedEnd: // a whole one has its pixels after its tags
		return tags{}, malformed(io.ErrUnexpectedEOF)
	}
	return found, nil
}

// A watchedReader bounds the decoder's reads, and remembers how they ended. The
// decoder takes any failed read for the end of the tags, and reports no error.
type watchedReader struct {
	io.ReadSeeker
	reads      int
	reachedEnd bool
	err        error
}

func (w *watchedReader) Read(p []byte) (int, error) {
	w.reads++
	if w.reads > maxTagReads {
		w.err = errTangled
		return 0, w.err
	}
	n, err := w.ReadSeeker.Read(p)
	if errors.Is(err, io.EOF) {
		w.reachedEnd = n == 0
	} else if err != nil {
		w.err = err
	}
	return n, err
}

func malformed(cause error) error {
	return fmt.Errorf("it is cut short or malformed (%.100w)", cause)
}

// catch turns a decoder's panic into its caller's error.
func catch(err *error) {
	if cause := recover(); cause != nil {
		*err = malformed(fmt.Errorf("%v", cause))
	}
}
