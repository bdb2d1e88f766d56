package chattest

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/gorilla/websocket"
)

// The app and the channel of the stand-in for Slack.
const (
	SlackToken    = "xoxb-stand-in-slack-secret"
	SlackAppToken = "xapp-stand-in-slack-app-secret"
	SlackChannel  = "C77"
	slackTeam     = "T1"
)

// Slack stands in for the Web API and Socket Mode.
type Slack struct {
	Chat
	socket *websocket.Conn
	acked  map[string]bool // by the id of an envelope
}

// NewSlack starts a stand-in that takes one post or edit in each interval.
func NewSlack(t testing.TB, interval time.Duration) *Slack {
	s := &Slack{acked: map[string]bool{}}
	s.start(t, interval, s.serve)
	return s
}

// Press sends a press, and returns once it has been acknowledged.
func (s *Slack) Press(user, data string) { s.PressIn(SlackChannel, user, data) }

// PressIn is Press in any channel. A user of another workspace is "TEAM/USER".
func (s *Slack) PressIn(channel, user, data string) {
	s.t.Helper()
	team, id, foreign := strings.Cut(user, "/")
	if !foreign {
		team = slackTeam
		id = user
	}
	envelopeID := rand.Text()
	envelope := fmt.Appendf(nil, `{"type": "interactive", "envelope_id": %q, "payload": {"type": "block_actions", "team": {"id": %q}, "user": {"id": %q, "team_id": %q},
		"channel": {"id": %q}, "actions": [{"type": "button", "block_id": "b", "action_id": "a", "value": %s}]}}`, envelopeID, slackTeam, id, team, channel, quote(data))
	// The socket may belong to a process that has just been killed. A person would then press again.
	var tried *websocket.Conn
	s.Until("an acknowledgement", func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		if !s.acked[envelopeID] && s.socket != nil && s.socket != tried {
			tried = s.socket
			_ = tried.WriteMessage(websocket.TextMessage, envelope) // if this fails, the next socket gets it
		}
		return s.acked[envelopeID]
	})
}

// Disconnect drops the socket, as Slack does every few hours.
func (s *Slack) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.socket != nil {
		s.socket.Close()
		s.socket = nil
	}
}

func slackError(w http.ResponseWriter, code string) {
	fmt.Fprintf(w, `{"ok": false, "error": %q}`, code)
}

func (s *Slack) serve(w http.ResponseWriter, r *http.Request) {
	if r.URL.Path == "/socket" {
		s.serveSocket(w, r)
		return
	}
	want := SlackToken
	if r.URL.Path == "/apps.connections.open" {
		want = SlackAppToken
	}
	w.Header().Set("Content-Type", "application/json")
	if r.FormValue("token") != want && r.Header.Get("Authorization") != "Bearer "+want {
		slackError(w, "invalid_auth")
		return
	}
	switch r.URL.Path {
	case "/auth.test":
		fmt.Fprintf(w, `{"ok": true, "team": "Stand-in", "team_id": %q, "user": "filegov"}`, slackTeam)
	case "/apps.connections.open":
		fmt.Fprintf(w, `{"ok": true, "url": "ws://%s/socket"}`, r.Host)
	case "/chat.postEphemeral":
		if m, ok := s.read(w, r); ok {
			s.reply(m.Text)
			fmt.Fprint(w, `{"ok": true}`)
		}
	case "/chat.postMessage", "/chat.update":
		s.send(w, r, func() {
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		}, func(w http.ResponseWriter) { s.write(w, r) })
	default:
		slackError(w, "unknown_method")
	}
}

func (s *Slack) serveSocket(w http.ResponseWriter, r *http.Request) {
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer conn.Close()
	_ = conn.WriteMessage(websocket.TextMessage, []byte(`{"type": "hello"}`)) // the read below fails too
	s.mu.Lock()
	s.socket = conn
	s.mu.Unlock()
	for err == nil {
		var ack struct {
			EnvelopeID string `json:"envelope_id"`
		}
		err = conn.ReadJSON(&ack)
		s.mu.Lock()
		s.acked[ack.EnvelopeID] = true
		if err != nil && s.socket == conn {
			s.socket = nil
		}
		s.mu.Unlock()
	}
}

func (s *Slack) write(w http.ResponseWriter, r *http.Request) {
	m, ok := s.read(w, r)
	if !ok {
		return
	}
	var number int
	if r.URL.Path == "/chat.update" {
		number, _ = strconv.Atoi(r.FormValue("ts"))
		if found, _ := s.edit(number, m); !found {
			slackError(w, "message_not_found")
			return
		}
	} else {
		number = s.post(m)
	}
	fmt.Fprintf(w, `{"ok": true, "channel": %q, "ts": "%d"}`, SlackChannel, number)
}

func (s *Slack) read(w http.ResponseWriter, r *http.Request) (Message, bool) {
	m, err := readSlack(r)
	if err != nil {
		s.t.Errorf("Slack would refuse or garble this: %v\n%q", err, r.Form)
		slackError(w, "invalid_blocks")
	}
	return m, err == nil
}

type slackText struct {
	Type, Text string
	Emoji      *bool
}

// stays reports whether the text is shown as it is, and has at most so many characters.
func (t slackText) stays(most int) bool {
	return t.Type == "plain_text" && t.Emoji != nil && !*t.Emoji && fits(t.Text, most)
}

func readSlack(r *http.Request) (m Message, err error) {
	if r.FormValue("parse") != "none" || r.FormValue("link_names") != "" || r.FormValue("unfurl_links") != "false" || r.FormValue("unfurl_media") != "false" {
		return m, errors.New("parsing and previews must be off")
	}
	if text := r.FormValue("text"); !fits(text, 4000) || strings.ContainsAny(text, "<>@*_~`/") {
		return m, errors.New("the notification would not stay text")
	}
	var blocks []struct {
		Type     string
		Text     slackText
		Elements []struct {
			ActionID string `json:"action_id"`
			Value    string
			Text     slackText
		}
	}
	if err := json.Unmarshal([]byte(r.FormValue("blocks")), &blocks); err != nil {
		return m, err
	}
	if len(blocks) > 50 || utf8.RuneCountInString(fmt.Sprint(blocks)) > 13_000 {
		return m, errors.New("the blocks are too long")
	}
	for _, block := range blocks {
		if block.Type != "actions" {
			if !block.Text.stays(map[string]int{"header": 150, "section": 3000}[block.Type]) {
				return m, fmt.Errorf("bad %s", block.Type)
			}
			m.Text += block.Text.Text + "\n"
		}
		for _, e := range block.Elements {
			if len(block.Elements) > 25 || !fits(e.ActionID, 255) || !fits(e.Value, 2000) || !e.Text.stays(75) {
				return m, errors.New("bad button")
			}
			m.Buttons = append(m.Buttons, Button{e.Text.Text, e.Value})
		}
	}
	return m, nil
}
