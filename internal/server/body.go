package server

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

// A pacedBody ends a body that is too large or too slow. The client has timeout
// to spend. Each wait for it uses some up, and each byte that it sends earns some
// back, at minBodyRate. Time that the server spends between reads does not count.
type pacedBody struct {
	io.ReadCloser
	serving               context.Context
	control               *http.ResponseController
	limit, declared, read int64
	timeout, left         time.Duration
	done                  bool
	refusal               error
}

func (b *pacedBody) Read(p []byte) (int, error) {
	switch {
	case b.done:
		return 0, io.EOF
	case b.refusal != nil:
	case b.declared > b.limit:
		b.refusal = tooLarge(b.limit)
	case b.serving.Err() != nil:
		b.refusal = failure.New(governor.CodeBusy, "nothing was changed; try again when it is back", "the server is stopping")
	}
	if b.refusal != nil {
		return 0, b.refusal
	}
	start := time.Now()
	_ = b.control.SetReadDeadline(start.Add(b.left)) // fails only on a closed connection
	n, err := b.ReadCloser.Read(p)
	_ = b.control.SetReadDeadline(time.Time{})
	b.left = min(b.timeout, b.left-time.Since(start)+time.Duration(n)*time.Second/minBodyRate)
	b.read += int64(n)
	switch {
	case b.read > b.limit:
		b.refusal = tooLarge(b.limit)
	case errors.Is(err, os.ErrDeadlineExceeded):
		b.refusal = refuse(http.StatusRequestTimeout, governor.CodeFailed, "nothing was changed; write the content to a file first, and send that", "the body came too slowly")
	default:
		b.done = errors.Is(err, io.EOF)
		return n, err
	}
	return 0, b.refusal
}

// tooLarge also matches the error that other handlers know from http.MaxBytesReader.
func tooLarge(limit int64) error {
	return errors.Join(
		failure.New(governor.CodeTooLarge, "split the plan, or stream large content as `files request overwrite` does", "the body is over %s", words.Size(limit)),
		&http.MaxBytesError{Limit: limit},
	)
}
