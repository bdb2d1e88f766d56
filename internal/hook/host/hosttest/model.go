//go:build hosts

package hosttest

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/filegov/filegov/internal/hook/connect"
)

const (
	mcpServer = connect.Name
	dummyKey  = "dummy"
)

// A driver knows how to start one host, and how its model speaks.
type driver interface {
	launch(s *Session, modelURL string) (argv, env []string)

	shell(command string) toolCall
	write(path, content string) []toolCall
	edit(path, from, to string) []toolCall
	mcp(tool string, args Args) toolCall

	// read returns the latest tool result in a request to the model. Hosts also
	// ask the model for titles and the like; those requests are not turns.
	read(request []byte) (result string, isTurn bool, err error)
	// events returns a reply that makes the call, or ends the turn if it is nil.
	events(id int64, call *toolCall) []event
}

// An event is one server-sent event.
type event = map[string]any

// A turn is the host waiting for the model to say what to do next.
type turn struct {
	request []byte
	result  string
	answer  chan *toolCall // nil ends the turn
}

// A model is the HTTP server that a host takes for its model.
type model struct {
	driver driver
	turns  chan turn
	done   <-chan struct{}
	lastID atomic.Int64
}

func newModel(d driver, done <-chan struct{}) *model {
	return &model{driver: d, turns: make(chan turn), done: done}
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(r.Body)
	if err != nil || r.Method != http.MethodPost {
		http.NotFound(w, r)
		return
	}
	if strings.Contains(r.URL.Path, "count") {
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprint(w, `{"input_tokens": 1, "totalTokens": 1}`)
		return
	}
	result, isTurn, err := m.driver.read(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	var call *toolCall
	if isTurn {
		call = m.ask(body, result)
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, e := range m.driver.events(m.lastID.Add(1), call) {
		if kind, ok := e["type"]; ok {
			fmt.Fprintf(w, "event: %s\n", kind)
		}
		fmt.Fprintf(w, "data: %s\n\n", marshal(e))
	}
}

// ask hands a turn to the script, and returns its answer.
func (m *model) ask(request []byte, result string) *toolCall {
	t := turn{request: request, result: result, answer: make(chan *toolCall, 1)}
	select {
	case m.turns <- t:
	case <-m.done:
	}
	select {
	case call := <-t.answer:
		return call
	case <-m.done:
		return nil
	}
}

func marshal(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// textOf flattens content that is either a string or a list of text parts.
func textOf(content json.RawMessage) string {
	var text string
	if json.Unmarshal(content, &text) == nil {
		return text
	}
	var parts []struct{ Text string }
	if json.Unmarshal(content, &parts) != nil {
		return string(content)
	}
	var texts []string
	for _, part := range parts {
		texts = append(texts, part.Text)
	}
	return strings.Join(texts, "\n")
}
