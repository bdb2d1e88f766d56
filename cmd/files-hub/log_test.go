//go:build hub && linux

package main

import (
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/hub/store"
	"github.com/filegov/filegov/internal/server/tokens"
)

func TestAReaderMissesNoRecordThatCommitsLate(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	f := newFleet(t)
	s, err := store.Open(ctx, f.db.url, f.key)
	filetest.Check(t, err)
	defer s.Close()
	slow, _, err := s.CreateToken(ctx, tokens.Machine, "local", "slow")
	filetest.Check(t, err)
	quick, _, err := s.CreateToken(ctx, tokens.Machine, "local", "quick")
	filetest.Check(t, err)
	report := func(who tokens.Identity, wantTaken bool) {
		entry := governor.LogEntry{Seq: 1, Time: time.Unix(1_800_000_000, 5), Event: "refused", Scope: governor.Scope{Org: "local"}}
		receipt, err := s.Report(ctx, who, protocol.Report{Events: []governor.LogEntry{entry}})
		if err != nil || receipt.Taken != wantTaken || receipt.Cursor.Seq != 1 || !receipt.Cursor.Time.Equal(entry.Time) {
			t.Errorf("%s: %+v, %v", who.Name, receipt, err)
		}
	}
	awaitBlocked := func(count string) {
		until(t, count+" wait for a lock", func() bool {
			return t.Failed() || strings.TrimSpace(f.db.sql("SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'advisory'")) == count
		})
	}

	// The first record cannot commit while this connection is open.
	obstacle, err := pgx.Connect(ctx, f.db.url)
	filetest.Check(t, err)
	_, err = obstacle.Exec(ctx, `SELECT pg_advisory_lock(1);
		CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_advisory_xact_lock(1); RETURN NULL; END';
		CREATE TRIGGER stall AFTER INSERT ON events FOR EACH ROW WHEN (NEW.seq = 1) EXECUTE FUNCTION stall()`)
	filetest.Check(t, err)
	var calls sync.WaitGroup
	calls.Go(func() { report(slow, true) })
	awaitBlocked("1")
	report(quick, true)
	wantBoth := func(entries []governor.LogEntry, err error) {
		if err != nil || len(entries) != 2 || entries[0].Machine != "slow" {
			t.Errorf("%+v, %v", entries, err)
		}
	}
	everyone := governor.Principal{AllOrgs: true}
	calls.Go(func() { wantBoth(s.Events(ctx, everyone, governor.EventsOptions{})) })
	calls.Go(func() { wantBoth(s.Log(ctx, everyone, governor.LogOptions{})) })
	awaitBlocked("3")
	filetest.Check(t, obstacle.Close(ctx))
	calls.Wait()

	report(slow, false) // the same report again
	wantBoth(s.Log(ctx, everyone, governor.LogOptions{}))
}
