package pending

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
)

const keySize = 32

// A keyring holds the master key and what is derived from it.
type keyring struct {
	master              []byte
	cipher              cipher.AEAD
	chain, index, check []byte
}

func readKey(path string) (*keyring, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errorf(ErrKey, "the key %q is missing, and the store cannot be read without it; restore it from a backup", path)
	}
	if err != nil {
		return nil, errorf(ErrKey, "cannot read the key: %w", err)
	}
	master, err := hex.AppendDecode(nil, bytes.TrimSpace(data))
	if err != nil || len(master) != keySize {
		return nil, errorf(ErrKey, "%q does not hold a key of 64 hex digits; restore it from a backup", path)
	}
	k := &keyring{master: master}
	k.chain = k.derive("chain")
	k.index = k.derive("index")
	k.check = k.derive("check")
	block, err := aes.NewCipher(k.derive("cipher"))
	if err != nil {
		return nil, err
	}
	k.cipher, err = cipher.NewGCMWithRandomNonce(block)
	return k, err
}

func (k *keyring) derive(purpose string) []byte {
	key, err := hkdf.Key(sha256.New, k.master, nil, "filegov/1/"+purpose, keySize)
	if err != nil {
		panic(err) // only sizes are refused, and these are constant
	}
	return key
}

// blind returns a stand-in for data that can be looked up but not guessed at.
func (k *keyring) blind(data []byte) string { return mac(k.index, data)[:16] }

func mac(key, data []byte) string {
	h := hmac.New(sha256.New, key)
	h.Write(data)
	return string(h.Sum(nil))
}

// Secret returns 32 bytes derived from the key, the same for the same purpose.
// They reveal nothing about the key or about any other purpose's secret.
func (s *Store) Secret(purpose string) []byte { return s.keys.derive("secret/" + purpose) }
