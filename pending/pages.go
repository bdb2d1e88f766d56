package pending

import (
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"os"
	"slices"
)

// bbolt's file format, version 2, in the machine's byte order.
const (
	pageSize    = 4096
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

// pages vets each page of the file before bbolt reads it.
//
// bbolt believes its pages. One flipped bit can make a page its own child or a
// billion pages long, and the stack overflow or failed allocation that follows
// ends the process: neither can be recovered from. Its own check runs in a
// goroutine where a fault is fatal too, and reads the whole file.
type pages struct {
	file       *os.File
	generation uint64
	count      uint64 // pages in use or free
	freelist   uint64
	free       []uint64 // sorted; empty until loadFreelist
	used       map[uint64]struct{}
	root       *node
	buf        []byte
}

func openPages(f *os.File) (*pages, error) {
	p := &pages{file: f, used: map[uint64]struct{}{}}
	root, err := p.loadMeta()
	if err != nil {
		return nil, err
	}
	return p, p.loadBucket(root)
}

func (p *pages) damaged(format string, args ...any) error {
	return damaged(p.file.Name(), format, args...)
}

func (p *pages) malformed(id uint64) error { return p.damaged("page %d is malformed", id) }

// read returns span pages, valid until the next read.
func (p *pages) read(id, span uint64) ([]byte, error) {
	size := int(span * pageSize)
	p.buf = slices.Grow(p.buf[:0], size)[:size]
	if _, err := p.file.ReadAt(p.buf, int64(id*pageSize)); err != nil {
		return nil, p.damaged("cannot read page %d: %w", id, err)
	}
	return p.buf, nil
}

// loadMeta returns the id of the root page. Both meta pages must be sound:
// bbolt would pass over a bad one and silently forget the last commit. A power
// cut does not tear them, as each fits in one sector.
func (p *pages) loadMeta() (root uint64, err error) {
	info, err := p.file.Stat()
	if err != nil {
		return 0, fmt.Errorf("cannot open the store: %w", err)
	}
	if info.Size() < firstPage*pageSize {
		return 0, p.damaged("it is cut short at %d bytes", info.Size())
	}
	both, err := p.read(0, firstPage)
	if err != nil {
		return 0, err
	}
	for page := range slices.Chunk(both, pageSize) {
		meta := page[headerSize:]
		sum := fnv.New64a()
		sum.Write(meta[:56])
		if u64(meta[56:]) != sum.Sum64() || u32(meta) != boltMagic || u32(meta[4:]) != boltVersion || u32(meta[8:]) != pageSize {
			return 0, p.damaged("its header is not valid")
		}
		if txid := u64(meta[48:]); txid >= p.generation {
			p.generation, root, p.freelist, p.count = txid, u64(meta[16:]), u64(meta[32:]), u64(meta[40:])
		}
	}
	if uint64(info.Size())/pageSize < p.count {
		return 0, p.damaged("it is cut short at %d of %d bytes", info.Size(), p.count*pageSize)
	}
	return root, nil
}

// claim reads a page with those that continue it. Each may be claimed once, so
// no walk can loop.
func (p *pages) claim(id, maxSpan uint64) ([]byte, error) {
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

func (p *pages) loadFreelist() error {
	const idSize = 8
	page, err := p.claim(p.freelist, p.count*idSize/pageSize+2)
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
	ownPages := uint64(len(page) / pageSize)
	if uint64(len(list))-count*idSize > pageSize+(ownPages+1)*idSize {
		return p.malformed(p.freelist)
	}
	p.free = make([]uint64, count)
	previous := uint64(firstPage - 1)
	for i := range p.free {
		id := u64(list[i*idSize:])
		if _, used := p.used[id]; used || id <= previous || id >= p.count {
			return p.malformed(p.freelist)
		}
		p.free[i], previous = id, id
	}
	return nil
}

// vetAll vets every page of a file of which none is lost or used twice, and
// returns the number of keys.
func (p *pages) vetAll() (keys int, err error) {
	if err := p.loadFreelist(); err != nil {
		return 0, err
	}
	if keys, err = p.vetBelow(p.root); err != nil {
		return 0, err
	}
	if known := uint64(firstPage + len(p.used) + len(p.free)); known != p.count {
		return 0, p.damaged("%d of its pages are neither in use nor free", p.count-known)
	}
	return keys, nil
}
