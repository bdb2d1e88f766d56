package config

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/filegov/filegov/internal/text/escape"
)

var (
	telegramKeys = []string{"token_file", "chat", "reviewers", "org", "api"}
	slackKeys    = []string{"token_file", "app_token_file", "channel", "reviewers", "org", "api"}
	webhookKeys  = []string{"url", "secret_file", "org"}
)

// Channels are the places that a server tells of what happens.
type Channels struct {
	Telegram, Slack *Chat // nil if not set up
	Webhooks        []Webhook
}

// A Chat is a bot, the one conversation that it posts in, and who may press its buttons.
type Chat struct {
	TokenFile    string // absolute
	AppTokenFile string // Slack's only
	Conversation string // Telegram's chat or Slack's channel
	// Reviewers maps the service's id of a person to their name in the audit log.
	Reviewers map[string]string
	Org       string
	API       string // empty for the service's own
}

// A Webhook is an address that is sent every event.
type Webhook struct {
	URL        string
	SecretFile string // absolute
	Org        string // empty for all
}

// SecretFiles returns the files that hold the channels' tokens and secrets.
func (c Channels) SecretFiles() (files []string) {
	if c.Telegram != nil {
		files = append(files, c.Telegram.TokenFile)
	}
	if c.Slack != nil {
		files = append(files, c.Slack.TokenFile, c.Slack.AppTokenFile)
	}
	for _, w := range c.Webhooks {
		files = append(files, w.SecretFile)
	}
	return files
}

func (d *decoder) telegram(table *node) *Chat {
	c := d.chat(table, telegramKeys, parseTelegramUser)
	d.require(table, "chat", "run `files chat telegram`, which finds the chat's id")
	return c
}

func (d *decoder) slack(table *node) *Chat {
	c := d.chat(table, slackKeys, parseSlackUser)
	d.require(table, "app_token_file", "add "+example("app_token_file"))
	d.require(table, "channel", "add "+example("channel"))
	return c
}

func (d *decoder) chat(table *node, keys []string, parseUser func(string) (string, error)) *Chat {
	c := &Chat{Org: "local"}
	if !d.isTable(table) {
		return c
	}
	table = gather(table, "reviewers")
	for _, n := range d.settings(table, keys) {
		switch n.key {
		case "token_file":
			c.TokenFile = scalar(d, n, d.parseSecretFile)
		case "app_token_file":
			c.AppTokenFile = scalar(d, n, d.parseSecretFile)
		case "chat":
			c.Conversation = scalar(d, asString(n), parseChatID)
		case "channel":
			c.Conversation = scalar(d, n, parseWord)
		case "reviewers":
			c.Reviewers = d.reviewers(n, parseUser)
		case "org":
			c.Org = scalar(d, n, parseWord)
		case "api":
			c.API = scalar(d, n, ParseEndpoint)
		}
	}
	d.require(table, "token_file", "add "+example("token_file"))
	d.require(table, "reviewers", "add "+example("reviewers"))
	return c
}

func (d *decoder) reviewers(table *node, parseUser func(string) (string, error)) map[string]string {
	if !d.isTable(table) {
		return nil
	}
	names := map[string]string{}
	for _, n := range table.children {
		id, err := parseUser(n.key)
		if err != nil {
			d.fail(n, "reviewers: "+err.Error(), "write it as in "+example("reviewers"))
		}
		if _, repeated := names[id]; repeated {
			d.fail(n, fmt.Sprintf("reviewers: %q is listed twice", id), "remove one")
		}
		name := *n
		name.key = "reviewers"
		names[id] = scalar(d, &name, ParseName)
	}
	return names
}

func (d *decoder) webhooks(n *node) []Webhook {
	var seen []string
	return tables(d, n, func(table *node) Webhook {
		w := d.webhook(table)
		if slices.Contains(seen, w.Org+" "+w.URL) {
			d.fail(table, "an earlier [[webhooks]] has the same url", "remove one")
		}
		seen = append(seen, w.Org+" "+w.URL)
		return w
	})
}

