package media

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
)

var newYearsEve = time.Date(2023, 12, 31, 23, 30, 0, 0, time.Local)

func dateOf(name, content string) (time.Time, error) {
	return DateTaken(name, strings.NewReader(content), int64(len(content)))
}

func thumbnailOf(content string, maxSide int) (Picture, error) {
	return Thumbnail(strings.NewReader(content), int64(len(content)), maxSide)
}

func TestKindsGoByTheLastExtensionInAnyCase(t *testing.T) {
	for name, want := range map[string]Kind{"IMG_1.JPG": Image, "a.tar.gz": Archive, "d.mp3/notes": Other, ".go": Other, ".x.go": Code, "a.": Other} {
		if got := KindOf(name); got != want {
			t.Errorf("%q is %s, want %s", name, got, want)
		}
	}
}

func TestDateTaken(t *testing.T) {
	photo := mediatest.Photo{Taken: newYearsEve}.JPEG()
	if got, err := dateOf("a.JPG", photo); err != nil || !got.Equal(newYearsEve) {
		t.Errorf("got %v, %v", got, err)
	}
	if got, err := dateOf("a.jpg", mediatest.Photo{}.JPEG()); err != nil || !got.IsZero() {
		t.Errorf("a clock that was never set gives %v, %v", got, err)
	}
	if got, err := dateOf("a.jpg", photo[:40]); err == nil {
		t.Errorf("a cut photo gives %v", got)
	}
}

func TestAPhotoThatIsCutOrUnreadableNeverPassesForUndated(t *testing.T) {
	photo := mediatest.Photo{Taken: newYearsEve}.JPEG()
	for n := jpegMarkSize; n < len(photo); n++ {
		if got, err := dateOf("a.jpg", photo[:n]); err == nil && !got.Equal(newYearsEve) {
			t.Fatalf("cut after %d bytes, it gives %v", n, got)
		}
	}
	unreadable, err := os.Open(t.TempDir())
	filetest.Check(t, err)
	defer unreadable.Close()
	for _, name := range []string{"a.jpg", "a.png", "a.heic", "a.tif"} {
		if got, err := DateTaken(name, unreadable, int64(len(photo))); !errors.Is(err, syscall.EISDIR) {
			t.Errorf("%s gives %v, %v", name, got, err)
		}
	}
}

func TestAThumbnailIsSmallAndUpright(t *testing.T) {
	// Where the stored picture's red left half must end up.
	for orientation, want := range map[uint16]struct{ size, red image.Point }{
		1: {image.Pt(100, 50), image.Pt(10, 25)},
		3: {image.Pt(100, 50), image.Pt(90, 25)},
		6: {image.Pt(50, 100), image.Pt(25, 10)},
		8: {image.Pt(50, 100), image.Pt(25, 90)},
	} {
		picture, err := thumbnailOf(mediatest.Photo{Width: 600, Height: 300, Orientation: orientation}.JPEG(), 100)
		filetest.Check(t, err)
		shown, _, err := image.Decode(bytes.NewReader(picture.JPEG))
		filetest.Check(t, err)
		red, _, blue, _ := shown.At(want.red.X, want.red.Y).RGBA()
		if shown.Bounds().Size() != want.size || image.Pt(picture.Width, picture.Height) != want.size || red <= blue {
			t.Errorf("orientation %d gives %v, with red %d and blue %d at %v", orientation, shown.Bounds(), red, blue, want.red)
		}
	}
}

