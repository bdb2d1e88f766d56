package upkeep

import (
	"encoding/json"
	"os"
	"path/filepath"
	"time"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/uptime"
	"github.com/filegov/filegov/internal/config"
	"github.com/filegov/filegov/internal/disk/durable"
	"github.com/filegov/filegov/internal/disk/own"
	"github.com/filegov/filegov/trash"
)

// A purge cannot be undone, and a clock can be wrong: a dead battery, a bad
// time server, a test of next month's billing. So the date alone never makes a
// slot old enough. One of two other sources must agree:
//
//   - the machine's uptime, for a slot that was made since it started; or else
//   - the date that an earlier purge read, at least a day before this one.
//
// If the clock jumps 40 days ahead on Tuesday, that day's purges go by the date
// that Monday's read, and remove only what was due then.
const readingsApart = 24 * time.Hour

// A retention decides which slots have been kept for long enough.
type retention struct {
	keep      time.Duration
	now       time.Time
	uptime    uptime.Reading
	confirmed time.Time // a date that has passed, by two readings of the clock
}

func (r retention) isOver(slot trash.Slot) bool {
	if r.keep == config.Forever || r.now.Sub(slot.Created) < r.keep {
		return false
	}
	if age, known := r.uptime.Sub(ledger.NoteOf(slot).Uptime); known {
		return age >= r.keep
	}
	return r.confirmed.Sub(slot.Created) >= r.keep
}

// readings are the dates that purges have read.
type readings struct {
	Confirmed time.Time `json:"confirmed"`
	Latest    time.Time `json:"latest"` // to be confirmed by the next
}

func (r *readings) add(now time.Time, apart time.Duration) {
	switch {
	case now.Before(r.Latest): // one of the two is wrong, and the earlier purges less
		r.Latest = now
	case now.Sub(r.Latest) >= apart:
		r.Confirmed = r.Latest
		r.Latest = now
	}
	if now.Before(r.Confirmed) {
		r.Confirmed = now
	}
}

// retention reads the clock, and notes the date for later purges. The caller
// holds the purge lock. If the note is lost, purges only wait a day longer.
func (k *Keeper) retention(keep time.Duration) retention {
	now := time.Now().UTC()
	if keep == config.Forever {
		return retention{keep: keep}
	}
	file := filepath.Join(k.ledger.Settings.Home.StateDir, own.Clock)
	var seen readings
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(data, &seen) != nil {
		seen = readings{}
	}
	before := seen
	seen.add(now, min(keep, readingsApart))
	if data, err := json.Marshal(seen); err == nil && seen != before {
		_ = durable.WriteFile(file, data, 0o600)
	}
	return retention{keep: keep, now: now, uptime: uptime.Now(), confirmed: seen.Confirmed}
}
