package pending

import (
	"cmp"
	"errors"
	"iter"
	"time"

	"github.com/filegov/filegov/internal/disk/codec"
)

// A chained event is an Event as it is stored, with the link of the one before it.
type chained struct {
	Event
	Previous string  `cbor:"1,keyasint,omitempty"`
	At       instant `cbor:"3,keyasint"`
}

// The head marks the end of the chain. Without it the last records could be
// removed unnoticed.
type head struct {
	Seq  uint64 `cbor:"1,keyasint,omitempty"`
	Link string `cbor:"2,keyasint,omitempty"`
}

var headLabel = label{what: "the end of the audit chain"}

func (tx *Tx) head() (h head, err error) {
	err = tx.getValue(headKey, nil, headLabel, &h)
	return h, err
}

func (tx *Tx) putHead(h head) error { return tx.putSealed(headKey, nil, codec.Encode(h)) }

// LastSeq returns the Seq of the latest audit record, or 0 if there is none.
func (tx *Tx) LastSeq() (uint64, error) {
	h, err := tx.head()
	return h.Seq, err
}

// Audit records an event that changes no request, such as a refusal. It needs
// a Type.
func (tx *Tx) Audit(e Event) error {
	if e.Type == "" {
		return errors.New("an audit record needs a type")
	}
	if e.Time.IsZero() {
		e.Time = time.Now()
	}
	return tx.whole(func() error {
		_, err := tx.appendEvent(e)
		return err
	})
}

func (tx *Tx) appendEvent(e Event) (seq uint64, err error) {
	h, err := tx.head()
	if err != nil {
		return 0, err
	}
	if err := tx.checkEnd(h); err != nil {
		return 0, err
	}
	e.Seq = h.Seq + 1
	plain := codec.Encode(chained{e, h.Link, instantOf(e.Time)})
	if err := tx.putSealed(eventKey(e.Seq), nil, plain); err != nil {
		return 0, err
	}
	return e.Seq, tx.putHead(head{e.Seq, mac(tx.store.keys.chain, plain)})
}

// checkEnd refuses a head that records follow: they would be written over.
func (tx *Tx) checkEnd(h head) error {
	if more, err := tx.has(eventKey(h.Seq + 1)); err != nil || more {
		return cmp.Or(err, tx.damaged("audit record %d lies past the end of the chain", h.Seq+1))
	}
	return nil
}

// event returns an audit record, and the bytes that its link is made from.
func (tx *Tx) event(seq uint64) (e chained, plain []byte, err error) {
	name := label{"audit record", seq}
	if plain, err = tx.getSealed(eventKey(seq), nil, name); err != nil {
		return e, nil, err
	}
	if codec.Decode(plain, &e) != nil {
		return e, nil, tx.damaged("%v is malformed", name)
	}
	e.Time = e.At.time()
	return e, plain, nil
}

// Events yields the audit records, newest first, reading each only when asked.
func (tx *Tx) Events() iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		h, err := tx.head()
		if err != nil {
			yield(Event{}, err)
			return
		}
		for seq := h.Seq; seq > 0; seq-- {
			e, _, err := tx.event(seq)
			if !yield(e.Event, err) || err != nil {
				return
			}
		}
	}
}

// EventsAfter yields the audit records whose Seq is above after, oldest first.
func (tx *Tx) EventsAfter(after uint64) iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		last, err := tx.LastSeq()
		if err != nil {
			yield(Event{}, err)
			return
		}
		for seq := after; seq < last; seq++ {
			e, _, err := tx.event(seq + 1)
			if !yield(e.Event, err) || err != nil {
				return
			}
		}
	}
}

// Verify walks the audit chain from its start and returns the number of sound
// records. One that was edited, removed or moved is ErrDamaged, and the error
// gives its Seq.
func (tx *Tx) Verify() (records int, err error) {
	h, err := tx.head()
	if err != nil {
		return 0, err
	}
	var link string
	for seq := uint64(1); seq <= h.Seq; seq++ {
		e, plain, err := tx.event(seq)
		if err != nil {
			return records, err
		}
		if e.Previous != link {
			return records, tx.damaged("audit record %d does not follow record %d", seq, seq-1)
		}
		link = mac(tx.store.keys.chain, plain)
		records++
	}
	if link != h.Link {
		return records - 1, tx.damaged("audit record %d is not the one that ended the chain", h.Seq)
	}
	return records, tx.checkEnd(h)
}
