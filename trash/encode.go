package trash

import (
	"bufio"
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"io"
)

// The MAC is the last member of the JSON object, and covers every byte before it.
const macOpening = ",\n \"mac\": \""

func (s *session) newMAC() hash.Hash { return hmac.New(sha256.New, s.key) }

// ending returns the last member and the closing brace, once mac has been given all before them.
func ending(mac hash.Hash) []byte {
	return fmt.Appendf(nil, "%s%x\"\n}\n", macOpening, mac.Sum(nil))
}

// encode writes the long lists one entry a line: it is quicker than indenting,
// and grep shows a whole change.
func (s *session) encode(to io.Writer, m *manifest) error {
	mac := s.newMAC()
	buffered := bufio.NewWriterSize(to, 64<<10)
	w := newManifestWriter(io.MultiWriter(mac, buffered))
	w.header(*m)
	if len(m.Observed) > 0 {
		writeList(w, "observed", m.Observed)
	}
	if len(m.Layers) > 0 {
		writeList(w, "layers", m.Layers)
	}
	writeList(w, "changes", m.Changes)
	w.write(ending(mac))
	if w.err != nil {
		return w.err
	}
	return buffered.Flush()
}

// A manifestWriter writes a manifest piece by piece, and keeps the first error.
type manifestWriter struct {
	to      io.Writer
	piece   bytes.Buffer
	encoder *json.Encoder // writes to piece
	err     error
}

func newManifestWriter(to io.Writer) *manifestWriter {
	w := &manifestWriter{to: to}
	w.encoder = json.NewEncoder(&w.piece)
	w.encoder.SetEscapeHTML(false)
	return w
}

func (w *manifestWriter) write(text []byte) {
	if w.err == nil {
		_, w.err = w.to.Write(text)
	}
}

// value writes before, and then v in JSON without the suffix that it ends in.
func (w *manifestWriter) value(before string, v any, suffix string) {
	w.piece.Reset()
	w.piece.WriteString(before)
	if w.err == nil {
		w.err = w.encoder.Encode(v)
	}
	w.write(bytes.TrimSuffix(w.piece.Bytes(), []byte(suffix)))
}

// header writes all but the long lists, and leaves the object open.
func (w *manifestWriter) header(m manifest) {
	m.Observed = nil
	m.Layers = nil
	m.Changes = nil
	w.encoder.SetIndent("", " ")
	w.value("", &m, ",\n \"changes\": null\n}\n")
	w.encoder.SetIndent("", "")
}

func writeList[T any](w *manifestWriter, name string, list []T) {
	w.write(fmt.Appendf(nil, ",\n %q: [", name))
	before := "\n  "
	for _, entry := range list {
		w.value(before, entry, "\n")
		before = ",\n  "
	}
	w.write([]byte("\n ]"))
}

// isAuthentic reports whether data ends in the MAC of all before that.
func (s *session) isAuthentic(data []byte) bool {
	end := bytes.LastIndex(data, []byte(macOpening))
	if end < 0 {
		return false
	}
	mac := s.newMAC()
	mac.Write(data[:end])
	return hmac.Equal(data[end:], ending(mac))
}

func (s *session) decode(data []byte, token Token) (*manifest, error) {
	var m manifest
	err := json.Unmarshal(data, &m)
	switch {
	case m.Format > formatVersion:
		return nil, fmt.Errorf("has format %d, and this filegov reads up to %d", m.Format, formatVersion)
	case err != nil:
		return nil, errors.New("is empty or garbled")
	case !s.isAuthentic(data):
		return nil, errors.New("was edited, or written with another key")
	case m.Token != token:
		return nil, fmt.Errorf("belongs to %s", m.Token)
	}
	return &m, nil
}
