package fsys

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"

	"github.com/filegov/filegov/internal/disk/paths"
)

// HashLimit is the size up to which a file is known by its content.
const HashLimit = 4 << 20

// Errors of Inspect.
var (
	ErrMountPoint = errors.New("is a mount point")
	ErrTooMany    = errors.New("holds too many entries")
)

// State is what a file, link or tree was like at one moment. It has the fields
// of confine.State, which documents them.
type State struct {
	Mode       fs.FileMode
	Files      int
	Bytes      int64
	Links      uint64
	ModTime    int64
	Inode      uint64
	Identity   string
	Content    string
	Seal       string
	SteadySeal string
	Newest     string
}

// InspectOptions adjust Inspect. The zero value looks at everything.
type InspectOptions struct {
	Skip  map[string]bool // paths below the tree, relative to it, that count as absent
	Limit int64           // entries in a tree; 0 for any number
	Deep  bool            // Content covers every byte of every file, whatever its size
	Visit Visitor
	Meter Meter
}

// Inspect describes an entry and all that lies below it.
func (d *Dir) Inspect(ctx context.Context, name string, opts InspectOptions) (State, error) {
	volume, err := d.Volume()
	if err != nil {
		return State{}, err
	}
	st, err := d.Stat(name)
	if err != nil {
		return State{}, err
	}
	if st.MountedOn(volume) {
		return State{}, &fs.PathError{Op: "inspect", Path: paths.Join(d.path, name), Err: ErrMountPoint}
	}
	state := StateOf(st)
	switch {
	case st.Mode.IsDir():
		err = d.inspectTree(ctx, name, st.Volume, opts, &state)
	case IsLink(st.Mode):
		var target string
		target, err = d.Readlink(name)
		sum := sha256.Sum256([]byte(target))
		state.Content = hex.EncodeToString(sum[:])
		state.Seal = state.Content
	case st.Mode.IsRegular() && st.Size > HashLimit && opts.Deep:
		var sum []byte
		sum, err = d.hashSparse(ctx, name, nil)
		state.Content = hex.EncodeToString(sum)
	case st.Mode.IsRegular() && st.Size <= HashLimit:
		var sum string
		if sum, err = d.hash(name, st.Size); err == nil {
			state.Content, state.Seal = sum, sum
		} else if errors.Is(err, fs.ErrPermission) {
			err = nil // it can be moved unread, and is then known as a large file is
		}
	}
	return state, err
}

// StateOf returns as much of a State as is known without reading anything.
func StateOf(st Stat) State {
	state := State{Mode: st.Mode, Links: st.Links, ModTime: st.Mtime, Inode: st.Inode}
	if st.Mode.IsDir() {
		state.Identity = fmt.Sprintf("%d@%d", st.Inode, st.Born)
	} else {
		state.Files, state.Bytes = 1, st.Size
		state.Seal = fmt.Sprintf("%d/%d/%d/%d", st.Size, st.Mtime, st.Ctime, st.Inode)
	}
	return state
}

// hash returns the SHA-256 of a small file. A plan may name 100,000, so it spares every call it can.
func (d *Dir) hash(name string, size int64) (string, error) {
	buf := buffers.Get().(*[streamBuffer]byte)
	defer buffers.Put(buf)
	h := sha256.New()
	err := Call("read", d.path, name, func() error {
		h.Reset()
		return readAt(d.f, name, size, buf[:], h)
	})
	return hex.EncodeToString(h.Sum(buf[:0])), err
}

// hashSparse appends to b a digest of a file's content that costs nothing for
// its holes: it covers each block that is not all zeros, with its offset.
func (d *Dir) hashSparse(ctx context.Context, name string, b []byte) ([]byte, error) {
	f, st, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	block := buffers.Get().(*[streamBuffer]byte)
	defer buffers.Put(block)
	h := sha256.New()
	for offset := int64(0); ; offset += streamBuffer {
		start, _ := nextData(f.f, offset, st.Size)
		if start >= st.Size {
			h.Write(binary.BigEndian.AppendUint64(nil, uint64(st.Size)))
			return h.Sum(b), nil
		}
		offset = start - start%streamBuffer
		data := block[:min(streamBuffer, st.Size-offset)]
		err := cmp.Or(ctx.Err(), Call("read", f.path, "", func() error {
			_, err := f.f.ReadAt(data, offset)
			return err
		}))
		if err != nil {
			return nil, err
		}
		if bytes.Count(data, []byte{0}) < len(data) {
			h.Write(binary.BigEndian.AppendUint64(nil, uint64(offset)))
			h.Write(data)
		}
	}
}
