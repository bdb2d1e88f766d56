package pending

import (
	"encoding/binary"
	"fmt"

	"github.com/filegov/filegov/internal/disk/codec"
)

// chunkSize bounds a stored value. bbolt rewrites a whole leaf to change one
// key in it, so a large value would be rewritten along with its neighbours.
const chunkSize = 16 << 10

func chunkKey(key string, i int) string {
	return string(binary.BigEndian.AppendUint32([]byte(key), uint32(i)))
}

// associated returns what is authenticated with a value: its key, and the
// request that it is a part of, if any.
func associated(key string, owner *row) []byte {
	if owner == nil {
		return []byte(key)
	}
	return appendTexts([]byte(key), string(owner.ID), owner.Scope.Org, owner.Scope.Agent, owner.Scope.Run)
}

// putSealed encrypts plain under a key that is free or holds a single chunk.
// It can be read back only under the same key and owner.
func (tx *Tx) putSealed(key string, owner *row, plain []byte) error {
	sealed := tx.store.keys.cipher.Seal(nil, nil, plain, associated(key, owner))
	for i := 0; ; i++ {
		n := min(len(sealed), chunkSize)
		if err := tx.table.put(chunkKey(key, i), sealed[:n]); err != nil || n < chunkSize {
			return err
		}
		sealed = sealed[n:]
	}
}

// getSealed reads a value that must be there. An error calls it name.
func (tx *Tx) getSealed(key string, owner *row, name label) ([]byte, error) {
	var sealed []byte
	for i := 0; len(sealed) == i*chunkSize; i++ {
		more, found, err := tx.table.get(sealed, chunkKey(key, i))
		if err != nil {
			return nil, err
		}
		if !found {
			return nil, tx.damaged("%v is missing", name)
		}
		sealed = more
	}
	plain, err := tx.store.keys.cipher.Open(sealed[:0], nil, sealed, associated(key, owner))
	if err != nil {
		return nil, tx.damaged("%v was altered", name)
	}
	return plain, nil
}

// getValue is getSealed for an encoded value.
func (tx *Tx) getValue(key string, owner *row, name label, value any) error {
	plain, err := tx.getSealed(key, owner, name)
	if err == nil && codec.Decode(plain, value) != nil {
		return tx.damaged("%v is malformed", name)
	}
	return err
}

// replaceSealed is putSealed for a key that may hold a value of any length.
func (tx *Tx) replaceSealed(key string, owner *row, plain []byte) error {
	if err := tx.deleteSealed(key); err != nil {
		return err
	}
	return tx.putSealed(key, owner, plain)
}

// has reports whether any key starts with prefix.
func (tx *Tx) has(prefix string) (bool, error) {
	key, err := tx.table.first(prefix, prefix)
	return key != "", err
}

func (tx *Tx) deleteSealed(key string) error {
	for chunk, err := range tx.table.keys(key) {
		if err != nil {
			return err
		}
		if err := tx.table.delete(chunk); err != nil {
			return err
		}
	}
	return nil
}

// A label names a stored value in an error, and costs nothing until then.
type label struct {
	what   string
	number uint64 // 0 for none
}

func (l label) String() string {
	if l.number == 0 {
		return l.what
	}
	return fmt.Sprintf("%s %d", l.what, l.number)
}
