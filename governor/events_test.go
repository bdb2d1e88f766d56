package governor_test

import (
	"context"
	"errors"
	"reflect"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
)

func TestEventsAreTheLogInPages(t *testing.T) {
	w := newWorld(t, tree{"a": "1", "b": "2"})
	token := w.do(governor.Delete("a"))
	_, err := w.g.Agent(governor.Scope{Org: "other"}).Request(ctx, governor.Plan{Ops: []governor.Op{governor.Delete("b")}})
	w.check(err)
	_, err = w.reviewer.Undo(ctx, token, governor.UndoOptions{})
	w.check(err)

	var got []governor.LogEntry
	opts := governor.EventsOptions{Limit: 2}
	for {
		page, err := w.reviewer.Events(ctx, opts)
		w.check(err)
		if len(page) == 0 {
			break
		}
		if len(page) > opts.Limit {
			t.Fatalf("a page has %d records", len(page))
		}
		got = append(got, page...)
		opts.After = page[len(page)-1].Seq
	}
	want, err := w.reviewer.Log(ctx, governor.LogOptions{})
	w.check(err)
	if len(got) != 4 || !reflect.DeepEqual(got, want) {
		t.Errorf("the events are\n%+v\nand the log is\n%+v", got, want)
	}
}

func TestEventsWaitForARecordOfTheirOwnOrg(t *testing.T) {
	w := newWorld(t, tree{"a": "1"})
	waiter := w.reviewer
	heard := make(chan []governor.LogEntry)
	go func() {
		entries, _ := waiter.Events(ctx, governor.EventsOptions{Wait: time.Minute})
		heard <- entries
	}()
	w.reopen() // shares nothing with the waiter but the disk
	_, err := w.g.Agent(governor.Scope{Org: "other"}).Request(ctx, governor.Plan{Ops: []governor.Op{governor.Delete("a")}})
	w.check(err)
	time.Sleep(60 * time.Millisecond)
	req := w.request(governor.Delete("a"))
	if got := <-heard; len(got) != 1 || got[0].ID != req.ID || got[0].Event != "requested" {
		t.Errorf("heard %+v", got)
	}

	stopped, stop := context.WithTimeout(ctx, 30*time.Millisecond)
	defer stop()
	if _, err := waiter.Events(stopped, governor.EventsOptions{After: 1 << 40, Wait: time.Hour}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("a wait that was stopped: %v", err)
	}
}

func TestAWaiterHearsOfAnExpiryThatNobodyElseLooksFor(t *testing.T) {
	w := newWorld(t, tree{"a": "1"}, func(o *governor.Options) { o.Expire = 200 * time.Millisecond })
	w.request(governor.Delete("a"))
	got, err := w.reviewer.Events(ctx, governor.EventsOptions{After: 1, Wait: time.Minute})
	if err != nil || len(got) != 1 || got[0].Event != "expired" {
		t.Errorf("heard %+v, %v", got, err)
	}
}
