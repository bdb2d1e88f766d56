package chat

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"

	"github.com/filegov/filegov/governor"
)

// An Action is what a button does.
type Action string

// The actions. Each is one letter, since Telegram gives a button only 64 bytes.
const (
	Approve Action = "a"
	Deny    Action = "d"
	Undo    Action = "u"
	// ApproveRest approves what still holds of a stale request.
	ApproveRest Action = "r"
)

func (a Action) label() string {
	return map[Action]string{Approve: "Approve", Deny: "Deny", Undo: "Undo", ApproveRest: "Approve the rest"}[a]
}

// A Button is one action on one request. Data comes back in the Press.
type Button struct {
	Action      Action
	Label, Data string
}

// An order is what a button's data says: "ACTION.DIGITS.VERSION.SIGNATURE".
//
// The signature covers the rest and the request's fingerprint. So nobody can
// make an Approve that was not offered, or move one to another request.
type order struct {
	action Action
	id     governor.ID
	// version ties an Undo to the request as it then stood. Without it, an old
	// press sent again would take back a request that has been redone since.
	// It ties an ApproveRest to the operations that the message said it leaves out.
	version string
}

// A key signs buttons.
type key []byte

func orderFor(action Action, review governor.Review) order {
	const digestBytes = 9 // all that is left of Telegram's 64
	o := order{action: action, id: review.ID}
	switch action {
	case Undo:
		o.version = strconv.FormatInt(review.UpdatedAt.UnixMicro(), 36)
	case ApproveRest:
		sum := sha256.Sum256(fmt.Append(nil, review.StaleOps))
		o.version = base64.RawURLEncoding.EncodeToString(sum[:digestBytes])
	}
	return o
}

func (k key) sign(o order, fingerprint string) (data string) {
	const signatureBytes = 12
	data = fmt.Sprintf("%s.%s.%s.", o.action, strings.TrimPrefix(string(o.id), "P-"), o.version)
	mac := hmac.New(sha256.New, k)
	mac.Write([]byte(data + fingerprint))
	return data + base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:signatureBytes])
}

// signed reports whether data is exactly what sign makes.
func (k key) signed(data string, o order, fingerprint string) bool {
	return hmac.Equal([]byte(data), []byte(k.sign(o, fingerprint)))
}

// parseOrder reads a button's data, but does not check its signature.
func parseOrder(data string) (order, bool) {
	fields := strings.SplitN(data, ".", 4)
	if len(fields) != 4 || len(fields[1]) != 32 || strings.Trim(fields[1], "0123456789abcdef") != "" {
		return order{}, false
	}
	return order{action: Action(fields[0]), id: governor.ID("P-" + fields[1]), version: fields[2]}, true
}
