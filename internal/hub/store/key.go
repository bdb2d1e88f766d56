package store

import (
	"crypto/cipher"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"

	"golang.org/x/crypto/chacha20poly1305"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/failure"
)

const (
	keyCheck = "key check"
	hintKey  = "nothing was changed; give --key the file that this database was set up with, from another copy of the hub or from a backup"
)

// A Key encrypts with XChaCha20-Poly1305, whose nonces are long enough to draw at random for ever.
type Key struct{ aead cipher.AEAD }

// keyFor reads the key that opens check. If there is no check yet, it may make one.
func keyFor(file string, check []byte) (Key, error) {
	if _, err := os.Lstat(file); errors.Is(err, fs.ErrNotExist) {
		if check != nil {
			return Key{}, failure.New(governor.CodeDamaged, hintKey, "the key %q does not exist, and the database is encrypted with one", file)
		}
		secret := make([]byte, chacha20poly1305.KeySize)
		rand.Read(secret)
		if err := durable.WriteFile(file, []byte(hex.EncodeToString(secret)+"\n"), 0o600); err != nil {
			return Key{}, failure.New(governor.CodeFailed, "give --key a path in a directory that you can write to", "cannot make the key: %v", err)
		}
	}
	key, err := readKey(file)
	if err != nil || check == nil {
		return key, err
	}
	if _, err := key.Open(keyCheck, check); err != nil {
		return Key{}, failure.New(governor.CodeDamaged, hintKey, "%q is the wrong key for this database", file)
	}
	return key, nil
}

func readKey(file string) (Key, error) {
	text, err := os.ReadFile(file)
	if err != nil {
		return Key{}, failure.New(governor.CodeFailed, "nothing was changed; check the file's owner and mode", "cannot read the key: %v", err)
	}
	digits, _ := config.CleanSecret(string(text))
	secret, hexErr := hex.DecodeString(digits)
	aead, err := chacha20poly1305.NewX(secret)
	if hexErr != nil || err != nil {
		return Key{}, failure.New(governor.CodeDamaged, hintKey, "%q is not a hub's key, which is 64 hex digits", file)
	}
	return Key{aead}, nil
}

// Seal encrypts plain for one place, such as a column of a row. It does not open elsewhere.
func (k Key) Seal(place string, plain []byte) []byte {
	nonce := make([]byte, k.aead.NonceSize(), k.aead.NonceSize()+len(plain)+k.aead.Overhead())
	rand.Read(nonce)
	return k.aead.Seal(nonce, nonce, plain, []byte(place))
}

// Open reverses Seal.
func (k Key) Open(place string, sealed []byte) ([]byte, error) {
	if size := k.aead.NonceSize(); len(sealed) >= size {
		if plain, err := k.aead.Open(nil, sealed[:size], sealed[size:], []byte(place)); err == nil {
			return plain, nil
		}
	}
	return nil, failure.New(governor.CodeDamaged, "restore the hub's database from a backup", "the stored %s has been altered", place)
}

func seal[Value any](k Key, place string, v Value) []byte { return k.Seal(place, codec.Encode(v)) }

// unseal returns the zero Value for a column that is NULL.
func unseal[Value any](k Key, place string, sealed []byte) (Value, error) {
	var v Value
	if sealed == nil {
		return v, nil
	}
	plain, err := k.Open(place, sealed)
	if err == nil {
		err = codec.Decode(plain, &v)
	}
	return v, err
}
