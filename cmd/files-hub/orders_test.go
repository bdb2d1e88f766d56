//go:build hub && linux

package main

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/hub/protocol"
	"github.com/filegov/filegov/internal/hub/store"
	"github.com/filegov/filegov/internal/server/tokens"
)

func (f *fleet) approve(hub *daemon, status int, token string, req governor.Request) string {
	f.t.Helper()
	return f.call(hub, status, token, "POST /v1/requests/"+string(req.ID)+"/approve", fmt.Sprintf(`{"fingerprint": %q}`, req.Fingerprint))
}

func TestAMachineThatWasAwayGetsItsDecisions(t *testing.T) {
	t.Parallel()
	f := fleetOn(newInstance(t, false))
	hub := f.hub()
	m := f.machine(hub, "laptop")
	fresh := m.park("fresh")
	stale := m.park("stale")
	regretted := m.park("regretted")
	overruled := m.park("overruled")
	ran := m.park("ran")
	m.files("approve", string(ran.ID))
	f.await(hub, ran.ID, governor.StatusExecuted)
	m.server.kill()

	queued := parse[governor.Request](t, f.approve(hub, 202, f.ops, fresh))
	if queued.Status != governor.StatusPending || queued.Queued != governor.ActionApprove || queued.Machine != "laptop" || queued.UndoToken != "" {
		t.Fatalf("%+v", queued)
	}
	has(t, f.approve(hub, 202, f.ops, fresh), `"repeated":true`)
	has(t, f.remote(hub, 4, "deny", string(fresh.ID)), "is queued")
	has(t, f.remote(hub, 0, "approve", string(stale.ID)), "pending", "Approval by ops is queued for laptop")
	has(t, f.remote(hub, 0, "undo", string(ran.ID)), "queued the undo", "still executed")
	has(t, f.remote(hub, 2, "undo", "--force", string(ran.ID)), "never forces")
	f.approve(hub, 202, f.ops, overruled)
	f.approve(hub, 202, f.ops, regretted)
	b := f.signIn(hub)
	has(t, b.at(hub, "/requests/"+string(regretted.ID), nil), "is queued for laptop", "Withdraw the decision")
	has(t, b.at(hub, "/requests/"+string(regretted.ID)+"/cancel", url.Values{}), `id="approve"`)
	filetest.Write(t, m.root, filetest.Tree{"stale": "written since"})
	m.files("deny", string(overruled.ID))

	f.db.crash()
	has(t, f.call(hub, 503, "", "GET /healthz", ""), "database does not answer")
	has(t, f.remote(hub, 1, "approvals"), "database does not answer")
	f.db.start()
	m.serve()
	f.await(hub, fresh.ID, governor.StatusExecuted)
	f.await(hub, stale.ID, governor.StatusStale)
	f.await(hub, ran.ID, governor.StatusUndone)
	f.await(hub, overruled.ID, governor.StatusDenied)
	f.await(hub, regretted.ID, governor.StatusPending)
	until(t, "the hub says why an approval failed", func() bool {
		return strings.Contains(f.remote(hub, 0, "show", string(overruled.ID)), "was not carried out")
	})
	filetest.Equal(t, "the root", filetest.Read(t, m.root), filetest.Tree{"stale": "written since", "regretted": "content", "overruled": "content", "ran": "content"})
	f.call(hub, 200, "", "GET /healthz", "")

	// An undo whose result was lost comes again, and must not take back a redo.
	m.files("undo", string(f.await(hub, ran.ID, governor.StatusUndone).RedoToken))
	f.await(hub, ran.ID, governor.StatusExecuted)
	has(t, f.db.sql("UPDATE orders SET done_at = NULL WHERE action = 'undo'"), "UPDATE 1")
	m.server.kill()
	m.serve()
	has(t, fmt.Sprint(f.await(hub, ran.ID, governor.StatusExecuted).Warnings), "has changed since the undo was ordered")
	m.wantFile("ran", false)

	for i := range 4 {
		name := fmt.Sprint("raced", i)
		req := m.park(name)
		f.await(hub, req.ID, governor.StatusPending)
		var both sync.WaitGroup
		both.Go(func() { _ = m.command("deny", string(req.ID)).Run() })
		time.Sleep(time.Duration(i) * 10 * time.Millisecond)
		both.Go(func() {
			_, _ = f.reviewer(hub, f.ops).Approve(t.Context(), req.ID, governor.ApproveOptions{Fingerprint: req.Fingerprint})
		})
		both.Wait()
		var local governor.Request
		until(t, "the race has an outcome", func() bool {
			local = parse[governor.Request](t, m.files("status", "--json", string(req.ID)))
			return local.Status == governor.StatusDenied || local.Status == governor.StatusExecuted
		})
		f.await(hub, req.ID, local.Status)
		m.wantFile(name, local.Status == governor.StatusDenied)
	}
}

