package remote_test

import (
	"context"
	"crypto/sha256"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"time"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/governor/remote"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

// sandbox returns a governor over a throwaway root that holds old.log.
func sandbox() (g *governor.Governor, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	root := filepath.Join(dir, "logs")
	check(os.Mkdir(root, 0o755))
	check(os.WriteFile(filepath.Join(root, "old.log"), []byte("started\n"), 0o644))
	g, err = governor.Open(governor.Options{Home: filepath.Join(dir, "home"), Roots: []string{root}})
	check(err)
	return g, func() { check(os.RemoveAll(dir)) }
}

// authenticate stands for your own accounts. Real tokens are long and random.
func authenticate(token string) (remote.Caller, error) {
	callers := map[[32]byte]remote.Caller{
		sha256.Sum256([]byte("agent-token")):    {Role: remote.RoleAgent, Org: "acme", Name: "tidy"},
		sha256.Sum256([]byte("reviewer-token")): {Role: remote.RoleReviewer, Org: "acme", Name: "ops"},
	}
	caller, ok := callers[sha256.Sum256([]byte(token))]
	if !ok {
		return remote.Caller{}, remote.ErrUnknownToken
	}
	return caller, nil
}

// serve returns the address of a server in a sandbox.
func serve() (address string, stop func()) {
	g, remove := sandbox()
	handler, err := remote.NewHandler(context.Background(), g, remote.Options{Authenticate: authenticate})
	check(err)
	server := httptest.NewServer(handler)
	return server.URL, func() {
		server.Close()
		remove()
	}
}

// Mount the routes beside your own, and use them from other programs.
func Example() {
	ctx := context.Background()
	g, remove := sandbox()
	defer remove()
	handler, err := remote.NewHandler(ctx, g, remote.Options{Authenticate: authenticate})
	check(err)
	mux := http.NewServeMux()
	mux.Handle("/files/", http.StripPrefix("/files", handler))
	server := httptest.NewServer(mux)
	defer server.Close()

	agent, err := remote.NewAgent(server.URL+"/files", "agent-token")
	check(err)
	req, err := agent.Request(ctx, governor.Plan{Ops: []governor.Op{governor.Delete("old.log")}})
	check(err)
	fmt.Println(req.Status)

	reviewer, err := remote.NewReviewer(server.URL+"/files", "reviewer-token")
	check(err)
	req, err = reviewer.Approve(ctx, req.ID, governor.ApproveOptions{Fingerprint: req.Fingerprint})
	check(err)
	fmt.Println(req.Status, "by", req.DecidedBy)

	undo, err := reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{})
	check(err)
	fmt.Println(undo.Status)
	// Output:
	// pending
	// executed by ops
	// undone
}

// Follow the feed, and decide each request as it arrives. Save the last Seq, and
// a restart misses nothing.
func ExampleReviewer_Events() {
	ctx := context.Background()
	address, stop := serve()
	defer stop()
	agent, err := remote.NewAgent(address, "agent-token")
	check(err)
	_, err = agent.Request(ctx, governor.Plan{Ops: []governor.Op{governor.Delete("old.log")}})
	check(err)

	reviewer, err := remote.NewReviewer(address, "reviewer-token")
	check(err)
	for last := uint64(0); last < 2; {
		events, err := reviewer.Events(ctx, governor.EventsOptions{After: last, Wait: time.Minute})
		check(err)
		for _, e := range events {
			fmt.Println(e.Seq, e.Event, "by", e.Actor+":", e.Summary)
			if e.Event == "requested" {
				_, err := reviewer.Deny(ctx, e.ID, "logs are kept for a year")
				check(err)
			}
			last = e.Seq
		}
	}
	// Output:
	// 1 requested by agent tidy: delete old.log (8 B)
	// 2 denied by ops: delete old.log (8 B)
}
