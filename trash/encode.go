package trash

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
)

// The MAC is the last member of the JSON object, and covers every byte before it.
const macOpening = ",\n \"mac\": \""

func (s *session) sign(body []byte) []byte {
	mac := hmac.New(sha256.New, s.key)
	mac.Write(body)
	return fmt.Appendf(nil, "%s%x\"\n}\n", macOpening, mac.Sum(nil))
}

// encode writes the long lists one entry a line: it is quicker than indenting,
// and grep shows a whole change.
func (s *session) encode(m *manifest) ([]byte, error) {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	header := *m
	header.Observed = nil
	header.Layers = nil
	header.Changes = nil
	enc.SetIndent("", " ")
	if err := enc.Encode(&header); err != nil {
		return nil, err
	}
	buf.Truncate(buf.Len() - len(",\n \"changes\": null\n}\n"))
	enc.SetIndent("", "")
	var err error
	if len(m.Observed) > 0 {
		err = encodeList(&buf, enc, "observed", m.Observed)
	}
	if len(m.Layers) > 0 && err == nil {
		err = encodeList(&buf, enc, "layers", m.Layers)
	}
	if err == nil {
		err = encodeList(&buf, enc, "changes", m.Changes)
	}
	return append(buf.Bytes(), s.sign(buf.Bytes())...), err
}

func encodeList[T any](buf *bytes.Buffer, enc *json.Encoder, name string, list []T) error {
	fmt.Fprintf(buf, ",\n %q: [\n", name)
	for i, entry := range list {
		if i > 0 {
			buf.Truncate(buf.Len() - 1)
			buf.WriteString(",\n")
		}
		buf.WriteString("  ")
		if err := enc.Encode(entry); err != nil {
			return err
		}
	}
	buf.WriteString(" ]")
	return nil
}

func (s *session) decode(data []byte, token Token) (*manifest, error) {
	end := bytes.LastIndex(data, []byte(macOpening))
	authentic := end >= 0 && hmac.Equal(data[end:], s.sign(data[:end]))
	var m manifest
	err := json.Unmarshal(data, &m)
	switch {
	case m.Format > formatVersion:
		return nil, fmt.Errorf("has format %d, and this filegov reads up to %d", m.Format, formatVersion)
	case err != nil:
		return nil, errors.New("is empty or garbled")
	case !authentic:
		return nil, errors.New("was edited, or written with another key")
	case m.Token != token:
		return nil, fmt.Errorf("belongs to %s", m.Token)
	}
	return &m, nil
}
