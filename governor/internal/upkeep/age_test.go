package upkeep

import (
	"encoding/json"
	"slices"
	"testing"
	"time"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/uptime"
	"github.com/filegov/filegov/trash"
)

const day = 24 * time.Hour

var trashedAt = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

func slotFrom(t *testing.T, boot string) trash.Slot {
	note, err := json.Marshal(ledger.Note{Uptime: uptime.Reading{Boot: boot, Since: time.Hour}})
	if err != nil {
		t.Fatal(err)
	}
	return trash.Slot{Created: trashedAt, Note: note}
}

func TestUptimeMustAgreeWithTheDate(t *testing.T) {
	for _, c := range []struct {
		byDate, byUptime time.Duration
		want             bool
	}{{40 * day, time.Second, false}, {time.Second, 40 * day, false}, {30 * day, 30 * day, true}} {
		now := trashedAt.Add(c.byDate)
		r := retention{keep: 30 * day, now: now, confirmed: now, uptime: uptime.Reading{Boot: "this", Since: time.Hour + c.byUptime}}
		if got := r.isOver(slotFrom(t, "this")); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestAfterARestartTwoReadingsMustAgree(t *testing.T) {
	for name, c := range map[string]struct {
		ages []time.Duration // by the clock, at each purge
		want bool            // of the last; no earlier one purges
	}{
		"the first purge ever is 40 days ahead": {[]time.Duration{40 * day}, false},
		"a wrong clock, read all day":           {[]time.Duration{day, 40 * day, 40*day + time.Minute, 40*day + 23*time.Hour}, false},
		"wrong, set right, and wrong again":     {[]time.Duration{40 * day, day, 2 * day, 50 * day}, false},
		"set back, then right":                  {[]time.Duration{-4000 * day, day, 2 * day}, false},
		"daily purges":                          {[]time.Duration{28 * day, 29 * day, 30 * day, 31 * day}, true},
		"back from a long holiday":              {[]time.Duration{day, 90 * day, 91 * day}, true},
	} {
		var seen readings
		for i, age := range c.ages {
			now := trashedAt.Add(age)
			seen.add(now, readingsApart)
			r := retention{keep: 30 * day, now: now, confirmed: seen.Confirmed, uptime: uptime.Reading{Boot: "later", Since: 50 * day}}
			if got := r.isOver(slotFrom(t, "earlier")); got != (c.want && i == len(c.ages)-1) {
				t.Errorf("%s: purge %d says %v", name, i+1, got)
			}
		}
	}
}

func TestWhatAPartialUndoDisplacesIsKeptForItsOwnTime(t *testing.T) {
	partial := json.RawMessage(`{"outcomes": {"P-1": {"in_effect": true, "event": "partly_undone"}}}`)
	holding := []trash.Entry{{From: "/r/doc", Item: "/trash/doc", Files: 1}}
	family := kept{}
	family.ID = "P-1"
	family.add(trash.Slot{Token: "request", Created: trashedAt, Entries: holding})
	family.add(trash.Slot{Token: "restores", Created: trashedAt.Add(10 * day), Note: partial})
	family.add(trash.Slot{Token: "displaces", Created: trashedAt.Add(20 * day), Note: partial, Entries: holding})
	for age, want := range map[time.Duration][]trash.Token{29 * day: nil, 30 * day: {"request", "restores"}, 50 * day: {"request", "restores", "displaces"}} {
		now := trashedAt.Add(age)
		part, ok := family.due(retention{keep: 30 * day, now: now, confirmed: now})
		if ok != (want != nil) || !slices.Equal(part.tokens(), want) {
			t.Errorf("after %v: %v are due (%v), want %v", age, part.tokens(), ok, want)
		}
	}
}
