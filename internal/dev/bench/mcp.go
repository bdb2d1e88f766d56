//go:build linux

package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

func serveTools(w *workspace) round {
	w.create("note.txt")
	return func() []sample {
		var ours, theirs session
		w.inTurn(func() {
			ours = w.converse(w.command(w.binary, "mcp"), "request_overwrite", func(result []byte, _ string) bool {
				return bytes.Contains(result, []byte(`"pending"`)) && !bytes.Contains(result, []byte(`"repeated"`))
			})
		}, func() {
			theirs = w.converse(w.command(w.programs[filesystemServer], w.root), "write_file", func(_ []byte, content string) bool {
				written, _ := os.ReadFile(filepath.Join(w.root, "note.txt"))
				return string(written) == content
			})
		})
		return []sample{
			times("MCP, from start to the first tool result", ours.first, "server-filesystem", theirs.first),
			memory("MCP, resident memory then", ours.resident, "server-filesystem", theirs.resident),
			times("MCP `request_overwrite` of 1 KiB, durable", ours.call, "its `write_file`", theirs.call),
		}
	}
}

// A session is what one run of an MCP server cost.
type session struct {
	first, call time.Duration
	resident    kibibytes
}

// converse starts a server and has it write note.txt again and again.
func (w *workspace) converse(cmd *exec.Cmd, tool string, worked func(result []byte, content string) bool) (s session) {
	in, err := cmd.StdinPipe()
	w.check(err)
	out, err := cmd.StdoutPipe()
	w.check(err)
	start := time.Now()
	if w.err == nil {
		w.check(cmd.Start())
	}
	if w.err != nil {
		return s
	}
	defer func() {
		in.Close()
		w.check(cmd.Wait())
	}()
	c := &connection{w: w, in: in, out: bufio.NewReader(out)}
	c.call("initialize", json.RawMessage(`{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"bench","version":"1"}}`))
	_, err = fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	w.check(err)
	calls := make([]time.Duration, 1+w.scaled(200))
	for i := 0; i < len(calls) && w.err == nil; i++ {
		content := strings.Repeat(fmt.Sprintf("%-19s %5d %5d\n", tool, w.round, i), 32)
		var result []byte
		result, calls[i] = c.call("tools/call", w.encode(map[string]any{
			"name": tool, "arguments": map[string]string{"path": filepath.Join(w.root, "note.txt"), "content": content},
		}))
		if i == 0 {
			s.first, s.resident = time.Since(start), procSize(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid), "VmRSS")
			w.expect(s.resident > 0, "the memory of %s cannot be read", cmd.Path)
		}
		w.expect(worked(result, content), "%s did not do its work: %.500s", tool, result)
	}
	s.call = median(calls[1:])
	return s
}

// A connection speaks bare JSON-RPC: a full client's time would count on both
// sides and flatter the slower one.
type connection struct {
	w   *workspace
	in  io.Writer
	out *bufio.Reader
	id  int
}

func (c *connection) call(method string, params json.RawMessage) (json.RawMessage, time.Duration) {
	c.id++
	start := time.Now()
	_, err := fmt.Fprintf(c.in, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.id, method, params)
	for c.w.check(err); c.w.err == nil; {
		line, err := c.out.ReadBytes('\n')
		took := time.Since(start)
		c.w.expect(err == nil, "the server ended before it answered %s", method)
		var response struct {
			ID     int
			Result json.RawMessage
		}
		if c.w.check(json.Unmarshal(line, &response)); response.ID == c.id {
			c.w.expect(response.Result != nil, "%s failed: %s", method, line)
			return response.Result, took
		}
	}
	return nil, 0
}
