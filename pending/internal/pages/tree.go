package pages

import (
	"bytes"
	"slices"
)

// A node is a page of the B+tree that has been checked.
type node struct {
	first, last string // its own lowest and highest key
	limit       string // every key below it sorts before this; "" for no limit
	size        int    // elements

	// Branches only.
	keys     []string
	ids      []uint64
	children []*node // nil until checked
}

func (n *node) isBranch() bool { return n.children != nil }

// slot returns the index of the child that key belongs in.
func (n *node) slot(key string) int {
	i, exact := slices.BinarySearch(n.keys, key)
	if exact {
		return i
	}
	return max(i-1, 0)
}

// parseNode checks that a page's elements are packed, in order and inside it.
// Only the page that lists buckets may flag its elements as such.
func parseNode(page []byte, leafFlags uint64) (n *node, ok bool) {
	kind := u16(page[8:])
	count := u16(page[10:])
	end := headerSize + count*elementSize
	size := uint64(len(page))
	if end > size || (kind != leafPage && (kind != branchPage || count == 0)) {
		return nil, false
	}
	n = &node{size: int(count)}
	var branchText string // one copy for all keys
	if kind == branchPage {
		branchText = string(page)
		n.keys = make([]string, count)
		n.ids = make([]uint64, count)
		n.children = make([]*node, count)
	}
	var previous []byte
	for i := range count {
		at := headerSize + i*elementSize
		e := page[at:]
		offset := u32(e)
		keyLen := u32(e[4:])
		var valueLen uint64
		if kind == leafPage {
			if u32(e) != leafFlags {
				return nil, false
			}
			offset = u32(e[4:])
			keyLen = u32(e[8:])
			valueLen = u32(e[12:])
		}
		if at+offset != end || end+keyLen+valueLen > size {
			return nil, false
		}
		key := page[end : end+keyLen]
		if bytes.Compare(previous, key) >= 0 {
			return nil, false
		}
		if i == 0 {
			n.first = string(key)
		}
		if kind == branchPage {
			n.keys[i] = branchText[end : end+keyLen]
			n.ids[i] = u64(e[8:])
		}
		previous = key
		end += keyLen + valueLen
	}
	n.last = string(previous)
	// A page that claims more room than it needs would free its neighbours.
	return n, size-end <= Size
}

func (p *Checker) loadNode(id uint64) (*node, error) {
	page, err := p.claim(id, maxTreeSpan)
	if err != nil {
		return nil, err
	}
	n, ok := parseNode(page, 0)
	if !ok {
		return nil, p.malformed(id)
	}
	return n, nil
}

// loadBucket finds the tree's root on the page that lists buckets.
func (p *Checker) loadBucket(id uint64, name string) error {
	const bucketFlag = 1
	page, err := p.claim(id, 1)
	if err != nil {
		return err
	}
	list, ok := parseNode(page, bucketFlag)
	if !ok || list.isBranch() || list.first != name {
		return p.damaged("page %d does not hold filegov's bucket", id)
	}
	element := page[headerSize:]
	bucket := element[u32(element[4:])+u32(element[8:]):][:u32(element[12:])]
	if len(bucket) < bucketSize {
		return p.malformed(id)
	}
	if root := u64(bucket); root != 0 {
		p.root, err = p.loadNode(root)
		return err
	}
	// A small bucket has its one leaf inline.
	if len(bucket) < bucketSize+headerSize {
		return p.malformed(id)
	}
	p.root, ok = parseNode(bucket[bucketSize:], 0)
	if !ok || p.root.isBranch() {
		return p.malformed(id)
	}
	return nil
}

func (p *Checker) child(parent *node, i int) (*node, error) {
	if n := parent.children[i]; n != nil {
		return n, nil
	}
	n, err := p.loadNode(parent.ids[i])
	if err != nil {
		return nil, err
	}
	n.limit = parent.limit
	if i+1 < parent.size {
		n.limit = parent.keys[i+1]
	}
	if n.first != parent.keys[i] || (n.limit != "" && n.last >= n.limit) {
		return nil, p.damaged("page %d is out of place", parent.ids[i])
	}
	parent.children[i] = n
	return n, nil
}

// CheckPath checks the way to the leaf that key belongs in.
func (p *Checker) CheckPath(key string) error {
	_, err := p.leafOf(key)
	return err
}

func (p *Checker) leafOf(key string) (leaf *node, err error) {
	for leaf = p.root; err == nil && leaf.isBranch(); {
		leaf, err = p.child(leaf, leaf.slot(key))
	}
	return leaf, err
}

// CheckSeek also checks the next leaf, if a seek would run on into it.
func (p *Checker) CheckSeek(key string) error {
	leaf, err := p.leafOf(key)
	if err == nil && key > leaf.last && leaf.limit != "" {
		err = p.CheckPath(leaf.limit)
	}
	return err
}

// CheckAround checks the way to key and the pages on both sides of it, which a
// delete may merge with.
func (p *Checker) CheckAround(key string) (err error) {
	var left, right *node
	for n := p.root; n.isBranch(); {
		i := n.slot(key)
		if i > 0 {
			left, err = p.child(n, i-1)
		} else if left != nil && left.isBranch() {
			left, err = p.child(left, left.size-1)
		}
		if err != nil {
			return err
		}
		if i+1 < n.size {
			right, err = p.child(n, i+1)
		} else if right != nil && right.isBranch() {
			right, err = p.child(right, 0)
		}
		if err != nil {
			return err
		}
		if n, err = p.child(n, i); err != nil {
			return err
		}
	}
	return nil
}

// checkBelow checks a whole subtree and returns the number of its keys.
func (p *Checker) checkBelow(n *node) (keys int, err error) {
	if !n.isBranch() {
		return n.size, nil
	}
	for i := range n.children {
		child, err := p.child(n, i)
		if err != nil {
			return 0, err
		}
		below, err := p.checkBelow(child)
		if err != nil {
			return 0, err
		}
		keys += below
	}
	return keys, nil
}