func (d *decoder) webhook(table *node) Webhook {
	var w Webhook
	for _, n := range d.settings(table, webhookKeys) {
		switch n.key {
		case "url":
			w.URL = scalar(d, n, ParseEndpoint)
		case "secret_file":
			w.SecretFile = scalar(d, n, d.parseSecretFile)
		case "org":
			w.Org = scalar(d, n, parseWord)
		}
	}
	d.require(table, "url", "add "+example("url"))
	d.require(table, "secret_file", "add "+example("secret_file"))
	return w
}

// channelExample is example for the keys of channels, or "" for any other.
func channelExample(key string) string {
	return map[string]string{
		"telegram":       "[telegram], on a line of its own above its keys",
		"slack":          "[slack], on a line of its own above its keys",
		"webhooks":       "[[webhooks]], on a line of its own above each",
		"token_file":     `token_file = "bot.token"`,
		"app_token_file": `app_token_file = "app.token"`,
		"secret_file":    `secret_file = "webhook.secret"`,
		"chat":           `chat = 123456`,
		"channel":        `channel = "C0123456789"`,
		"reviewers":      `reviewers = { "USER ID" = "name for the audit log" }`,
		"org":            `org = "local"`,
		"api":            `api = "http://127.0.0.1:8081"`,
		"url":            `url = "https://ci.example/filegov"`,
	}[key]
}

func (d *decoder) isTable(n *node) bool {
	if n.kind == unstable.Table || n.kind == unstable.InlineTable {
		return true
	}
	d.wrongType(n, "one table")
	return false
}

// gather returns a copy of table with its dotted keys nested under the named tables,
// so that every way to write those reads the same. For example, [telegram.reviewers]
// becomes the child "reviewers" of "telegram".
func gather(table *node, names ...string) *node {
	gathered := *table
	gathered.children = nil
	for _, n := range table.children {
		child := *n
		child.children = slices.Clip(n.children)
		if len(n.parts) < 2 || !slices.Contains(names, n.parts[0]) {
			gathered.children = append(gathered.children, &child)
			continue
		}
		parent := gathered.child(n.parts[0])
		if parent == nil {
			parent = &node{kind: unstable.Table, key: n.parts[0], start: n.start}
			gathered.children = append(gathered.children, parent)
		}
		child.parts = n.parts[1:]
		child.key = strings.Join(child.parts, ".")
		parent.children = append(parent.children, &child)
	}
	return &gathered
}

// asString lets a number be written with quotes or without.
func asString(n *node) *node {
	quoted := *n
	if n.kind == unstable.Integer {
		quoted.kind = unstable.String
		quoted.text = strings.ReplaceAll(n.text, "_", "")
	}
	return &quoted
}

func parseChatID(s string) (string, error) {
	id, err := strconv.ParseInt(strings.TrimSpace(s), 10, 64)
	if err != nil || id == 0 {
		return "", fmt.Errorf("%q is not the number of a chat", s)
	}
	return strconv.FormatInt(id, 10), nil
}

func parseTelegramUser(s string) (string, error) {
	id, err := strconv.ParseUint(strings.TrimSpace(s), 10, 63)
	if err != nil {
		return "", fmt.Errorf("%q is not a person's numeric id; a user name will not do, as it can pass to someone else", s)
	}
	return strconv.FormatUint(id, 10), nil
}

func parseSlackUser(s string) (string, error) {
	id := strings.TrimSpace(s)
	if id == "" || id != strings.ToUpper(id) || strings.ContainsAny(id, "@ ") {
		return "", fmt.Errorf("%q is not a member id such as U0123456789; a person's profile in Slack has it", s)
	}
	return id, nil
}

// ParseName checks a person's name for the audit log.
func ParseName(s string) (string, error) {
	if s == "" || s != strings.TrimSpace(escape.Line(s)) {
		return "", fmt.Errorf("%q cannot be a name: it must be plain text, and not empty", s)
	}
	return s, nil
}

// ParseEndpoint checks an address that secrets or file names are sent to. Its
// errors do not repeat the address, which may itself hold a secret.
func ParseEndpoint(s string) (string, error) {
	s = strings.TrimSpace(s)
	u, err := url.Parse(s)
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http":
		return "", errors.New("it is not an address such as https://HOST/PATH")
	case u.Scheme == "http" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback():
		return "", fmt.Errorf("plain http to %s could be read on the way; use https, or loopback", u.Host)
	}
	return s, nil
}
