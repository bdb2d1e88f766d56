// Package protocol is what a machine and a hub say to each other, in CBOR,
// which carries paths that are not UTF-8.
//
// The machine makes every call, and any call can be repeated. The hub keeps the
// machine's cursor and takes a Report only if it starts there, so a report that
// arrives twice or late changes nothing, and a hub that was restored from a
// backup is sent what it lacks. An Order is handed out until its Result is in.
package protocol

import (
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/codec"
	"github.com/filegov/filegov/internal/feed"
)

// The routes, all of which take POST and a machine's token.
const (
	RouteHello  = "/machine/v1/hello"  // answers with a Standing
	RouteReport = "/machine/v1/report" // takes a Report, and answers with a Receipt
	// RouteWait answers true as soon as there is an order, or false after Wait. It
	// hands nothing out, since the machine may have gone to sleep during the wait.
	RouteWait  = "/machine/v1/wait"
	RouteTake  = "/machine/v1/take"  // answers with Orders, which can then no longer be withdrawn
	RouteLeave = "/machine/v1/leave" // takes the machine's waiting requests out of the inbox
)

// The limits of the protocol.
const (
	Wait = 25 * time.Second
	// MaxBatch is the most events, requests, results or orders in one message.
	MaxBatch = 200
	// MaxRequestBytes is the largest Size of one request with its diffs, or of one result.
	MaxRequestBytes = 4 << 20
	// MaxReportBytes is the largest Size of a report. A machine stops adding to one at
	// MaxRequestBytes, which leaves room for its last event, its last request and a result.
	MaxReportBytes = 4 * MaxRequestBytes
	// MaxList is the most items in any list, such as a request's operations.
	MaxList = 1 << 17
)

// ContentType is that of every message but a refusal, which is JSON as on any route.
const ContentType = "application/cbor"

// WarnShortened marks a request that was too large to be sent whole. A hub does not approve it.
const WarnShortened = "shortened"

// A Standing is whom a token stands for, and how much the hub has of that machine's log.
type Standing struct {
	Name   string      `cbor:"1,keyasint"`
	Org    string      `cbor:"2,keyasint"`
	Cursor feed.Cursor `cbor:"3,keyasint"`
}

// A Report is what has happened on a machine since After.
type Report struct {
	After feed.Cursor `cbor:"1,keyasint"`
	// Events follow After. If the machine's log no longer has that record, they start over.
	Events []governor.LogEntry `cbor:"2,keyasint,omitempty"`
	// Requests are those that Events name, as they stand now.
	Requests []governor.Review `cbor:"3,keyasint,omitempty"`
	Results  []Result          `cbor:"4,keyasint,omitempty"`
}

// StartsOver reports whether the machine's log has gone back in time.
func (r Report) StartsOver() bool { return len(r.Events) > 0 && r.Events[0].Seq <= r.After.Seq }

// A Receipt answers a Report.
type Receipt struct {
	// Taken is false if the report did not start at the hub's cursor.
	Taken  bool        `cbor:"1,keyasint"`
	Cursor feed.Cursor `cbor:"2,keyasint"`
	// Foreign lists the requests that were left out, because another machine reported them first.
	Foreign []governor.ID `cbor:"3,keyasint,omitempty"`
}

// An Order is a person's decision. It has no way to force an undo.
type Order struct {
	Number      int64           `cbor:"1,keyasint,omitempty"`
	Action      governor.Action `cbor:"2,keyasint"`
	By          string          `cbor:"3,keyasint"`
	ID          governor.ID     `cbor:"4,keyasint"`
	Fingerprint string          `cbor:"5,keyasint"`

	Skip    []string `cbor:"6,keyasint,omitempty"`
	SkipOps []int    `cbor:"7,keyasint,omitempty"`
	Reason  string   `cbor:"8,keyasint,omitempty"`

	// An undo has a Token, or a Run whose latest request is ID.
	Token  governor.Token `cbor:"9,keyasint,omitempty"`
	Run    string         `cbor:"10,keyasint,omitempty"`
	Agent  string         `cbor:"11,keyasint,omitempty"`
	Only   []string       `cbor:"12,keyasint,omitempty"`
	DryRun bool           `cbor:"13,keyasint,omitempty"`
	// Version is the request's UpdatedAt when the undo was ordered. Without it, an
	// order that is handed out again would take back a request that has been redone since.
	Version time.Time `cbor:"14,keyasint,omitzero"`

	// Again says that the order has been handed out before, so it may have been carried out already.
	Again bool `cbor:"15,keyasint,omitempty"`
}

// A Result is what came of an Order: an error, the request that was decided, or what was undone.
type Result struct {
	Number  int64             `cbor:"1,keyasint"`
	ID      governor.ID       `cbor:"2,keyasint"`
	Error   *governor.Error   `cbor:"3,keyasint,omitempty"`
	Request *governor.Request `cbor:"4,keyasint,omitempty"`
	Undos   []governor.Undo   `cbor:"5,keyasint,omitempty"`
	// Again repeats the order's.
	Again bool `cbor:"6,keyasint,omitempty"`
}

var decoder = sync.OnceValues(cbor.DecOptions{
	ByteStringToString: cbor.ByteStringToStringAllowed,
	ByteStringToTime:   cbor.ByteStringToTimeAllowed,
	MaxArrayElements:   MaxList,
	IndefLength:        cbor.IndefLengthForbidden, // which Size could not count
}.DecMode)

// Encode returns a message as it is sent.
func Encode[Message any](m Message) []byte { return codec.Encode(m) }

// Decode reads a message. It passes over fields that it does not know.
func Decode[Message any](data []byte) (Message, error) {
	var m Message
	mode, err := decoder()
	if err == nil {
		err = mode.Unmarshal(data, &m)
	}
	return m, err
}
