package feed

import (
	"context"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"time"

	"github.com/filegov/filegov/internal/text/escape"
)

// A Part is one of the things that a channel does, each of which can fail by itself.
type Part string

// The parts.
const (
	Starting  Part = "starting"
	Sending   Part = "sending"
	Receiving Part = "receiving"
)

// A Failure is the latest of an unbroken series of errors.
type Failure struct {
	Since   time.Time `json:"since"`
	Message string    `json:"message"`
}

// Health logs when a channel starts and stops failing, and saves that for `files doctor`.
type Health struct {
	store   Store
	name    string
	log     *slog.Logger
	secrets []string

	mu      sync.Mutex
	failing map[Part]Failure // nil until the first report, which replaces what an earlier server saved
}

// NewHealth returns the health of the named channel. It keeps the secrets out of what it logs and saves.
func NewHealth(store Store, name string, log *slog.Logger, secrets ...string) *Health {
	return &Health{store: store, name: name, log: log, secrets: secrets}
}

// Failures returns what the named channel last reported as failing.
func Failures(ctx context.Context, store Store, name string) (map[Part]Failure, error) {
	return Load[map[Part]Failure](ctx, store, name+"-health")
}

// Reporter returns a function to call with each result of one part, nil included.
func (h *Health) Reporter(ctx context.Context, part Part) func(error) {
	return func(err error) {
		h.mu.Lock()
		defer h.mu.Unlock()
		if ctx.Err() != nil || !h.update(part, err) {
			return
		}
		if err := Save(ctx, h.store, h.name+"-health", h.failing); err != nil {
			h.log.Warn(err.Error())
		}
	}
}

func (h *Health) update(part Part, err error) (changed bool) {
	if h.failing == nil {
		h.failing = map[Part]Failure{}
		changed = true
	}
	failure, wasFailing := h.failing[part]
	if err == nil {
		if wasFailing {
			h.log.Info(string(part) + " works again")
		}
		delete(h.failing, part)
		return changed || wasFailing
	}
	message := Redact(err, h.secrets...)
	if message == failure.Message {
		return changed
	}
	if !wasFailing {
		failure.Since = time.Now().UTC()
	}
	failure.Message = message
	h.failing[part] = failure
	h.log.Warn(string(part)+" fails, and will be tried again", "error", message)
	return true
}

// Redact returns err as one short line without the secrets. A client library
// may repeat a whole answer, and a proxy's answer may repeat the URL with its token.
func Redact(err error, secrets ...string) string {
	message := err.Error()
	for _, secret := range secrets {
		// A bot's token starts with its id and a colon, which may come back percent-encoded.
		secret = secret[strings.IndexByte(secret, ':')+1:]
		if secret != "" {
			message = strings.ReplaceAll(message, secret, "***")
		}
	}
	return fmt.Sprintf("%.300s", escape.Line(message))
}
