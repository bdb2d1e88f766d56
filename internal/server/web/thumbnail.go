package web

import (
	"context"
	"net/http"

	"github.com/filegov/filegov/governor"
)

// maxDrawing bounds the memory that decoding takes, as a page asks for many pictures at once.
const maxDrawing = 2

// A thumbnailer is a reviewer on the machine that has the files.
type thumbnailer interface {
	Thumbnail(context.Context, governor.ID, governor.ThumbnailOptions) ([]byte, error)
}

// thumbnail serves a JPEG that filegov drew itself. No byte of the user's file
// reaches the browser, so a script posing as a picture cannot run in this origin.
func (s *site) thumbnail(v *visit) error {
	drawer, ok := v.reviewer.(thumbnailer)
	if !ok {
		return errNoSuchPage
	}
	select {
	case s.drawing <- struct{}{}:
		defer func() { <-s.drawing }()
	case <-v.r.Context().Done():
		return nil
	}
	opts := governor.ThumbnailOptions{Op: parseNumber(v.r.PathValue("op")), New: v.r.URL.Query().Has("new")}
	picture, err := drawer.Thumbnail(v.r.Context(), v.id(), opts)
	if err != nil {
		return err
	}
	v.w.Header().Set("Content-Type", "image/jpeg")
	v.w.WriteHeader(http.StatusOK)
	_, _ = v.w.Write(picture) // the browser has gone
	return nil
}