func TestPicturesThatCannotBeShown(t *testing.T) {
	var file bytes.Buffer
	filetest.Check(t, png.Encode(&file, image.NewGray(image.Rect(0, 0, 1, 1))))
	huge := file.Bytes()
	binary.BigEndian.PutUint32(huge[16:], 100_000)
	binary.BigEndian.PutUint32(huge[20:], 100_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	photo := mediatest.Photo{Width: 600, Height: 300}.JPEG()

	for content, want := range map[string]string{string(huge): "megapixels", photo[:len(photo)/2]: "cut short", "text": errNoPicture.Error()} {
		if _, err := thumbnailOf(content, 100); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAHugeFileIsRefusedByItsSize(t *testing.T) {
	huge := func(start string) *os.File {
		f, err := os.Create(filepath.Join(t.TempDir(), "huge"))
		filetest.Check(t, err)
		t.Cleanup(func() { f.Close() })
		_, err = f.WriteString(start)
		filetest.Check(t, errors.Join(err, f.Truncate(65<<20)))
		return f
	}
	var reader PDFReader
	defer reader.Close()
	_, pdfErr := reader.Text(t.Context(), huge(mediatest.PDF("text")), 65<<20)
	_, photoErr := Thumbnail(huge(mediatest.Photo{}.JPEG()), 65<<20, 100)
	for _, err := range []error{pdfErr, photoErr} {
		if err == nil || !strings.Contains(err.Error(), "over 64 MiB") {
			t.Errorf("got %v", err)
		}
	}
}

// endlessComments is a JPEG of nothing but comments of 64 KiB, too large to put on a disk.
type endlessComments struct{}

func (endlessComments) ReadAt(p []byte, offset int64) (int, error) {
	clear(p)
	const start, comment = "\xff\xd8", "\xff\xfe\xff\xfe" // the second half is its length
	switch {
	case offset == 0:
		copy(p, start+comment)
	case offset%(64<<10) == int64(len(start)):
		copy(p, comment)
	}
	return len(p), nil
}

func TestMetadataThatDoesNotEndIsGivenUp(t *testing.T) {
	if _, err := DateTaken("a.jpg", endlessComments{}, 1<<50); !errors.Is(err, errTangled) {
		t.Errorf("got %v", err)
	}
}

func allowForAPDF(t *testing.T, timeout time.Duration) {
	was := pdfTimeout
	t.Cleanup(func() { pdfTimeout = was })
	pdfTimeout = timeout
}

func TestOneReaderOutlivesEveryBadPDF(t *testing.T) {
	allowForAPDF(t, 5*time.Minute) // on a busy machine, time must not run out before another limit is met
	var reader PDFReader
	defer reader.Close()
	read := func(content string) (string, error) {
		return reader.Text(t.Context(), strings.NewReader(content), int64(len(content)))
	}
	sound := mediatest.PDF("Invoice for Acme", "Total 40")
	const terabytesOfTable = "%PDF-1.5\n1 0 obj\n<< /Type /XRef /Size 99999999999 /W [1 1 1] /Length 0 >>\nstream\n\nendstream\nendobj\nstartxref\n9\n%%EOF\n"
	for _, c := range []struct{ content, want string }{
		{sound[:len(sound)/2], "cut short"},
		{"", "cut short"},
		{mediatest.PDF(""), "may be a scan"},
		{terabytesOfTable, "memory"},
		{mediatest.PDF(slices.Repeat([]string{strings.Repeat("x", 1<<20)}, maxPDFText>>20)...), "over 16 MiB of text"},
	} {
		if text, err := read(c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %q and %v, want %q", text, err, c.want)
		}
		for _, version := range []string{"1.4", "2.0"} {
			if text, err := read("%PDF-" + version + sound[8:]); err != nil || text != "Invoice for Acme\n\fTotal 40\n\f" {
				t.Errorf("after %q, version %s gives %q, %v", c.want, version, text, err)
			}
		}
	}
}

func TestAPDFThatNeverEndsIsGivenUp(t *testing.T) {
	allowForAPDF(t, 200*time.Millisecond)
	loop := mediatest.PDFOf("<< /Type /Catalog /Pages 2 0 R >>", "<< /Type /Pages /Kids [2 0 R] /Count 1 >>")
	var reader PDFReader
	defer reader.Close()
	if _, err := reader.Text(t.Context(), strings.NewReader(loop), int64(len(loop))); err == nil || !strings.Contains(err.Error(), "takes over 200ms") {
		t.Errorf("got %v", err)
	}
}

func FuzzPhoto(f *testing.F) {
	f.Add(mediatest.Photo{Taken: newYearsEve, Orientation: 6}.JPEG(), "jpg")
	f.Add("\x00\x00\x00\x18ftypheic\x00\x00\x00\x00mif1heic", "heic")
	f.Fuzz(func(t *testing.T, content, extension string) {
		if taken, err := dateOf("a."+extension, content); err != nil && !taken.IsZero() {
			t.Errorf("got both %v and %v", taken, err)
		}
		picture, err := thumbnailOf(content, 32)
		if err == nil && max(picture.Width, picture.Height) > 32 || errors.Is(err, errNoPicture) && picture.JPEG != nil {
			t.Errorf("got %d by %d, %v", picture.Width, picture.Height, err)
		}
	})
}
