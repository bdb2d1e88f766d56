package fsys

import (
	"context"
	"io"
	"sync"
)

// A Meter is told of work as it is done, from any goroutine. It may be nil.
type Meter func(files int, bytes int64)

// Add reports files and bytes that have just been dealt with.
func (m Meter) Add(files int, bytes int64) {
	if m != nil {
		m(files, bytes)
	}
}

// Stream copies src to dst until src or ctx ends.
func Stream(ctx context.Context, dst io.Writer, src io.Reader, meter Meter) (int64, error) {
	buf := buffers.Get().(*[streamBuffer]byte)
	defer buffers.Put(buf)
	return io.CopyBuffer(struct{ io.Writer }{dst}, meteredReader{ctx, src, meter}, buf[:])
}

const streamBuffer = 256 << 10

var buffers = sync.Pool{New: func() any { return new([streamBuffer]byte) }}

type meteredReader struct {
	ctx   context.Context
	src   io.Reader
	meter Meter
}

func (r meteredReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.src.Read(p)
	r.meter.Add(0, int64(n))
	return n, err
}
