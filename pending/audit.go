package pending

import (
	"cmp"
	"errors"
	"iter"
	"time"

	"github.com/filegov/filegov/internal/codec"
)

// A chained event carries the link of the one before it.
type chained struct {
	Event
	previous string
}

// The head marks the end of the chain. Without it the last records could be
// removed unnoticed.
type head struct {
	seq  uint64
	link string
}

func (tx *Tx) head() (h head, err error) {
	err = tx.getFields(headKey, nil, label{what: "the end of the audit chain"}, h.fields)
	return h, err
}

func (tx *Tx) putHead(h head) error { return tx.putSealed(headKey, nil, codec.Encode(h.fields)) }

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
	e.Seq = h.seq + 1
	plain := codec.Encode((&chained{e, h.link}).fields)
	if err := tx.putSealed(eventKey(e.Seq), nil, plain); err != nil {
		return 0, err
	}
	return e.Seq, tx.putHead(head{e.Seq, mac(tx.store.keys.chain, plain)})
}

// checkEnd refuses a head that records follow: they would be written over.
func (tx *Tx) checkEnd(h head) error {
	if more, err := tx.has(eventKey(h.seq + 1)); err != nil || more {
		return cmp.Or(err, tx.damaged("audit record %d lies past the end of the chain", h.seq+1))
	}
	return nil
}

func (tx *Tx) event(seq uint64) (e chained, err error) {
	err = tx.getFields(eventKey(seq), nil, label{"audit record", seq}, e.fields)
	return e, err
}

// Events yields the audit records, newest first, reading each only when asked.
func (tx *Tx) Events() iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		h, err := tx.head()
		if err != nil {
			yield(Event{}, err)
			return
		}
		for seq := h.seq; seq > 0; seq-- {
			e, err := tx.event(seq)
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
	for seq := uint64(1); seq <= h.seq; seq++ {
		e, err := tx.event(seq)
		if err != nil {
			return records, err
		}
		if e.previous != link {
			return records, tx.damaged("audit record %d does not follow record %d", seq, seq-1)
		}
		link = mac(tx.store.keys.chain, codec.Encode(e.fields))
		records++
	}
	if link != h.link {
		return records - 1, tx.damaged("audit record %d is not the one that ended the chain", h.seq)
	}
	return records, tx.checkEnd(h)
}
