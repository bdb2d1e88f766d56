package media

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // for image.Decode
	"image/jpeg"
	_ "image/png" // for image.Decode
	"io"
	"sync"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // for image.Decode

	"github.com/filegov/filegov/internal/text/words"
)

const (
	maxPictureSize = 64 << 20
	maxMegapixels  = 52 // a phone's "50 megapixels" is a little over
)

// errNoPicture says that a file is in no format that Thumbnail reads.
var errNoPicture = errors.New("it is not a JPEG, PNG, GIF or WebP picture")

// decoding lets one picture be in memory at a time, however many are asked for.
var decoding sync.Mutex

// A Picture is a scaled-down copy. It is drawn anew, so it has none of the original's metadata.
type Picture struct {
	JPEG          []byte
	Width, Height int
}

// Thumbnail returns the picture upright, on white, with no side over maxSide pixels.
func Thumbnail(r io.ReaderAt, size int64, maxSide int) (_ Picture, err error) {
	defer catch(&err)
	format, err := checkPicture(r, size)
	if err != nil {
		return Picture{}, err
	}
	decoding.Lock()
	defer decoding.Unlock()
	whole, _, err := image.Decode(bufio.NewReader(io.NewSectionReader(r, 0, size)))
	if err != nil {
		return Picture{}, malformed(err)
	}
	// The smooth scaler's memory grows with its input, so a quick one goes first.
	rough := scale(draw.ApproxBiLinear, whole, 2*maxSide)
	found, _ := readTags(format, r, size) // without them the picture is shown as it is stored
	small := upright(scale(draw.BiLinear, rough, maxSide), found.orientation)

	var encoded bytes.Buffer
	err = jpeg.Encode(&encoded, small, nil)
	return Picture{JPEG: encoded.Bytes(), Width: small.Rect.Dx(), Height: small.Rect.Dy()}, err
}

// checkPicture refuses, from its header, a picture that would take too much memory.
func checkPicture(r io.ReaderAt, size int64) (format string, err error) {
	header, format, err := image.DecodeConfig(bufio.NewReader(io.NewSectionReader(r, 0, min(size, maxPictureSize))))
	switch {
	case errors.Is(err, image.ErrFormat):
		return "", errNoPicture
	case size > maxPictureSize:
		return "", fmt.Errorf("it is over %s", words.Size(maxPictureSize))
	case err != nil:
		return "", malformed(err)
	case int64(header.Width)*int64(header.Height) > maxMegapixels*1e6:
		return "", fmt.Errorf("it has %d by %d pixels, which is over %d megapixels", header.Width, header.Height, maxMegapixels)
	}
	return format, nil
}

func scale(scaler draw.Scaler, from image.Image, maxSide int) *image.RGBA {
	size := from.Bounds().Size()
	if longest := max(size.X, size.Y); longest > maxSide {
		size = image.Pt(max(1, size.X*maxSide/longest), max(1, size.Y*maxSide/longest))
	}
	to := image.NewRGBA(image.Rectangle{Max: size})
	draw.Draw(to, to.Rect, image.White, image.Point{}, draw.Src)
	scaler.Scale(to, to.Rect, from, from.Bounds(), draw.Over, nil)
	return to
}

// upright applies an EXIF orientation. Phones store a portrait lying on its side, and say so there.
func upright(stored *image.RGBA, orientation uint16) *image.RGBA {
	if orientation < 2 || orientation > 8 {
		return stored
	}
	way := [...]struct{ mirror, flip, transpose bool }{
		2: {mirror: true},
		3: {mirror: true, flip: true},
		4: {flip: true},
		5: {transpose: true},
		6: {flip: true, transpose: true},
		7: {mirror: true, flip: true, transpose: true},
		8: {mirror: true, transpose: true},
	}[orientation]
	size := stored.Rect.Size()
	place := func(p image.Point) image.Point {
		if way.transpose {
			return image.Pt(p.Y, p.X)
		}
		return p
	}
	turned := image.NewRGBA(image.Rectangle{Max: place(size)})
	for y := range size.Y {
		for x := range size.X {
			to := image.Pt(x, y)
			if way.mirror {
				to.X = size.X - 1 - x
			}
			if way.flip {
				to.Y = size.Y - 1 - y
			}
			to = place(to)
			turned.SetRGBA(to.X, to.Y, stored.RGBAAt(x, y))
		}
	}
	return turned
}
