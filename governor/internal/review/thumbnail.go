package review

import (
	"bytes"
	"context"
	"io"
	"slices"

	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/media"
)

const (
	thumbnailSide   = 240
	maxPictureBytes = 64 << 20
)

// Thumbnail draws a small JPEG of a picture that a pending request names.
func (v *Reviews) Thumbnail(ctx context.Context, id model.ID, opts model.ThumbnailOptions) ([]byte, error) {
	req, err := load(ctx, v.ledger, v.who, id)
	if err != nil {
		return nil, err
	}
	defer req.Close()
	if req.Status != model.StatusPending || opts.Op < 1 || opts.Op > len(req.Preview.Ops) {
		return nil, errNoPicture("the request has no such operation waiting")
	}
	content, err := v.readPicture(req, opts.Op-1, opts.New)
	if err != nil {
		return nil, failure.Explain(err)
	}
	picture, err := media.Thumbnail(bytes.NewReader(content), int64(len(content)), thumbnailSide)
	if err != nil {
		return nil, errNoPicture(err.Error())
	}
	return picture.JPEG, nil
}

func (v *Reviews) readPicture(req *ledger.Stored, i int, written bool) ([]byte, error) {
	e, content := req.Preview.Ops[i], req.Seal.Preconditions[i].Content
	touched := func(earlier model.Effect) bool { return effects.Touches(earlier, e.Path) }
	switch {
	case e.Type != "file" || media.KindOf(e.Path) != media.Image || max(e.Bytes, e.ReplacedBytes) > maxPictureBytes:
		return nil, errNoPicture("it is not a picture, or is too large")
	case written && (content == nil || !content.Kept() || req.Preview.RunByHost):
		return nil, errNoPicture("the operation has no content")
	case written:
		return io.ReadAll(content.Reader(req.Content))
	case slices.ContainsFunc(req.Preview.Ops[:i], touched):
		return nil, errNoPicture("an earlier operation changes what is there")
	}
	pol, err := v.ledger.SealedPolicy(req)
	if err != nil {
		return nil, err
	}
	return pol.ReadHead(e.Path, maxPictureBytes)
}

func errNoPicture(why string) error {
	return failure.Invalid("look at the file itself", "there is no thumbnail: %s", why)
}
