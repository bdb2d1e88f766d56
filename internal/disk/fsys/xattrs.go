package fsys

import "iter"

// Meta reads the directory's metadata.
func (d *Dir) Meta() (Meta, error) { return readMeta(d.f, d.path) }

// Xattrs yields the name and value of each extended attribute.
func (m Meta) Xattrs() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, x := range m.xattrs {
			if !yield(x.name, x.value) {
				return
			}
		}
	}
}
