// Package channels runs the chats and webhooks that a config names, and checks on them.
package channels

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/url"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/chat"
	"github.com/filegov/filegov/internal/chat/slack"
	"github.com/filegov/filegov/internal/chat/telegram"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/inbox"
	"github.com/filegov/filegov/internal/webhook"
)

// Config is what the channels need of their server.
type Config struct {
	// Channels returns what the config says now.
	Channels func() (config.Channels, error)
	Reviewer inbox.Opener
	Store    feed.Store
	Log      *slog.Logger
}

type kind string

const (
	kindTelegram kind = "telegram"
	kindSlack    kind = "slack"
	kindWebhook  kind = "webhook"
)

// A channel is one chat or webhook, with its secrets read. It runs until any of this changes.
type channel struct {
	kind kind
	name string // of its saved state
	org  string // empty for all
	// address is a webhook's URL, or a chat's conversation.
	address, api     string
	secret, appToken string
	// problem says why a secret could not be read.
	problem string
}

func channelsOf(c config.Channels) (all []channel) {
	if t := c.Telegram; t != nil {
		ch := channel{kind: kindTelegram, name: string(kindTelegram), org: t.Org, address: t.Conversation, api: t.API}
		ch.secret = ch.read(t.TokenFile)
		all = append(all, ch)
	}
	if s := c.Slack; s != nil {
		ch := channel{kind: kindSlack, name: string(kindSlack), org: s.Org, address: s.Conversation, api: s.API}
		ch.secret = ch.read(s.TokenFile)
		ch.appToken = ch.read(s.AppTokenFile)
		all = append(all, ch)
	}
	for _, w := range c.Webhooks {
		sum := sha256.Sum256([]byte(w.Org + " " + w.URL))
		ch := channel{kind: kindWebhook, name: fmt.Sprintf("webhook-%x", sum[:6]), org: w.Org, address: w.URL}
		ch.secret = ch.read(w.SecretFile)
		all = append(all, ch)
	}
	return all
}

func (ch *channel) read(file string) string {
	secret, err := config.ReadSecret(file)
	if err != nil {
		ch.problem = err.Error()
	}
	return secret
}

// label names the channel for people. Of a URL it has only the host, as the rest may hold a secret.
func (ch channel) label() string {
	if u, err := url.Parse(ch.address); err == nil && ch.kind == kindWebhook {
		return "the webhook to " + u.Host
	}
	return string(ch.kind)
}

// reader is whose events the channel gets.
func (ch channel) reader() governor.Principal {
	if ch.org == "" {
		return governor.Principal{Name: string(ch.kind), AllOrgs: true}
	}
	return governor.Principal{Name: string(ch.kind), Orgs: []string{ch.org}}
}

// A runner runs a channel until ctx ends, or fails to start it.
type runner func(ctx context.Context, cfg Config, health *feed.Health) error

// prepare checks the channel's secrets. It does not connect.
func (ch channel) prepare() (runner, error) {
	if ch.problem != "" {
		return nil, errors.New(ch.problem)
	}
	switch ch.kind {
	case kindTelegram:
		service, err := telegram.New(telegram.Account{Token: ch.secret, API: ch.api}, ch.address)
		return ch.chatRunner(service, func(c config.Channels) *config.Chat { return c.Telegram }), err
	case kindSlack:
		service, err := slack.New(slack.Account{Token: ch.secret, AppToken: ch.appToken, API: ch.api}, ch.address)
		return ch.chatRunner(service, func(c config.Channels) *config.Chat { return c.Slack }), err
	}
	endpoint, err := webhook.NewEndpoint(ch.address, ch.secret)
	return func(ctx context.Context, cfg Config, health *feed.Health) error {
		return webhook.Run(ctx, endpoint, webhook.Config{Reviewer: cfg.Reviewer, Reader: ch.reader(), Store: cfg.Store, Name: ch.name, Health: health})
	}, err
}

func (ch channel) chatRunner(service chat.Service, section func(config.Channels) *config.Chat) runner {
	return func(ctx context.Context, cfg Config, health *feed.Health) error {
		person := func(user string) (string, bool, error) {
			now, err := cfg.Channels()
			c := section(now)
			if err != nil || c == nil || c.Org != ch.org {
				return "", false, err
			}
			name, listed := c.Reviewers[user]
			return name, listed, nil
		}
		return chat.Run(ctx, service, chat.Config{
			Reviewer: cfg.Reviewer, Org: ch.org, Person: person, Store: cfg.Store, Name: ch.name, Health: health, Log: cfg.Log,
		})
	}
}
