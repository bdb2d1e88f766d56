package pending

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	idPrefix    = "P-"
	tokenPrefix = "U-"
	nameDigits  = 32
)

// An ID names a request: "P-" and 32 hex digits.
type ID string

// NewID returns a random ID.
func NewID() ID { return ID(idPrefix + randomName()) }

// A Token names something that can be undone: "U-" and 32 hex digits.
type Token string

// NewToken returns a random Token.
func NewToken() Token { return Token(tokenPrefix + randomName()) }

func randomName() string {
	u := uuid.New()
	return hex.EncodeToString(u[:])
}

func wellFormed(name, prefix string) bool {
	digits, ok := strings.CutPrefix(name, prefix)
	return ok && len(digits) == nameDigits && strings.Trim(digits, "0123456789abcdef") == ""
}

// A Status is a request's place in its life.
type Status string

// The statuses. [Tx.Put] lists the ways between them.
const (
	Pending   Status = "pending"   // waits for a decision
	Granted   Status = "granted"   // a command that may run once
	Running   Status = "running"   // claimed by an approval
	Executed  Status = "executed"  // in effect
	Undone    Status = "undone"    // executed, then reversed
	Denied    Status = "denied"    // refused by a reviewer or a rule
	Cancelled Status = "cancelled" // withdrawn
	Expired   Status = "expired"   // not decided or used in time
	Stale     Status = "stale"     // its files changed
	Failed    Status = "failed"    // rolled back
	Damaged   Status = "damaged"   // could not be rolled back
)

// successors returns the statuses that may follow s, and whether s is a status.
func (s Status) successors() (next []Status, known bool) {
	switch s {
	case Pending:
		return []Status{Running, Granted, Denied, Cancelled, Expired, Stale}, true
	case Granted:
		return []Status{Running, Cancelled, Expired, Stale}, true
	case Running:
		return []Status{Executed, Stale, Denied, Failed, Damaged}, true
	case Executed:
		return []Status{Undone, Damaged}, true
	case Undone:
		return []Status{Executed, Damaged}, true
	case Damaged:
		return []Status{Executed, Undone, Failed}, true
	case Denied, Cancelled, Expired, Stale, Failed:
		return nil, true
	}
	return nil, false
}

func (s Status) leadsTo(to Status) bool {
	next, _ := s.successors()
	return s == to || slices.Contains(next, to)
}

func (s Status) expires() bool { return s == Pending || s == Granted }

// live reports whether a request still needs its seal and content.
func (s Status) live() bool { return s.expires() || s == Running }

// A Scope says whose request it is.
type Scope struct {
	Org   string `json:"org" cbor:"1,keyasint,omitempty"`
	Agent string `json:"agent" cbor:"2,keyasint,omitempty"`
	Run   string `json:"run" cbor:"3,keyasint,omitempty"`
}

// A Record is the small, changing part of a request. ID, Scope and Fingerprint
// never change. Times come back in UTC, and strings may hold any bytes.
type Record struct {
	ID          ID        `cbor:"3,keyasint,omitempty"`
	Scope       Scope     `cbor:"4,keyasint,omitempty"`
	Status      Status    `cbor:"5,keyasint,omitempty"`
	Fingerprint string    `cbor:"6,keyasint,omitempty"`
	Created     time.Time `cbor:"-"`
	Expires     time.Time `cbor:"-"`
	Updated     time.Time `cbor:"-"`                     // set by the store from Event.Time
	Tokens      []Token   `cbor:"10,keyasint,omitempty"` // the undo token, then those of later undos
	Working     Token     `cbor:"11,keyasint,omitempty"` // a journal in progress, in any status; "" if none
	Decider     string    `cbor:"12,keyasint,omitempty"` // who decided
	Note        string    `cbor:"13,keyasint,omitempty"` // a denial's reason, or what went wrong
	ReplacedBy  ID        `cbor:"14,keyasint,omitempty"` // the request that took its place, if one did
	Purged      bool      `cbor:"15,keyasint,omitempty"` // its files have left the trash

	// Roots are the directories that the request works in, for [Tx.InRoot].
	Roots []string `cbor:"17,keyasint,omitempty"`
	// LinkedRun is a second run that [Tx.InRun] finds the request under.
	LinkedRun string `cbor:"18,keyasint,omitempty"`
	// Observed says that the change was seen on disk, and not requested.
	Observed bool `cbor:"19,keyasint,omitempty"`
}

func (r *Record) allTokens() []Token {
	if r.Working == "" {
		return r.Tokens
	}
	return append(slices.Clip(r.Tokens), r.Working)
}

func (r *Record) validate() error {
	if !wellFormed(string(r.ID), idPrefix) {
		return fmt.Errorf("%q is not a request id; make one with NewID", r.ID)
	}
	if _, known := r.Status.successors(); !known {
		return fmt.Errorf("request %s has the unknown status %q", r.ID, r.Status)
	}
	for _, t := range r.allTokens() {
		if !wellFormed(string(t), tokenPrefix) {
			return fmt.Errorf("%q is not a token; make one with NewToken", t)
		}
	}
	return nil
}

// Parts are the large pieces of a request. The store does not look
// inside them. It keeps Preview for good, and Seal and Content only while the
// request is pending, granted or running.
type Parts struct {
	Preview []byte
	Seal    []byte
	Content *Content // nil if none
}

// An Event is one audit record. Its strings may hold any bytes.
type Event struct {
	Seq         uint64    `cbor:"2,keyasint,omitempty"` // set by the store, counting from 1
	Time        time.Time `cbor:"-"`                    // now, if zero
	Type        string    `cbor:"4,keyasint,omitempty"`
	Actor       string    `cbor:"5,keyasint,omitempty"`
	Scope       Scope     `cbor:"6,keyasint,omitempty"`
	Request     ID        `cbor:"7,keyasint,omitempty"`
	Fingerprint string    `cbor:"8,keyasint,omitempty"`
	Token       Token     `cbor:"9,keyasint,omitempty"`
	Detail      string    `cbor:"10,keyasint,omitempty"`
	Paths       []string  `cbor:"11,keyasint,omitempty"`
	// Warnings has, by code, what should be said of an undo whenever its request is looked at.
	Warnings map[string]string `cbor:"60,keyasint,omitempty"`
}
