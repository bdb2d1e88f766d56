package wire

import "github.com/filegov/filegov/governor"

// PathQuery is the query of GET /v1/files/text and /v1/files/picture.
func PathQuery(path *string) Query { return Query{text("path", path)} }

// ContentQuery is the query of GET /v1/files/content.
func ContentQuery(path *string, offset *uint64) Query {
	return Query{text("path", path), position("offset", offset)}
}

// ReadDirQuery is the query of GET /v1/files/list.
func ReadDirQuery(path *string, o *governor.ReadDirOptions) Query {
	return Query{text("path", path), text("after", &o.After), limit(&o.Limit), truth("hash", &o.Hash)}
}

// A Text answers GET /v1/files/text.
type Text struct {
	Text string `json:"text"`
}

// A Picture answers GET /v1/files/picture.
type Picture struct {
	JPEG   []byte `json:"jpeg_base64"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
}
