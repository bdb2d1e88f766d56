package mcp

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/filegov/filegov/internal/text/words"
)

// edge is how much is kept of each end of an oversized line, to find its id in.
const edge = 512

// A line is what a client sent as one message.
type line struct {
	data      []byte
	oversized bool // data has lost its middle
}

// readLine reads to the end of a line, however long, in bounded memory.
func readLine(r *bufio.Reader) (l line, err error) {
	for {
		part, err := r.ReadSlice('\n')
		l.data = append(l.data, part...)
		l.oversized = l.oversized || len(l.data) > maxMessage
		if l.oversized {
			l.data = append(l.data[:edge:edge], l.data[len(l.data)-edge:]...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return l, err
		}
	}
}

// A refusal answers a line that is not a message. Unlike the SDK's responses, it
// can have the null id that JSON-RPC asks for when the real one is unknown.
type refusal struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id"`
	Error   jsonrpc.Error   `json:"error"`
}

// decode returns a message or a refusal, or neither for a blank line.
func (l line) decode() (jsonrpc.Message, *refusal) {
	data, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), l.data) // it replaces what it cannot decode, and never fails
	data = bytes.TrimSpace(data)
	refuse := func(code int64, format string, args ...any) (jsonrpc.Message, *refusal) {
		return nil, &refusal{"2.0", findID(data), jsonrpc.Error{Code: code, Message: fmt.Sprintf(format, args...)}}
	}
	switch {
	case l.oversized:
		return refuse(jsonrpc.CodeInvalidRequest, "too_large: the message is over %s and nothing was parked; send edits, or several smaller requests", words.Size(maxMessage))
	case len(data) == 0:
		return nil, nil
	case !json.Valid(data):
		return refuse(jsonrpc.CodeParseError, "the line is not valid JSON; send each message as one line")
	case data[0] != '{':
		return refuse(jsonrpc.CodeInvalidRequest, "the line is not a JSON object; send one message a line, without batches")
	}
	msg, err := jsonrpc.DecodeMessage(data)
	if err != nil {
		return refuse(jsonrpc.CodeInvalidRequest, "the line is not a JSON-RPC 2.0 message: %.200s", err)
	}
	if resp, ok := msg.(*jsonrpc.Response); ok && resp.Result == nil && resp.Error == nil {
		return refuse(jsonrpc.CodeInvalidRequest, `the message has no "method"`)
	}
	return msg, nil
}

// findID returns the id of a message that cannot be decoded, if it comes before
// the damage or last of all, so that the client's call fails instead of timing out.
func findID(data []byte) json.RawMessage {
	const id = `(-?(?:0|[1-9]\d*)|"[\w .:/-]*")`
	if !bytes.HasPrefix(data, []byte("{")) {
		return nil
	}
	dec := json.NewDecoder(bytes.NewReader(data[:min(edge, len(data))]))
	for _, err := dec.Token(); err == nil && dec.More(); {
		var key json.Token
		var value json.RawMessage
		if key, err = dec.Token(); err == nil {
			err = dec.Decode(&value)
		}
		if err == nil && key == "id" && regexp.MustCompile(`^`+id+`$`).Match(value) {
			return value
		}
	}
	if last := regexp.MustCompile(`,\s*"id"\s*:\s*` + id + `\s*\}$`).FindSubmatch(data[max(0, len(data)-edge):]); last != nil {
		return last[1]
	}
	return nil
}
