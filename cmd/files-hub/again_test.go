//go:build hub && linux

package main

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestAnOrderThatComesAgainChangesNothingAndIsReportedTruly(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	hub := f.hub()
	m := f.machine(hub, "laptop")
	settle := func() {
		until(t, "no order is open", func() bool {
			return strings.TrimSpace(f.db.sql("SELECT count(*) FROM orders WHERE done_at IS NULL")) == "0"
		})
	}
	// The machine crashes before it has sent the result of the last order.
	again := func() {
		settle()
		m.server.kill()
		has(t, f.db.sql("UPDATE orders SET done_at = NULL WHERE number = (SELECT max(number) FROM orders WHERE NOT dry_run)"), "UPDATE 1")
		m.serve()
		settle()
	}
	wantFailures := func(want int, after string) {
		t.Helper()
		if log := f.remote(hub, 0, "log", "--json"); strings.Count(log, `"not_carried_out"`) != want {
			t.Fatalf("after %s, want %d failures:\n%s", after, want, f.remote(hub, 0, "log"))
		}
	}
	run := func(name string) governor.Request {
		req := m.park(name, "--run", "nightly")
		m.files("approve", string(req.ID))
		return f.await(hub, req.ID, governor.StatusExecuted)
	}

	filetest.Write(t, m.root, filetest.Tree{"kept": "content", "also": "content"})
	whole := m.park("gone", "kept", "also")
	f.await(hub, whole.ID, governor.StatusPending)
	f.remote(hub, 0, "approve", string(whole.ID), "--skip", filepath.Join(m.root, "kept"))
	again()
	wantFailures(0, "a partial approval")
	m.wantFile("gone", false)
	m.wantFile("kept", true)

	part := f.await(hub, f.await(hub, whole.ID, governor.StatusCancelled).ReplacedBy, governor.StatusExecuted)
	f.remote(hub, 0, "undo", string(part.ID), "--only", filepath.Join(m.root, "also"))
	again()
	wantFailures(0, "a partial undo")

	first := run("first")
	run("second")
	f.remote(hub, 0, "undo", "--run", "nightly", "--only", filepath.Join(m.root, "first"))
	again()
	wantFailures(1, "the undo of a path in a run") // which the machine cannot tell from a wrong path
	has(t, f.remote(hub, 0, "log"), "was sent again")
	m.files("undo", string(f.await(hub, first.ID, governor.StatusUndone).RedoToken))
	again()
	m.wantFile("first", false)
	wantFailures(2, "a redo")

	has(t, f.remote(hub, 2, "undo", "--force", "--run", "nightly"), "`files undo --force --run nightly`")
	f.remote(hub, 0, "undo", "--run", "nightly")
	again()
	wantFailures(2, "the undo of a run")
	m.wantFile("first", true)
	m.wantFile("second", true)

	blocked := run("blocked")
	filetest.Write(t, m.root, filetest.Tree{"blocked": "written since"})
	has(t, f.remote(hub, 4, "undo", string(blocked.ID)), "`files undo --force "+string(blocked.UndoToken)+"`")
}

func TestARefusalKeepsASecretOnItsMachine(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	hub := f.hub()
	m := f.machine(hub, "laptop")
	req := m.park("notes")
	f.await(hub, req.ID, governor.StatusPending)
	m.server.kill()
	f.approve(hub, 202, f.ops, req)
	secret := "ghp_" + strings.Repeat("a1B2c3", 6)
	m.files("deny", string(req.ID), "--reason", "it has "+secret)
	m.serve()
	var shown string
	until(t, "the hub says why the approval failed", func() bool {
		shown = f.call(hub, 200, f.ops, "GET /v1/requests/"+string(req.ID), "")
		return strings.Contains(shown, "was not carried out")
	})
	has(t, shown, "to approve was not carried out: ", "it has ")
	if strings.Contains(shown, secret) {
		t.Error(shown)
	}
}
