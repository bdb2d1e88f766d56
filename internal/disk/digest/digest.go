// Package digest sums up a file, a link or a tree, so that a later look can tell
// whether it has changed. Seals and manifests store these sums, so they never change.
package digest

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
	"sync"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// HashLimit is the size up to which a file is known by its content.
const HashLimit = 4 << 20

// ErrTooMany says that a tree is past Options.Limit.
var ErrTooMany = errors.New("holds too many entries")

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

// Options adjust Of. The zero value looks at everything.
type Options struct {
	Skip  map[string]bool // paths below the tree, relative to it, that count as absent
	Limit int64           // entries in a tree; 0 for any number
	Deep  bool            // Content covers every byte of every file, whatever its size
	// Visit, if set, is called if the entry is a directory, for the Visitor of its entries.
	Visit func() Visitor
	Meter fsys.Meter
}

// Of describes an entry and all that lies below it.
func Of(ctx context.Context, d *fsys.Dir, name string, opts Options) (State, error) {
	volume, err := d.Volume()
	if err != nil {
		return State{}, err
	}
	st, err := d.Stat(name)
	if err != nil {
		return State{}, err
	}
	if st.MountedOn(volume) {
		return State{}, &fs.PathError{Op: "inspect", Path: paths.Join(d.Path(), name), Err: fsys.ErrMountPoint}
	}
	if st.Mode.IsRegular() && st.Size <= HashLimit {
		return ofSmallFile(d, name, st)
	}
	state := StateOf(st)
	switch {
	case st.Mode.IsDir():
		err = ofTree(ctx, d, name, st.Volume, opts, &state)
	case fsys.IsLink(st.Mode):
		var target string
		target, err = d.Readlink(name)
		sum := sha256.Sum256([]byte(target))
		state.Content = hex.EncodeToString(sum[:])
		state.Seal = state.Content
	case st.Mode.IsRegular() && opts.Deep:
		var sum []byte
		sum, err = hashSparse(ctx, d, name, nil)
		state.Content = hex.EncodeToString(sum)
	}
	return state, err
}

// StateOf returns as much of a State as is known without reading anything.
func StateOf(st fsys.Stat) State {
	state := unsealed(st)
	if st.Mode.IsDir() {
		state.Identity = fmt.Sprintf("%d@%d", st.Inode, st.Born)
	} else {
		state.Seal = fmt.Sprintf("%d/%d/%d/%d", st.Size, st.Mtime, st.Ctime, st.Inode)
	}
	return state
}

func unsealed(st fsys.Stat) State {
	state := State{Mode: st.Mode, Links: st.Links, ModTime: st.Mtime, Inode: st.Inode}
	if !st.Mode.IsDir() {
		state.Files = 1
		state.Bytes = st.Size
	}
	return state
}

// ofSmallFile knows a file by its SHA-256.
func ofSmallFile(d *fsys.Dir, name string, st fsys.Stat) (State, error) {
	h := sha256.New()
	err := d.HashFile(name, st.Size, h)
	if errors.Is(err, fs.ErrPermission) {
		return StateOf(st), nil // it can be moved unread, and is then known as a large file is
	}
	if err != nil {
		return State{}, err
	}
	state := unsealed(st)
	state.Content = hex.EncodeToString(h.Sum(nil))
	state.Seal = state.Content
	return state, nil
}

// blockSize is part of hashSparse's digest, and so of the stored format.
const blockSize = 256 << 10

var blocks = sync.Pool{New: func() any { return new([blockSize]byte) }}

// hashSparse appends to b a digest of a file's content that costs nothing for
// its holes: it covers each block that is not all zeros, with its offset.
func hashSparse(ctx context.Context, d *fsys.Dir, name string, b []byte) ([]byte, error) {
	f, st, err := d.Open(name)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	block := blocks.Get().(*[blockSize]byte)
	defer blocks.Put(block)
	h := sha256.New()
	for offset := int64(0); ; offset += blockSize {
		start := f.NextData(offset, st.Size)
		if start >= st.Size {
			h.Write(binary.BigEndian.AppendUint64(nil, uint64(st.Size)))
			return h.Sum(b), nil
		}
		offset = start - start%blockSize
		data := block[:min(blockSize, st.Size-offset)]
		_, err := f.ReadAt(data, offset)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, err
		}
		if bytes.Count(data, []byte{0}) < len(data) {
			h.Write(binary.BigEndian.AppendUint64(nil, uint64(offset)))
			h.Write(data)
		}
	}
}
