// Mounter is another module's program: it mounts the handler in its own server,
// and requests and approves through the clients.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/governor/remote"
)

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func main() {
	ctx := context.Background()
	g := must(governor.Open(governor.Options{Roots: []string{"."}}))
	callers := map[string]remote.Caller{
		"a": {Role: remote.RoleAgent, Org: "acme", Name: "bot"},
		"r": {Role: remote.RoleReviewer, Org: "acme", Name: "ops"},
	}
	mux := http.NewServeMux()
	mux.Handle("/", must(remote.NewHandler(ctx, g, remote.Options{
		Authenticate: func(token string) (remote.Caller, error) { return callers[token], nil },
	})))
	server := httptest.NewServer(mux)
	defer server.Close()

	req := must(must(remote.NewAgent(server.URL, "a")).Request(ctx, governor.Plan{Ops: []governor.Op{governor.Delete("a.txt")}}))
	req = must(must(remote.NewReviewer(server.URL, "r")).Approve(ctx, req.ID, governor.ApproveOptions{Fingerprint: req.Fingerprint}))
	fmt.Println(req.Status, "by", req.DecidedBy)
}
