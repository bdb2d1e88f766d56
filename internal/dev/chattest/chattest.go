// Package chattest has stand-ins for Telegram and Slack, on loopback. They
// refuse what the services' documentation says that the services refuse, and
// fail the test when they do.
package chattest

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
	"unicode/utf16"
)

// A Message is what people see of a message.
type Message struct {
	Text    string // with any markup read
	Buttons []Button
	deleted bool
}

// A Button is a button of a message.
type Button struct{ Label, Data string }

// Data returns the data of the button with the label, or "".
func (m Message) Data(label string) string {
	if i := slices.IndexFunc(m.Buttons, func(b Button) bool { return b.Label == label }); i >= 0 {
		return m.Buttons[i].Data
	}
	return ""
}

// A Fault is a way to answer one call wrongly.
type Fault int

// The faults.
const (
	none       Fault = iota
	TooMany          // 429, asking for a second's pause
	Broken           // 500, with a page that repeats the request's address and token
	Silent           // no answer, and no effect
	Unanswered       // no answer, but the call takes effect
)

// A Chat is what the stand-ins have in common: one conversation.
type Chat struct {
	URL string
	t   testing.TB

	mu       sync.Mutex
	interval time.Duration
	lastSend time.Time
	messages []Message
	replies  []string
	shown    strings.Builder
	faults   []Fault
}

// start serves the stand-in until the test ends.
func (c *Chat) start(t testing.TB, interval time.Duration, serve http.HandlerFunc) {
	c.t = t
	c.interval = interval
	server := httptest.NewServer(wholeCalls(serve))
	t.Cleanup(server.Close)
	t.Cleanup(server.CloseClientConnections) // first, since a poll or a silent call would hold up Close
	c.URL = server.URL
}

// wholeCalls drops a call whose sender died while sending it, so that it is not taken for a malformed one.
func wholeCalls(serve http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if body, err := io.ReadAll(r.Body); err == nil {
			r.Body = io.NopCloser(bytes.NewReader(body))
			serve(w, r)
		}
	}
}

// EverShown returns the text of every reply, and of every version of every message.
func (c *Chat) EverShown() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.shown.String()
}

// Messages returns the messages in the order in which they were posted.
func (c *Chat) Messages() []Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.messages), func(m Message) bool { return m.deleted })
}

// Await returns the latest message that has all of texts, once there is one.
func (c *Chat) Await(texts ...string) (found Message) {
	c.t.Helper()
	c.Until("a message with "+strings.Join(texts, " and "), func() bool {
		for _, found = range slices.Backward(c.Messages()) {
			if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(found.Text, text) }) {
				return true
			}
		}
		return false
	})
	return found
}

// AwaitReply takes the replies to presses in turn, until one has text.
func (c *Chat) AwaitReply(text string) {
	c.t.Helper()
	c.Until("a reply with "+text, func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		i := slices.IndexFunc(c.replies, func(reply string) bool { return strings.Contains(reply, text) })
		c.replies = c.replies[i+1:]
		return i >= 0
	})
}

// Until waits for a condition, and stops the test if it does not come about.
func (c *Chat) Until(what string, holds func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.t.Fatalf("waited in vain for %s\nmessages: %+v\nreplies: %q", what, c.messages, c.replies)
		}
	}
}

// DeleteAll deletes every message, as a person may.
func (c *Chat) DeleteAll() {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i := range c.messages {
		c.messages[i].deleted = true
	}
}

// Fail answers the next posts and edits with faults, one each.
func (c *Chat) Fail(faults ...Fault) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, faults...)
}

// AwaitFaults returns once every fault has been met.
func (c *Chat) AwaitFaults() {
	c.t.Helper()
	c.Until("the faults to be met", func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		return len(c.faults) == 0
	})
}

// admit enforces the rate of posts and edits, and returns the next fault.
func (c *Chat) admit() Fault {
	c.mu.Lock()
	defer c.mu.Unlock()
	if since := time.Since(c.lastSend); since < c.interval {
		c.t.Errorf("a call came %v too soon", c.interval-since)
		return TooMany
	}
	fault := none
	if len(c.faults) > 0 {
		fault = c.faults[0]
		c.faults = c.faults[1:]
	}
	switch fault {
	case none:
		c.lastSend = time.Now()
	case TooMany:
		c.lastSend = time.Now().Add(time.Second - c.interval)
	}
	return fault
}

// send serves a post or an edit. tooMany writes the service's own 429.
func (c *Chat) send(w http.ResponseWriter, r *http.Request, tooMany func(), serve func(http.ResponseWriter)) {
	switch c.admit() {
	case TooMany:
		tooMany()
	case Broken:
		http.Error(w, "<html>cannot serve "+r.URL.Path+" for "+r.FormValue("token"), http.StatusInternalServerError)
	case Silent:
		<-r.Context().Done()
	case Unanswered:
		serve(discard{w})
		<-r.Context().Done()
	default:
		serve(w)
	}
}

type discard struct{ http.ResponseWriter }

func (discard) Write(p []byte) (int, error) { return len(p), nil }
func (discard) WriteHeader(int)             {}

// post returns the number of the new message, from 1.
func (c *Chat) post(m Message) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.messages = append(c.messages, m)
	c.shown.WriteString(m.Text + "\n")
	return len(c.messages)
}

func (c *Chat) edit(number int, m Message) (found, changed bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if number < 1 || number > len(c.messages) || c.messages[number-1].deleted {
		return false, false
	}
	old := c.messages[number-1]
	c.messages[number-1] = m
	c.shown.WriteString(m.Text + "\n")
	return true, old.Text != m.Text || !slices.Equal(old.Buttons, m.Buttons)
}

func (c *Chat) reply(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replies = append(c.replies, text)
	c.shown.WriteString(text + "\n")
}

// fits reports whether s has from 1 to most UTF-16 code units.
func fits(s string, most int) bool { return s != "" && len(utf16.Encode([]rune(s))) <= most }

func quote(s string) []byte {
	text, _ := json.Marshal(s) // a string always encodes
	return text
}