func TestATokenReachesOnlyWhatIsItsOwn(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	hub := f.hub()
	m := f.machine(hub, "laptop")
	elsewhere := m.park("elsewhere", "--org", "other")
	req := m.park("mine")
	f.await(hub, req.ID, governor.StatusPending)
	if strings.Contains(f.db.dump(), string(elsewhere.ID)) {
		t.Error("the machine sent a request of another org")
	}

	outsider := f.token("reviewer", "other", "eve")
	f.approve(hub, 404, outsider, req)
	f.call(hub, 404, outsider, "GET /v1/requests/"+string(req.ID), "")
	for _, action := range []string{"deny", "withdraw", "undo"} {
		f.call(hub, 404, outsider, "POST /v1/requests/"+string(req.ID)+"/"+action, "")
	}
	f.call(hub, 404, outsider, "GET /v1/find?prefix="+string(req.ID[:8]), "")
	for _, route := range []string{"GET /v1/requests?status=all", "GET /v1/log", "GET /v1/events"} {
		if got := strings.TrimSpace(f.call(hub, 200, outsider, route, "")); got != "[]" {
			t.Errorf("%s: %s", route, got)
		}
	}
	f.approve(hub, 403, m.auth, req)
	f.call(hub, 403, f.ops, "POST "+protocol.RouteTake, "")
	has(t, output(t, 2, f.command("token", "create", "--role", "machine", "--org", "local", "--name", "laptop")), "already has a token")

	m.server.kill()
	f.approve(hub, 202, f.ops, req)
	claimed := req
	claimed.Status = governor.StatusDenied
	claim := string(protocol.Encode(protocol.Report{
		Events:   []governor.LogEntry{{Seq: 1, Time: time.Now(), Event: "denied", Scope: req.Scope, ID: req.ID}},
		Requests: []governor.Review{{Request: claimed}},
		Results:  []protocol.Result{{Number: 1, ID: req.ID, Request: &claimed}},
	}))
	f.call(hub, 403, f.token("machine", "other", "stranger"), "POST "+protocol.RouteReport, claim)
	twin := f.token("machine", "local", "twin")
	receipt, err := protocol.Decode[protocol.Receipt]([]byte(f.call(hub, 200, twin, "POST "+protocol.RouteReport, claim)))
	if err != nil || !slices.Equal(receipt.Foreign, []governor.ID{req.ID}) {
		t.Errorf("%+v, %v", receipt, err)
	}
	if orders, err := protocol.Decode[[]protocol.Order]([]byte(f.call(hub, 200, twin, "POST "+protocol.RouteTake, ""))); err != nil || len(orders) > 0 {
		t.Errorf("%+v, %v", orders, err)
	}
	has(t, f.call(hub, 200, f.ops, "GET /v1/requests/"+string(req.ID), ""), `"status":"pending"`, `"machine":"laptop"`, `"queued":"approve"`)
	if log := f.remote(hub, 0, "log"); strings.Contains(log, "denied") {
		t.Error(log)
	}

	output(t, 0, f.command("token", "revoke", "laptop"))
	m.serve()
	until(t, "the machine is turned away", func() bool { return strings.Contains(m.server.log(), "revoked") })
	m.wantFile("mine", true)
	m.pipe(f.token("machine", "local", "laptop"), "join", hub.url)
	f.await(hub, req.ID, governor.StatusPending)
	m.files("leave")
	f.call(hub, 404, f.ops, "GET /v1/requests/"+string(req.ID), "")
	m.files("approve", string(req.ID))
}

