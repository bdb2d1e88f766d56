// Package mediatest makes small photos and PDFs for tests.
package mediatest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"strings"
	"time"
)

// A Photo describes a JPEG whose left half is red and whose right half is blue.
type Photo struct {
	Width, Height int       // 16 by 8 if zero
	Taken         time.Time // left out if zero
	Orientation   uint16    // as in EXIF
}

// JPEG returns the photo's file.
func (p Photo) JPEG() string {
	canvas := image.NewRGBA(image.Rect(0, 0, max(p.Width, 16), max(p.Height, 8)))
	draw.Draw(canvas, canvas.Rect, image.NewUniform(color.RGBA{B: 255, A: 255}), image.Point{}, draw.Src)
	left := image.Rect(0, 0, canvas.Rect.Dx()/2, canvas.Rect.Dy())
	draw.Draw(canvas, left, image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	var plain bytes.Buffer
	_ = jpeg.Encode(&plain, canvas, nil) // a buffer takes every write

	exif := append([]byte("Exif\x00\x00"), p.tiff()...)
	segment := binary.BigEndian.AppendUint16([]byte("\xff\xe1"), uint16(len(exif)+2))
	return plain.String()[:2] + string(segment) + string(exif) + plain.String()[2:]
}

// tiff lays out two directories of tags: the first has the orientation and
// points to the second, which has the date.
func (p Photo) tiff() []byte {
	type tag struct {
		ID, Type     uint16
		Count, Value uint32
	}
	const text, short, long = 2, 3, 4
	const secondAt, dateAt = 38, 56
	date := "0000:00:00 00:00:00\x00"
	if !p.Taken.IsZero() {
		date = p.Taken.Format("2006:01:02 15:04:05\x00")
	}
	directories, _ := binary.Append([]byte("MM\x00\x2a\x00\x00\x00\x08"), binary.BigEndian, struct {
		FirstCount  uint16
		First       [2]tag
		_           uint32
		SecondCount uint16
		Second      tag
		_           uint32
	}{
		FirstCount:  2,
		First:       [2]tag{{0x0112, short, 1, uint32(max(p.Orientation, 1)) << 16}, {0x8769, long, 1, secondAt}},
		SecondCount: 1,
		Second:      tag{0x9003, text, uint32(len(date)), dateAt},
	})
	return append(directories, date...)
}

// PDF returns a document with one page for each of pages. Their text has no parentheses.
func PDF(pages ...string) string {
	objects := []string{"<< /Type /Catalog /Pages 2 0 R >>", "", "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>"}
	var kids string
	for _, page := range pages {
		drawing := "BT /F1 12 Tf 72 720 Td (" + strings.ReplaceAll(page, "\n", ") Tj 0 -14 Td (") + ") Tj ET"
		objects = append(objects, fmt.Sprintf("<< /Length %d >>\nstream\n%s\nendstream", len(drawing), drawing))
		objects = append(objects, fmt.Sprintf("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> /Contents %d 0 R >>", len(objects)))
		kids += fmt.Sprintf("%d 0 R ", len(objects))
	}
	objects[1] = fmt.Sprintf("<< /Type /Pages /Kids [%s] /Count %d >>", kids, len(pages))
	return PDFOf(objects...)
}

// PDFOf returns a file of these objects, numbered from 1. The first is its catalog.
func PDFOf(objects ...string) string {
	file := "%PDF-1.4\n"
	table := fmt.Sprintf("xref\n0 %d\n0000000000 65535 f \n", len(objects)+1)
	for i, object := range objects {
		table += fmt.Sprintf("%010d 00000 n \n", len(file))
		file += fmt.Sprintf("%d 0 obj\n%s\nendobj\n", i+1, object)
	}
	return fmt.Sprintf("%s%strailer\n<< /Size %d /Root 1 0 R >>\nstartxref\n%d\n%%%%EOF\n", file, table, len(objects)+1, len(file))
}
