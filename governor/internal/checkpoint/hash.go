package checkpoint

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"sync"

	"github.com/filegov/filegov/internal/disk/fsys"
)

// A Hash is the SHA-256 of a file's content. The zero Hash stands for no content.
type Hash [sha256.Size]byte

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// IsZero reports whether h names no content.
func (h Hash) IsZero() bool { return h == Hash{} }

func parseHash(text []byte) (h Hash, ok bool) {
	if len(text) != hex.EncodedLen(len(h)) {
		return Hash{}, false
	}
	_, err := hex.Decode(h[:], text)
	return h, err == nil
}

const blockSize = 256 << 10

var (
	blocks    = sync.Pool{New: func() any { return new([blockSize]byte) }}
	zeroBlock [blockSize]byte
)

// hashFile hashes the first limit bytes of src, and returns how many there
// were. If dst is not nil it also copies them, with holes for blocks of zeros.
func hashFile(ctx context.Context, src *fsys.File, limit int64, dst *fsys.File, meter fsys.Meter) (h Hash, size int64, err error) {
	buffer := blocks.Get().(*[blockSize]byte)
	defer blocks.Put(buffer)
	sum := sha256.New()
	endsInHole := false
	for size < limit {
		if err := ctx.Err(); err != nil {
			return Hash{}, 0, err
		}
		n, err := src.ReadAt(buffer[:min(blockSize, limit-size)], size)
		if errors.Is(err, io.EOF) {
			limit = size + int64(n)
		} else if err != nil {
			return Hash{}, 0, err
		}
		block := buffer[:n]
		sum.Write(block)
		if dst != nil {
			endsInHole = bytes.Equal(block, zeroBlock[:n])
			if !endsInHole {
				if _, err := dst.WriteAt(block, size); err != nil {
					return Hash{}, 0, &storeError{err}
				}
			}
		}
		size += int64(n)
		meter.Add(0, int64(n))
	}
	if endsInHole {
		if err := dst.Truncate(size); err != nil {
			return Hash{}, 0, &storeError{err}
		}
	}
	return Hash(sum.Sum(nil)), size, nil
}