// A copy of the hub remembers a machine's token for a moment, so each call must check it again.
func TestARevokedTokenGetsNothingFromAnyCall(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	f := newFleet(t)
	hub := f.hub()
	s, err := store.Open(ctx, f.db.url, f.key)
	filetest.Check(t, err)
	defer s.Close()
	revoked, secret, err := s.CreateToken(ctx, tokens.Machine, "local", "laptop")
	filetest.Check(t, err)
	f.call(hub, 200, secret, "POST "+protocol.RouteHello, "")
	_, err = s.Revoke(ctx, "", "laptop")
	filetest.Check(t, err)

	// The name goes to a new token, and a decision waits for it.
	m := f.machine(hub, "laptop")
	req := m.park("mine")
	f.await(hub, req.ID, governor.StatusPending)
	m.server.kill()
	f.approve(hub, 202, f.ops, req)
	_, hello := s.Hello(ctx, revoked)
	_, report := s.Report(ctx, revoked, protocol.Report{})
	_, wait := s.AwaitOrders(ctx, revoked, 0)
	for i, err := range []error{hello, report, wait, s.Leave(ctx, revoked)} {
		if !errors.Is(err, governor.ErrForbidden) {
			t.Errorf("call %d: %v", i+1, err)
		}
	}
	if orders, err := s.Take(ctx, revoked); err != nil || len(orders) > 0 {
		t.Errorf("%+v, %v", orders, err)
	}
	for _, route := range []string{protocol.RouteHello, protocol.RouteReport, protocol.RouteWait, protocol.RouteTake, protocol.RouteLeave} {
		f.call(hub, 401, secret, "POST "+route, "")
	}
	has(t, f.call(hub, 200, f.ops, "GET /v1/requests/"+string(req.ID), ""), `"status":"pending"`, `"queued":"approve"`)
}

func TestAPersonsOwnEditsStayOnTheMachine(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	hub := f.hub()
	m := f.machine(hub, "laptop")
	filetest.Write(t, m.home, filetest.Tree{"filegov/config.toml": fmt.Sprintf("roots = [%q]\ncheckpoint = [%[1]q]\n", m.root)})
	for _, text := range []string{"first", "second draft"} {
		filetest.Write(t, m.root, filetest.Tree{"diary.txt": text})
		m.files("runs") // which takes a checkpoint
	}
	has(t, m.files("approvals", "--all"), "diary.txt")
	later := m.park("later")
	f.await(hub, later.ID, governor.StatusPending)
	has(t, f.db.sql("SELECT (SELECT count(*) FROM requests), count(*) FROM events"), "1|1")
}

func TestARestoredHubIsSentWhatItLacks(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	hub := f.hub()
	m := f.machine(hub, "laptop")
	before := m.park("before")
	f.await(hub, before.ID, governor.StatusPending)
	backup := f.db.dump()
	m.files("approve", string(before.ID))
	f.await(hub, before.ID, governor.StatusExecuted)
	hub.kill()
	f.db.restore(backup)
	hub = f.hub("--listen", strings.TrimPrefix(hub.url, "http://"))
	f.await(hub, m.park("after").ID, governor.StatusPending)
	f.await(hub, before.ID, governor.StatusExecuted)
}

func TestALogThatGoesBackInTimeIsFlagged(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	hub := f.hub()
	m := f.machine(hub, "laptop")
	kept := m.park("kept")
	m.server.kill()
	state := filepath.Join(m.home, "filegov", "state.db")
	backup, err := os.ReadFile(state)
	filetest.Check(t, err)
	m.serve()
	lost := m.park("lost")
	f.await(hub, lost.ID, governor.StatusPending)
	m.server.kill()
	filetest.Check(t, os.WriteFile(state, backup, 0o600))
	m.serve()
	until(t, "the log says so", func() bool { return strings.Contains(f.remote(hub, 0, "log"), "log_went_back") })
	has(t, f.signIn(hub).at(hub, "/machines", nil), "log went back")
	f.await(hub, kept.ID, governor.StatusPending)
	f.call(hub, 404, f.ops, "GET /v1/requests/"+string(lost.ID), "")
	if log := f.remote(hub, 0, "log"); strings.Count(log, "requested") != 2 {
		t.Errorf("want each record once, of both logs:\n%s", log)
	}

	// Retention takes what has ended, and nothing that waits.
	ended := m.park("ended")
	m.files("deny", string(ended.ID))
	f.await(hub, ended.ID, governor.StatusDenied)
	f.hub("--keep", "1ms")
	until(t, "the ended request is gone", func() bool { return strings.TrimSpace(f.db.sql("SELECT id FROM requests")) == string(kept.ID) })
}
