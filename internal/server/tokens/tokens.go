// Package tokens issues and checks the bearer tokens of a server. Only their
// hashes are kept, so the file that lists them lets nobody in.
package tokens

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
)

// A Role says which routes a token opens.
type Role string

// The roles. A token has one.
const (
	Agent    Role = "agent"
	Reviewer Role = "reviewer"
	Machine  Role = "machine" // only on a hub
)

// An Identity is whom a token stands for. It holds no secret.
type Identity struct {
	// ID names the token, and is the run of an agent's requests.
	ID        string    `json:"id"`
	Role      Role      `json:"role"`
	Org       string    `json:"org"`
	Name      string    `json:"name"`
	CreatedAt time.Time `json:"created_at,omitzero"`
	// ReadTools lets an agent list, search and read the files that are not protected.
	ReadTools bool `json:"read_tools,omitempty"`
}

// Scope returns the scope of the requests that an agent's token makes.
func (id Identity) Scope() governor.Scope {
	return governor.Scope{Org: id.Org, Agent: id.Name, Run: id.ID}
}

// Principal returns the authority of a reviewer's token.
func (id Identity) Principal() governor.Principal {
	return governor.Principal{Name: id.Name, Orgs: []string{id.Org}}
}

// ErrUnknown reports a secret that was never issued, or has been revoked.
var ErrUnknown = errors.New("the token is unknown or has been revoked")

const maxNameLength = 128

// A record is one token as it is kept. A secret has 256 random bits, so a slow
// hash would add nothing, and the time to compare hashes gives nothing away.
type record struct {
	Identity
	SHA256 string `json:"sha256"`
}

// Hash returns what is kept of a secret.
func Hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

func issue(role Role, org, name string) (record, string, error) {
	if role != Reviewer && role != Agent {
		return record{}, "", failure.Invalid("give --role agent or --role reviewer", "%q is not a role", role)
	}
	id, secret, err := Issue(role, org, name)
	return record{id, Hash(secret)}, secret, err
}

// Issue makes a token and its secret, for a caller that keeps tokens itself.
func Issue(role Role, org, name string) (Identity, string, error) {
	for _, label := range []string{org, name} {
		if label == "" || len(label) > maxNameLength || label != strings.TrimSpace(escape.Line(label)) {
			return Identity{}, "", failure.Invalid("give --org and --name, such as --org acme --name ops",
				"%q cannot be an org or a name: it must be 1 to %d bytes of plain text", label, maxNameLength)
		}
	}
	var random [32]byte
	rand.Read(random[:])
	secret := "fgv_" + hex.EncodeToString(random[:])
	sum := Hash(secret)
	id := Identity{ID: "T-" + sum[:12], Role: role, Org: org, Name: name, CreatedAt: time.Now().UTC().Truncate(time.Second)}
	return id, secret, nil
}

// Create issues a token and returns its secret, which cannot be had again.
func (f *File) Create(ctx context.Context, role Role, org, name string) (Identity, string, error) {
	return f.create(ctx, Identity{Role: role, Org: org, Name: name})
}

// CreateReader is Create for an agent that has the read tools.
func (f *File) CreateReader(ctx context.Context, org, name string) (Identity, string, error) {
	return f.create(ctx, Identity{Role: Agent, Org: org, Name: name, ReadTools: true})
}

func (f *File) create(ctx context.Context, who Identity) (Identity, string, error) {
	rec, secret, err := issue(who.Role, who.Org, who.Name)
	rec.ReadTools = who.ReadTools
	if err == nil {
		err = f.update(ctx, func(records []record) ([]record, error) { return append(records, rec), nil })
	}
	if err != nil {
		return Identity{}, "", err
	}
	return rec.Identity, secret, nil
}

// List returns the tokens that are good, oldest first.
func (f *File) List() ([]Identity, error) {
	records, err := f.load()
	ids := make([]Identity, len(records))
	for i, rec := range records {
		ids[i] = rec.Identity
	}
	return ids, err
}

// Revoke ends the one token that has the given id, secret or name. It looks among
// the tokens of org, or among all if org is empty.
func (f *File) Revoke(ctx context.Context, org, which string) (revoked Identity, err error) {
	sum := Hash(which)
	matches := func(rec record) bool {
		return (org == "" || rec.Org == org) && (rec.ID == which || rec.SHA256 == sum || rec.Name == which)
	}
	err = f.update(ctx, func(records []record) ([]record, error) {
		var ids []string
		for _, rec := range records {
			if matches(rec) {
				revoked = rec.Identity
				ids = append(ids, rec.ID)
			}
		}
		switch {
		case len(ids) == 0: // which may be a mistyped secret, so it is not repeated
			return nil, &governor.Error{Code: governor.CodeNotFound, Message: "there is no such token", Hint: "`files token list` shows their ids"}
		case len(ids) > 1:
			return nil, failure.Invalid("nothing was revoked; give one id", "%q names several tokens: %s", which, strings.Join(ids, ", "))
		}
		return slices.DeleteFunc(records, matches), nil
	})
	return revoked, err
}

// Lookup returns whom secret stands for at this moment, or ErrUnknown.
func (f *File) Lookup(secret string) (Identity, error) {
	records, err := f.load()
	if err != nil {
		return Identity{}, err
	}
	return find(records, secret)
}

func find(records []record, secret string) (Identity, error) {
	sum := Hash(secret)
	for _, rec := range records {
		if rec.SHA256 == sum {
			return rec.Identity, nil
		}
	}
	return Identity{}, ErrUnknown
}

// A Single is one agent's token that is never written down, and so ends with the process.
type Single struct{ record record }

// NewSingle issues a token for scope. If scope has no run, the token's id is the run.
func NewSingle(scope governor.Scope) (Single, string, error) {
	rec, secret, err := issue(Agent, scope.Org, scope.Agent)
	if scope.Run != "" {
		rec.ID = scope.Run
	}
	return Single{rec}, secret, err
}

// Lookup is like [File.Lookup].
func (s Single) Lookup(secret string) (Identity, error) { return find([]record{s.record}, secret) }
