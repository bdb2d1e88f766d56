package pending

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"time"

	"github.com/filegov/filegov/internal/codec"
)

const (
	formatVersion = 1
	bucketName    = "filegov"
)

// Keys and key prefixes. What concerns live requests sorts together, away from
// the history, so that a transaction writes few pages however long that gets.
const (
	formatKey    = "!format"
	headKey      = "!head"
	countPrefix  = "#"
	dueIndex     = "$"
	workingIndex = "%"
	ownerIndex   = "&"
	livePrefix   = "+"
	statusIndex  = "-"
	printIndex   = "F"
	logPrefix    = "L"
)

const numberSize = 8

func ascending(n uint64) string  { return string(binary.BigEndian.AppendUint64(nil, n)) }
func descending(n uint64) string { return ascending(^n) }

func eventKey(seq uint64) string { return logPrefix + ascending(seq) + "e" }
func recordKey(n uint64) string  { return logPrefix + ascending(n) + "r" }
func previewKey(n uint64) string { return logPrefix + ascending(n) + "p" }
func sealKey(n uint64) string    { return livePrefix + ascending(n) + "s" }
func contentKey(n uint64) string { return livePrefix + ascending(n) + "c" }

func ownerKey(file string, n uint64) string { return ownerIndex + file + descending(n) }

func statusPrefix(s Status) string { return statusIndex + string(s) + "\x00" }

func duePrefix(t time.Time) string {
	return dueIndex + ascending(uint64(t.Unix())+1<<63) + ascending(uint64(t.Nanosecond()))
}

func (k *keyring) countKey(s Scope) string { return countPrefix + k.blind(codec.Encode(s.fields)) }

func (k *keyring) printPrefix(fingerprint string) string {
	return printIndex + k.blind([]byte(fingerprint))
}

// A row is a Record as it is stored.
type row struct {
	Record
	number     uint64 // the Seq of the event that added it
	entered    uint64 // the Seq of the event that set its status
	hasContent bool
}

// binding is what ties a part to its request.
func (r *row) binding(c *codec.Codec) {
	codec.Text(c, &r.ID)
	r.Scope.fields(c)
}

func (r *row) statusKey() string {
	return statusPrefix(r.Status) + descending(r.entered) + descending(r.number)
}

// indexKeys returns every index entry that follows from the row.
func (r *row) indexKeys(k *keyring) []string {
	n := descending(r.number)
	keys := []string{string(r.ID) + n, r.statusKey()}
	if r.Fingerprint != "" {
		keys = append(keys, k.printPrefix(r.Fingerprint)+n)
	}
	if r.Status.expires() {
		keys = append(keys, duePrefix(r.Expires)+n)
	}
	if r.Working != "" {
		keys = append(keys, workingIndex+n)
	}
	for _, t := range r.allTokens() {
		keys = append(keys, string(t)+n)
	}
	return keys
}

// formatStamp names a format and a key. Its checksum tells a flipped bit from a
// newer format or another key, which call for different remedies.
func formatStamp(version uint32, keyCheck []byte) []byte {
	stamp := append(binary.BigEndian.AppendUint32(nil, version), keyCheck...)
	return binary.BigEndian.AppendUint32(stamp, crc32.ChecksumIEEE(stamp))
}

func (tx *Tx) checkFormat() error {
	stamp, _, err := tx.table.get(nil, formatKey)
	if err != nil {
		return err
	}
	if len(stamp) < 8 {
		return tx.damaged("its format version is missing")
	}
	version, keyCheck := binary.BigEndian.Uint32(stamp), stamp[4:len(stamp)-4]
	switch s := tx.store; {
	case !bytes.Equal(stamp, formatStamp(version, keyCheck)):
		return tx.damaged("its format version and key check fail their checksum")
	case version > formatVersion:
		return errorf(ErrVersion, "%q has format %d and this program reads format %d; upgrade filegov", s.path, version, formatVersion)
	case !bytes.Equal(keyCheck, s.keys.check):
		return errorf(ErrKey, "%q is not the key that %q was made with; restore that key", s.keyFile, s.path)
	}
	return nil
}
