// Package machine is a machine's side of a hub. It dials out, reports the
// requests of one org, and carries out the orders that it fetches.
//
// It is part of the files command, so it must import nothing that only the hub needs.
package machine

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/hub/protocol"
)

// A Membership is the hub that a machine has joined. The zero Membership is none.
type Membership struct {
	URL   string `json:"url"`
	Token string `json:"token,omitempty"`
	Name  string `json:"name"`
	// Org is fixed when the machine joins, so that a hub cannot later ask for another's requests.
	Org string `json:"org"`
}

func fileIn(home config.Home) string { return filepath.Join(home.ConfigDir, own.Hub) }

// Load returns the membership that is saved in home.
func Load(home config.Home) (Membership, error) {
	var m Membership
	text, err := os.ReadFile(fileIn(home))
	if errors.Is(err, fs.ErrNotExist) {
		return m, nil
	}
	if err == nil {
		err = json.Unmarshal(text, &m)
	}
	if err == nil && m.Org == "" {
		err = errors.New("it names no org")
	}
	if err != nil {
		return Membership{}, failure.New(governor.CodeFailed, "remove it, and run `files join` again", "cannot read %q: %v", fileIn(home), err)
	}
	return m, nil
}

// Join asks the hub whom token stands for, and saves the membership in home.
func Join(ctx context.Context, home config.Home, url, token string) (Membership, error) {
	m := Membership{URL: url, Token: token}
	hub, err := dial(m)
	if err != nil {
		return Membership{}, err
	}
	standing, err := call[protocol.Standing](ctx, hub, protocol.RouteHello, nil)
	if errors.Is(err, governor.ErrNotFound) || err == nil && standing.Org == "" {
		return Membership{}, errNoHub(url)
	}
	if err != nil {
		return Membership{}, err
	}
	m.Name = standing.Name
	m.Org = standing.Org
	text, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return Membership{}, err
	}
	if err := durable.MkdirAll(home.ConfigDir, 0o700); err != nil {
		return Membership{}, err
	}
	return m, durable.WriteFile(fileIn(home), append(text, '\n'), 0o600)
}

// Leave ends the membership in home. It needs no hub.
func Leave(home config.Home) error { return os.Remove(fileIn(home)) }

// SayGoodbye asks the hub to take the machine's waiting requests out of its inbox.
func (m Membership) SayGoodbye(ctx context.Context) error {
	hub, err := dial(m)
	if err == nil {
		_, err = call[bool](ctx, hub, protocol.RouteLeave, nil)
	}
	return err
}
