// Package webhook posts each event to an address, signed as Standard Webhooks
// says, at least once and in order.
package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/inbox"
)

const answerTimeout = 15 * time.Second

// An Endpoint is a receiver, and the secret that it shares with us.
type Endpoint struct {
	url    string
	signer *standardwebhooks.Webhook
	http   *http.Client
}

// NewEndpoint checks the secret. It does not connect.
func NewEndpoint(url, secret string) (*Endpoint, error) {
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, errors.New(`the secret is not "whsec_" followed by base64`)
	}
	return &Endpoint{url: url, signer: signer, http: &http.Client{
		Timeout: answerTimeout,
		// Events go to the address that was checked, and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Config is what a webhook needs besides its endpoint.
type Config struct {
	Reviewer inbox.Opener
	Reader   governor.Principal // whose events are sent
	Store    feed.Store
	Name     string // of its state in Store
	Health   *feed.Health
}

// Run delivers until ctx ends. It fails only if it cannot read how far it has got.
func Run(ctx context.Context, to *Endpoint, cfg Config) error {
	progress, err := feed.Load[feed.Progress](ctx, cfg.Store, cfg.Name)
	if err != nil {
		return err
	}
	cfg.Health.Reporter(ctx, feed.Starting)(nil)
	s := &sender{Config: cfg, to: to, progress: progress}
	feed.Repeat(ctx, func() error { return s.step(ctx) }, cfg.Health.Reporter(ctx, feed.Sending))
	return nil
}

type sender struct {
	Config
	to       *Endpoint
	progress feed.Progress
	waiting  []governor.LogEntry
}

// step delivers one event. The cursor moves only after the receiver has
// accepted it, so a crash in between sends it again.
func (s *sender) step(ctx context.Context) error {
	if len(s.waiting) == 0 {
		r, err := s.Reviewer(s.Reader)
		if err != nil {
			return err
		}
		s.waiting, err = s.progress.Cursor.Next(ctx, r, feed.IdleWait)
		return err
	}
	e := s.waiting[0]
	if !e.Private() {
		if err := s.to.post(ctx, withoutContent(e)); err != nil {
			return err
		}
	}
	s.waiting = s.waiting[1:]
	s.progress.Cursor = feed.At(e)
	return feed.Save(ctx, s.Store, s.Name, s.progress)
}

func (to *Endpoint) post(ctx context.Context, e governor.LogEntry) error {
	r, err := to.signedRequest(ctx, e)
	if err != nil {
		return err
	}
	resp, err := to.http.Do(r)
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		return withURL.Err // the address may itself hold a secret
	} else if err != nil {
		return err
	}
	defer resp.Body.Close()
	if resp.StatusCode/100 == 2 {
		return nil
	}
	refusal := fmt.Errorf("the receiver answered %d %s", resp.StatusCode, http.StatusText(resp.StatusCode))
	if seconds, err := strconv.ParseUint(resp.Header.Get("Retry-After"), 10, 31); err == nil {
		return fmt.Errorf("%w: %w", refusal, &feed.TooSoonError{Wait: time.Duration(seconds) * time.Second})
	}
	return refusal
}

func (to *Endpoint) signedRequest(ctx context.Context, e governor.LogEntry) (*http.Request, error) {
	body, err := json.Marshal(e)
	if err != nil {
		return nil, err
	}
	// The id is the same for each attempt, so that a receiver can drop repeats.
	// The time keeps it apart from the record with that number in another log.
	id := fmt.Sprintf("evt_%d_%x", e.Seq, e.Time.UnixMicro())
	now := time.Now()
	signature, err := to.signer.Sign(id, now, body)
	if err != nil {
		return nil, err
	}
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Content-Type", "application/json")
	r.Header.Set("User-Agent", "filegov")
	r.Header.Set(standardwebhooks.HeaderWebhookID, id)
	r.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	r.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return r, nil
}
