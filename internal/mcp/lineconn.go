package mcp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// A lineConn carries one JSON-RPC message a line. The SDK's own stdio transport
// ends the session, without a word, at the first line that it cannot decode, and
// abandons the requests in progress when its input ends.
type lineConn struct {
	in       *bufio.Reader
	incoming chan jsonrpc.Message
	closed   chan struct{}
	close    func()
	written  chan struct{} // signalled after each write

	writing sync.Mutex
	out     io.Writer

	mu      sync.Mutex
	owed    map[jsonrpc.ID]bool // the client's requests that have no answer yet
	awaited map[jsonrpc.ID]bool // our requests that have no answer yet
	err     error               // why the connection closed, if not by EOF or Close
}

func newLineConn(in io.Reader, out io.Writer) *lineConn {
	c := &lineConn{
		in: bufio.NewReaderSize(in, 64<<10), out: out,
		incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), written: make(chan struct{}, 1),
		owed: map[jsonrpc.ID]bool{}, awaited: map[jsonrpc.ID]bool{},
	}
	c.close = sync.OnceFunc(func() { close(c.closed) })
	return c
}

// Connect makes a lineConn its own sdk.Transport.
func (c *lineConn) Connect(context.Context) (sdk.Connection, error) {
	go func() { // Read must end with its context, and a read from c.in cannot be interrupted
		defer c.close()
		err := c.receive()
		c.drain()
		if !errors.Is(err, io.EOF) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.err = err
		}
	}()
	return c, nil
}

func (c *lineConn) receive() error {
	for {
		line, err := readLine(c.in)
		switch msg, refusal := line.decode(); {
		case refusal != nil:
			data, encodeErr := json.Marshal(refusal)
			if err := errors.Join(encodeErr, c.writeLine(data)); err != nil {
				return err
			}
		case msg != nil && !c.deliver(msg):
			return io.EOF
		}
		if err != nil {
			return err
		}
	}
}

// deliver hands msg to Read, and reports whether the connection is still open.
func (c *lineConn) deliver(msg jsonrpc.Message) bool {
	c.track(msg, c.owed, c.awaited)
	select {
	case c.incoming <- msg:
		return true
	case <-c.closed:
		return false
	}
}

// track notes that a message opens one of its sender's calls, or answers one of the other side's.
func (c *lineConn) track(msg jsonrpc.Message, senders, others map[jsonrpc.ID]bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch msg := msg.(type) {
	case *jsonrpc.Request:
		if msg.IsCall() && msg.Method != "subscriptions/listen" { // which lasts as long as the session
			senders[msg.ID] = true
		}
	case *jsonrpc.Response:
		delete(others, msg.ID)
	}
}

// drain waits until every request has its answer. The client can no longer answer
// questions of ours, which would hold those up, so it fails them.
func (c *lineConn) drain() {
	for {
		c.writing.Lock() // an answer that is half written is still owed
		c.mu.Lock()
		done := len(c.owed) == 0
		var failed []jsonrpc.Message
		for id := range c.awaited {
			failed = append(failed, &jsonrpc.Response{ID: id, Error: io.ErrUnexpectedEOF})
		}
		c.mu.Unlock()
		c.writing.Unlock()
		if done {
			return
		}
		for _, msg := range failed {
			c.deliver(msg)
		}
		select {
		case <-c.written:
		case <-c.closed:
			return
		}
	}
}

func (c *lineConn) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case msg := <-c.incoming:
		return msg, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.closed:
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.err != nil {
		return nil, c.err
	}
	return nil, io.EOF
}

func (c *lineConn) Write(_ context.Context, msg jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(msg)
	if err != nil {
		return err
	}
	// Tracked first, since the client may reuse an id as soon as it has the answer.
	c.writing.Lock()
	defer c.writing.Unlock()
	c.track(msg, c.awaited, c.owed)
	_, err = c.out.Write(append(data, '\n'))
	select {
	case c.written <- struct{}{}:
	default:
	}
	return err
}

func (c *lineConn) writeLine(data []byte) error {
	c.writing.Lock()
	defer c.writing.Unlock()
	_, err := c.out.Write(append(data, '\n'))
	return err
}

func (c *lineConn) Close() error {
	c.close()
	return nil
}

func (c *lineConn) SessionID() string { return "" }
