// Package pages checks each page of a bbolt file before bbolt reads it.
//
// bbolt believes its pages. One flipped bit can make a page its own child or a
// billion pages long, and the stack overflow or failed allocation that follows
// ends the process: neither can be recovered from. Its own check runs in a
// goroutine where a fault is fatal too, and reads the whole file.
package pages

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"os"
	"slices"
)

// Size is that of a page.
const Size = 4096

// A DamageError says what is wrong with the file.
type DamageError struct{ error }

// Unwrap returns the cause.
func (d DamageError) Unwrap() error { return d.error }

// bbolt's file format, version 2, in the machine's byte order.
const (
	headerSize  = 16 // page id, kind, element count, pages that follow
	elementSize = 16
	bucketSize  = 16 // root page id, sequence

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
	longFreelist = 0xffff // the real count comes first in the list

	boltMagic   = 0xed0cdaed
	boltVersion = 2
	firstPage   = 2 // after the two meta pages
)

// maxTreeSpan is far more pages than a leaf of a few chunks takes.
const maxTreeSpan = 256

func u16(b []byte) uint64 { return uint64(binary.NativeEndian.Uint16(b)) }
func u32(b []byte) uint64 { return uint64(binary.NativeEndian.Uint32(b)) }
func u64(b []byte) uint64 { return binary.NativeEndian.Uint64(b) }

// A Checker checks the pages of one file during one transaction, each at most once.
type Checker struct {
	file       *os.File
	generation uint64
	count      uint64 // pages in use or free
	freelist   uint64
	free       []uint64 // sorted; empty until LoadFreelist
	used       map[uint64]struct{}
	root       *node
	buf        []byte
}

// Open checks the header of a file that has the one bucket, and the root of its tree.
func Open(f *os.File, bucket string) (*Checker, error) {
	p := &Checker{file: f, used: map[uint64]struct{}{}}
	root, err := p.loadMeta()
	if err != nil {
		return nil, err
	}
	return p, p.loadBucket(root, bucket)
}

// Generation returns the id of the file's last commit. It fails on a header that is being written.
func Generation(f *os.File) (uint64, error) {
	p := &Checker{file: f}
	_, err := p.loadMeta()
	return p.generation, err
}

// FreeBytes returns the size of the free pages, after LoadFreelist.
func (p *Checker) FreeBytes() int64 { return int64(len(p.free)) * Size }

// Count returns the number of pages, in use or free.
func (p *Checker) Count() uint64 { return p.count }

// InUse reports whether a page holds the header, or has been checked.
func (p *Checker) InUse(id uint64) bool {
	_, used := p.used[id]
	return used || id < firstPage
}

func (p *Checker) damaged(format string, args ...any) error {
	return DamageError{fmt.Errorf(format, args...)}
}

func (p *Checker) malformed(id uint64) error { return p.damaged("page %d is malformed", id) }

// read returns span pages, valid until the next read.
func (p *Checker) read(id, span uint64) ([]byte, error) {
	size := int(span * Size)
	p.buf = slices.Grow(p.buf[:0], size)[:size]
	if _, err := p.file.ReadAt(p.buf, int64(id*Size)); err != nil {
		return nil, p.damaged("cannot read page %d: %w", id, err)
	}
	return p.buf, nil
}

// loadMeta returns the id of the root page. Both meta pages must be sound:
// bbolt would pass over a bad one and silently forget the last commit. A power
// cut does not tear them, as each fits in one sector.
func (p *Checker) loadMeta() (root uint64, err error) {
	info, err := p.file.Stat()
	if err != nil {
		return 0, fmt.Errorf("cannot open the store: %w", err)
	}
	if info.Size() < firstPage*Size {
		return 0, p.damaged("it is cut short at %d bytes", info.Size())
	}
	both, err := p.read(0, firstPage)
	if err != nil {
		return 0, err
	}
	for page := range slices.Chunk(both, Size) {
		meta := page[headerSize:]
		sum := fnv.New64a()
		sum.Write(meta[:56])
		if u64(meta[56:]) != sum.Sum64() || u32(meta) != boltMagic || u32(meta[4:]) != boltVersion || u32(meta[8:]) != Size {
			return 0, p.damaged("its header is not valid")
		}
		if txid := u64(meta[48:]); txid >= p.generation {
			p.generation = txid
			root = u64(meta[16:])
			p.freelist = u64(meta[32:])
			p.count = u64(meta[40:])
		}
	}
	if uint64(info.Size())/Size < p.count {
		return 0, p.damaged("it is cut short at %d of %d bytes", info.Size(), p.count*Size)
	}
	return root, nil
}

// claim reads a page with those that continue it. Each may be claimed once, so
// no walk can loop.
func (p *Checker) claim(id, maxSpan uint64) ([]byte, error) {
	if id < firstPage || id >= p.count {
		return nil, p.damaged("it refers to page %d of %d", id, p.count)
	}
	page, err := p.read(id, 1)
	if err != nil {
		return nil, err
	}
	span := u32(page[12:]) + 1
	if u64(page) != id || span > min(maxSpan, p.count-id) {
		return nil, p.malformed(id)
	}
	for i := id; i < id+span; i++ {
		_, used := p.used[i]
		if _, free := slices.BinarySearch(p.free, i); used || free {
			return nil, p.damaged("page %d has two uses", i)
		}
		p.used[i] = struct{}{}
	}
	if span == 1 {
		return page, nil
	}
	return p.read(id, span)
}

// LoadFreelist checks the list of free pages, which a writer reads.
func (p *Checker) LoadFreelist() error {
	const idSize = 8
	page, err := p.claim(p.freelist, p.count*idSize/Size+2)
	if err != nil {
		return err
	}
	count, list := u16(page[10:]), page[headerSize:]
	if count == longFreelist {
		count, list = u64(list), list[idSize:]
	}
	if u16(page[8:]) != freelistPage || count > uint64(len(list)/idSize) {
		return p.malformed(p.freelist)
	}
	// bbolt sizes the list before it takes the list's own pages out of it.
	ownPages := uint64(len(page) / Size)
	if uint64(len(list))-count*idSize > Size+(ownPages+1)*idSize {
		return p.malformed(p.freelist)
	}
	p.free = make([]uint64, count)
	previous := uint64(firstPage - 1)
	for i := range p.free {
		id := u64(list[i*idSize:])
		if _, used := p.used[id]; used || id <= previous || id >= p.count {
			return p.malformed(p.freelist)
		}
		p.free[i] = id
		previous = id
	}
	return nil
}

// CheckAll checks every page of a file of which none is lost or used twice, and
// returns the number of keys.
func (p *Checker) CheckAll() (keys int, err error) {
	if err := p.LoadFreelist(); err != nil {
		return 0, err
	}
	if keys, err = p.checkBelow(p.root); err != nil {
		return 0, err
	}
	if known := uint64(firstPage + len(p.used) + len(p.free)); known != p.count {
		return 0, p.damaged("%d of its pages are neither in use nor free", p.count-known)
	}
	return keys, nil
}
