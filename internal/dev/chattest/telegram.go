package chattest

import (
	"encoding/json"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-telegram/bot/models"
)

// The bot and the chat of the stand-in for Telegram.
const (
	TelegramToken = "4242:stand-in-telegram-secret"
	TelegramChat  = "77"
)

// Telegram stands in for the Bot API.
type Telegram struct {
	Chat
	updates  []json.RawMessage // the id of each is its place, from 1
	first    int               // the first that is not confirmed
	conflict bool
}

// NewTelegram starts a stand-in that takes one post or edit in each interval.
func NewTelegram(t testing.TB, interval time.Duration) *Telegram {
	tg := &Telegram{}
	tg.start(t, interval, tg.serve)
	return tg
}

// Press sends a press, as a client can with any data.
func (tg *Telegram) Press(user, data string) { tg.PressIn(TelegramChat, user, data) }

// PressIn is Press in any chat.
func (tg *Telegram) PressIn(chat, user, data string) { tg.press("q", chat, user, data) }

// PressLongAgo is Press for one that has waited too long to be answered.
func (tg *Telegram) PressLongAgo(user, data string) { tg.press(lateQuery, TelegramChat, user, data) }

// lateQuery is the id of such a press.
const lateQuery = "late"

func (tg *Telegram) press(id, chat, user, data string) {
	tg.update(`"callback_query": {"id": %q, "from": {"id": %s}, "message": {"message_id": 1, "date": 1, "chat": {"id": %s}}, "data": %s}`, id, user, chat, quote(data))
}

// Write sends the bot a person's message.
func (tg *Telegram) Write(chat, user, text string) {
	tg.update(`"message": {"message_id": 1, "date": 1, "from": {"id": %s, "first_name": "User"}, "chat": {"id": %s}, "text": %s}`, user, chat, quote(text))
}

// SetConflict makes polls fail with 409, as when another program polls too.
func (tg *Telegram) SetConflict(on bool) {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	tg.conflict = on
}

func (tg *Telegram) update(format string, args ...any) {
	tg.mu.Lock()
	defer tg.mu.Unlock()
	tg.updates = append(tg.updates, fmt.Appendf(nil, `{"update_id": %d, %s}`, len(tg.updates)+1, fmt.Sprintf(format, args...)))
}

func result(w http.ResponseWriter, body string) { fmt.Fprintf(w, `{"ok": true, "result": %s}`, body) }

func botError(w http.ResponseWriter, status int, description string) {
	w.WriteHeader(status)
	fmt.Fprintf(w, `{"ok": false, "error_code": %d, "description": %s, "parameters": {"retry_after": 1}}`, status, quote(description))
}

func (tg *Telegram) serve(w http.ResponseWriter, r *http.Request) {
	_ = r.ParseMultipartForm(1 << 20)  // a method without parameters has no form
	_, _ = io.Copy(io.Discard, r.Body) // only then does the server notice a client that has gone
	method, known := strings.CutPrefix(r.URL.Path, "/bot"+TelegramToken+"/")
	switch {
	case !known:
		botError(w, http.StatusUnauthorized, "Unauthorized")
	case method == "getMe":
		result(w, `{"id": 4242, "is_bot": true, "username": "stand_in_bot"}`)
	case method == "getUpdates":
		tg.poll(w, r)
	case method == "answerCallbackQuery" && r.FormValue("callback_query_id") == lateQuery:
		botError(w, http.StatusBadRequest, "Bad Request: query is too old")
	case method == "answerCallbackQuery":
		if !fits(r.FormValue("text"), 200) {
			tg.t.Errorf("an answer does not fit: %q", r.FormValue("text"))
		}
		tg.reply(r.FormValue("text"))
		result(w, "true")
	case method == "sendMessage", method == "editMessageText":
		tg.send(w, r, func() { botError(w, http.StatusTooManyRequests, "Too Many Requests") }, func(w http.ResponseWriter) { tg.write(w, r) })
	default:
		botError(w, http.StatusNotFound, "Not Found")
	}
}

