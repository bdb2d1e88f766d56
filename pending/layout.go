package pending

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"time"
)

const (
	formatVersion = 2
	bucketName    = "filegov"
)

// Keys and key prefixes. What concerns live requests sorts together, away from
// the history, so that a transaction writes few pages however long that gets.
const (
	formatKey        = "!format"
	headKey          = "!head"
	countPrefix      = "#"
	dueIndex         = "$"
	workingIndex     = "%"
	ownerIndex       = "&"
	livePrefix       = "+"
	statusIndex      = "-"
	fingerprintIndex = "F"
	jobIndex         = "J"
	logPrefix        = "L"
	runIndex         = "N"
	rootIndex        = "R"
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

func (k *keyring) countKey(s Scope) string {
	return countPrefix + k.blind(appendTexts(nil, s.Org, s.Agent, s.Run))
}

func (k *keyring) fingerprintPrefix(fingerprint string) string {
	return fingerprintIndex + k.blind([]byte(fingerprint))
}

func (k *keyring) runPrefix(run string) string {
	return runIndex + k.blind(appendTexts(nil, "run", run))
}
func (k *keyring) rootPrefix(root string) string {
	return rootIndex + k.blind(appendTexts(nil, "root", root))
}

// appendTexts puts its length before each text, so that no two lists look alike.
func appendTexts(buf []byte, texts ...string) []byte {
	for _, text := range texts {
		buf = append(binary.AppendUvarint(buf, uint64(len(text))), text...)
	}
	return buf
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
	case version < formatVersion:
		return errFormat1
	}
	return nil
}
