// Embedder is an outside program: it deletes a file through a tool call,
// approves that and undoes it, and prints whether the file exists at each step.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/skills"
)

func main() {
	ctx := context.Background()
	dir, err := os.Getwd()
	check(err)
	g, err := governor.Open(governor.Options{Roots: []string{dir}})
	check(err)

	tools := skills.New(g.Agent(governor.Scope{Org: "acme", Agent: "embedder"}))
	var req governor.Request
	check(json.Unmarshal(tools.Call(ctx, "request_delete", json.RawMessage(`{"path": "a.txt"}`)).JSON, &req))
	report(req.Status)

	reviewer := g.Reviewer(governor.Principal{Name: "ops", Orgs: []string{"acme"}})
	req, err = reviewer.Approve(ctx, req.ID, governor.ApproveOptions{Fingerprint: req.Fingerprint})
	check(err)
	report(req.Status)

	undo, err := reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{})
	check(err)
	report(undo.Status)
}

func report(status governor.Status) {
	_, err := os.Stat("a.txt")
	fmt.Println(status, err == nil)
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
