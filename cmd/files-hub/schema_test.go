//go:build hub && linux

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/feed"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/hub/store"
	"github.com/filegov/filegov/internal/server/tokens"
)

// testdata/schema1 is a dump of a hub with the first schema, with its key and its
// tokens. It is never edited: a new schema comes with a migration and a dump of its own.
// It has a row in every table, and a value in every column that is encrypted.
func TestTheFirstSchemaIsMigratedAndReadWhole(t *testing.T) {
	t.Parallel()
	pinned := func(name string) string {
		text, err := os.ReadFile(filepath.Join("testdata/schema1", name))
		filetest.Check(t, err)
		return string(text)
	}
	f := newFleet(t)
	newSchema := f.db.dump("--schema-only", "--no-privileges")
	f.db.restore(pinned("dump.sql"))
	s, err := store.Open(t.Context(), f.db.url, "testdata/schema1/hub.key")
	filetest.Check(t, err)
	defer s.Close()
	if migrated := f.db.dump("--schema-only", "--no-privileges"); tablesIn(t, migrated) != tablesIn(t, newSchema) {
		t.Errorf("migrated:\n%s\nnew:\n%s", migrated, newSchema)
	}

	ops, err := s.Lookup(strings.TrimSpace(pinned("ops.token")))
	filetest.Check(t, err)
	laptop, err := s.Lookup(strings.TrimSpace(pinned("laptop.token")))
	filetest.Check(t, err)
	standing, err := s.Hello(t.Context(), laptop)
	filetest.Check(t, err)
	has(t, fmt.Sprintln(ops.Role, ops.Name, laptop.Role, standing.Name, standing.Cursor.Seq), "reviewer ops machine laptop 11\n")
	requests := readPinnedRequests(t, s, ops.Principal())
	readPinnedLog(t, s, ops.Principal(), standing.Cursor)
	readPinnedOrders(t, s, laptop, requests)

	state, err := s.Channels(nil).Load(t.Context(), "telegram")
	filetest.Check(t, err)
	if parse[feed.Progress](t, string(state)).Cursor.Seq == 0 {
		t.Errorf("the chat has lost its place: %s", state)
	}
	f.db.sql("UPDATE sessions SET expires_at = 'infinity'")
	session, err := s.Sessions().Load(t.Context(), strings.TrimSpace(f.db.sql("SELECT id FROM sessions")))
	filetest.Check(t, err)
	has(t, string(session), strings.TrimSpace(pinned("ops.token")))
}

// tablesIn leaves out what a dump says of the schema named public, which restore makes anew.
func tablesIn(t *testing.T, dump string) string {
	_, tables, found := strings.Cut(dump, "CREATE TABLE")
	if !found {
		t.Fatalf("the dump has no table:\n%s", dump)
	}
	return tables
}

func readPinnedRequests(t *testing.T, s *store.Store, p governor.Principal) []governor.Request {
	requests, err := s.List(t.Context(), p, governor.ListOptions{})
	filetest.Check(t, err)
	var list, reviews string
	for _, req := range requests {
		list += fmt.Sprintf("%s: %s, %s, decided by %q, queued %q\n", req.Machine, req.Summary(), req.Status, req.DecidedBy, req.Queued)
		review, err := s.Review(t.Context(), p, req.ID)
		filetest.Check(t, err)
		reviews += review.String() + "\n"
	}
	const want = `laptop: overwrite ledger.txt (12 B), pending, decided by "", queued ""
laptop: delete caf\xe9 (7 B), executed, decided by "ops", queued ""
laptop: delete undone (7 B), undone, decided by "ops", queued ""
laptop: delete overruled (7 B), denied, decided by "root", queued ""
laptop: delete queued (7 B), pending, decided by "", queued "deny"
`
	if list != want {
		t.Fatal(list)
	}
	has(t, reviews, "-old figures\n+new figures", "the quarter has ended", "the decision of ops to approve was not carried out")
	ran := requests[1]
	undone := requests[2]
	for token, want := range map[governor.Token]governor.ID{ran.UndoToken: ran.ID, undone.UndoToken: undone.ID, undone.RedoToken: undone.ID} {
		if id, _, err := s.Find(t.Context(), p, string(token)); id != want {
			t.Errorf("%s is of %q: %v", token, id, err)
		}
	}
	if _, id, err := s.FindRun(t.Context(), p, governor.RewindOptions{Run: "nightly"}); id != ran.ID {
		t.Errorf("the run ends with %q: %v", id, err)
	}
	return requests
}

func readPinnedLog(t *testing.T, s *store.Store, p governor.Principal, cursor feed.Cursor) {
	entries, err := s.Events(t.Context(), p, governor.EventsOptions{})
	filetest.Check(t, err)
	var events []string
	for _, e := range entries {
		events = append(events, e.Event)
		if e.MachineSeq == cursor.Seq && !e.Time.Equal(cursor.Time) {
			t.Errorf("the machine would start over: its cursor is at %v, and that record at %v", cursor.Time, e.Time)
		}
	}
	const want = "requested requested requested requested requested queued approved executed queued approved executed queued undone queued denied not_carried_out queued"
	if got := strings.Join(events, " "); got != want {
		t.Error(got)
	}
}

func readPinnedOrders(t *testing.T, s *store.Store, laptop tokens.Identity, requests []governor.Request) {
	result := func(number int64, req governor.Request) *protocol.Result {
		result, err := s.Result(t.Context(), req.ID, store.Ticket{Number: number}, 0)
		filetest.Check(t, err)
		return result
	}
	if r := result(1, requests[1]); r.Request.Status != governor.StatusExecuted || r.Request.Fingerprint != requests[1].Fingerprint {
		t.Errorf("%+v", r.Request)
	}
	if r := result(3, requests[2]); r.Undos[0].UndoToken != requests[2].RedoToken {
		t.Errorf("%+v", r.Undos)
	}
	if r := result(4, requests[3]); r.Error.Code != governor.CodeDecided {
		t.Errorf("%+v", r.Error)
	}
	orders, err := s.Take(t.Context(), laptop)
	filetest.Check(t, err)
	queued := requests[4]
	want := protocol.Order{Number: 5, Action: governor.ActionDeny, By: "ops", ID: queued.ID, Fingerprint: queued.Fingerprint, Reason: "still needed"}
	if !reflect.DeepEqual(orders, []protocol.Order{want}) {
		t.Errorf("%+v", orders)
	}
}