func (tg *Telegram) poll(w http.ResponseWriter, r *http.Request) {
	offset, _ := strconv.Atoi(r.FormValue("offset"))
	// The hold is shorter than Telegram's, so that a client soon sees that polls work.
	for deadline := time.Now().Add(time.Second); r.Context().Err() == nil; time.Sleep(5 * time.Millisecond) {
		tg.mu.Lock()
		tg.first = max(tg.first, offset-1)
		waiting := tg.updates[tg.first:min(len(tg.updates), tg.first+100)]
		conflict := tg.conflict
		tg.mu.Unlock()
		if conflict {
			botError(w, http.StatusConflict, "Conflict: terminated by other getUpdates request")
			return
		}
		if len(waiting) > 0 || time.Now().After(deadline) {
			text, _ := json.Marshal(append([]json.RawMessage{}, waiting...)) // each is JSON
			result(w, string(text))
			return
		}
	}
}

func (tg *Telegram) write(w http.ResponseWriter, r *http.Request) {
	m, err := readTelegram(r)
	if err != nil {
		tg.t.Errorf("Telegram would refuse or garble this: %v\n%q", err, r.Form)
		botError(w, http.StatusBadRequest, err.Error())
		return
	}
	if r.FormValue("message_id") == "" {
		result(w, fmt.Sprintf(`{"message_id": %d}`, tg.post(m)))
		return
	}
	number, _ := strconv.Atoi(r.FormValue("message_id"))
	switch found, changed := tg.edit(number, m); {
	case !found:
		botError(w, http.StatusBadRequest, "Bad Request: message to edit not found")
	case !changed:
		botError(w, http.StatusBadRequest, "Bad Request: message is not modified")
	default:
		result(w, fmt.Sprintf(`{"message_id": %d}`, number))
	}
}

func readTelegram(r *http.Request) (m Message, err error) {
	if r.FormValue("chat_id") != TelegramChat || r.FormValue("parse_mode") != "HTML" || !strings.Contains(r.FormValue("link_preview_options"), `"is_disabled":true`) {
		return m, errors.New("it needs the chat, HTML and no preview")
	}
	if m.Text, err = readHTML(r.FormValue("text")); err != nil {
		return m, err
	}
	if !fits(m.Text, 4096) {
		return m, errors.New("message is too long")
	}
	var markup models.InlineKeyboardMarkup
	if text := r.FormValue("reply_markup"); text != "" {
		err = json.Unmarshal([]byte(text), &markup)
	}
	for _, row := range markup.InlineKeyboard {
		for _, b := range row {
			if b.CallbackData == "" || len(b.CallbackData) > 64 {
				return m, errors.New("BUTTON_DATA_INVALID")
			}
			m.Buttons = append(m.Buttons, Button{b.Text, b.CallbackData})
		}
	}
	return m, err
}

// readHTML returns what a message shows. Outside <pre> it refuses what could become a link, a mention or a command.
func readHTML(html string) (string, error) {
	var shown strings.Builder
	inPre := false
	for tokens := xml.NewDecoder(strings.NewReader(html)); ; {
		token, err := tokens.Token()
		if errors.Is(err, io.EOF) {
			return shown.String(), nil
		} else if err != nil {
			return "", err
		}
		switch token := token.(type) {
		case xml.StartElement:
			if inPre || token.Name.Local != "pre" && token.Name.Local != "b" {
				return "", fmt.Errorf("unexpected <%s>", token.Name.Local)
			}
			inPre = token.Name.Local == "pre"
		case xml.EndElement:
			inPre = false
		case xml.CharData:
			if !inPre && strings.ContainsAny(string(token), "@/#") {
				return "", fmt.Errorf("%q would not stay text", token)
			}
			shown.Write(token)
		}
	}
}
