package server

import (
	"cmp"
	"io"
	"math"
	"net/http"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/server/wire"
)

// reading serves a route to the agents whose tokens have the read tools.
func reading(handle func(*call, *governor.Reader) error) func(*call) error {
	return func(c *call) error {
		if !c.who.ReadTools {
			return refuse(http.StatusForbidden, governor.CodeForbidden,
				"the server's operator can make one with `files token create --role agent --read-tools`", "this token may not read files")
		}
		reader, err := c.s.reader()
		if err != nil {
			return err
		}
		return handle(c, reader)
	}
}

func listFiles(c *call, reader *governor.Reader) error {
	path := "."
	var opts governor.ReadDirOptions
	if err := c.query(wire.ReadDirQuery(&path, &opts)); err != nil {
		return err
	}
	listing, err := reader.ReadDir(c.r.Context(), path, opts)
	return reply(c, listing, err)
}

func findFiles(c *call, reader *governor.Reader) error {
	opts, err := decode[governor.FindOptions](c, `send {"match": SELECTOR}, with any of "group_by", "limit" and "cursor"`)
	if err != nil {
		return err
	}
	found, err := reader.Find(c.r.Context(), opts)
	return reply(c, found, cmp.Or(c.recheck(), err))
}

func fileContent(c *call, reader *governor.Reader) error {
	var path string
	var offset uint64
	if err := c.query(wire.ContentQuery(&path, &offset)); err != nil {
		return err
	}
	f, err := reader.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	var content io.Reader = f
	if at, ok := f.(io.ReaderAt); ok {
		content = io.NewSectionReader(at, int64(offset), math.MaxInt64-int64(offset))
	} else {
		_, _ = io.CopyN(io.Discard, f, int64(offset)) // a failure comes again below
	}
	setHeaders(c.w, "application/octet-stream")
	if _, err := io.Copy(c.w, content); err != nil {
		panic(http.ErrAbortHandler) // or what has been sent would pass for the whole file
	}
	return nil
}

func fileText(c *call, reader *governor.Reader) error {
	var path string
	if err := c.query(wire.PathQuery(&path)); err != nil {
		return err
	}
	text, err := reader.PDFText(c.r.Context(), path)
	return reply(c, wire.Text{Text: text}, err)
}

func filePicture(c *call, reader *governor.Reader) error {
	var path string
	if err := c.query(wire.PathQuery(&path)); err != nil {
		return err
	}
	picture, err := reader.Picture(c.r.Context(), path)
	return reply(c, wire.Picture(picture), err)
}
