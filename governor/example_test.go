package governor_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/filegov/filegov/governor"
)

// sandbox returns options for a throwaway home and a root with a few files.
// A real program leaves Home empty, so that the files command sees its requests.
func sandbox() (opts governor.Options, remove func()) {
	dir, err := os.MkdirTemp("", "example")
	check(err)
	root := filepath.Join(dir, "downloads")
	check(os.Mkdir(root, 0o755))
	for name, content := range map[string]string{"a.pdf": "report", "a (1).pdf": "report", "index.md": "# Downloads\n", ".env": "KEY=1\n"} {
		check(os.WriteFile(filepath.Join(root, name), []byte(content), 0o644))
	}
	return governor.Options{Home: filepath.Join(dir, "home"), Roots: []string{root}}, func() { check(os.RemoveAll(dir)) }
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ls(dir string) (names []string) {
	entries, err := os.ReadDir(dir)
	check(err)
	for _, e := range entries {
		names = append(names, e.Name())
	}
	return names
}

// An agent requests, a person approves, a token undoes.
func Example() {
	ctx := context.Background()
	opts, remove := sandbox()
	defer remove()
	g, err := governor.Open(opts)
	check(err)

	agent := g.Agent(governor.Scope{Org: "acme", Agent: "tidy", Run: "r1"})
	req, err := agent.Request(ctx, governor.Plan{Reason: "sort downloads", Ops: []governor.Op{
		governor.Move("a.pdf", "docs/a.pdf"),
		governor.Delete("a (1).pdf"),
	}})
	check(err)
	fmt.Println(req.Status, ls(opts.Roots[0]))

	reviewer := g.Reviewer(governor.Principal{Name: "ops", Orgs: []string{"acme"}})
	req, err = reviewer.Approve(ctx, req.ID, governor.ApproveOptions{Fingerprint: req.Fingerprint})
	check(err)
	fmt.Println(req.Status, ls(opts.Roots[0]))

	undo, err := reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{})
	check(err)
	fmt.Println(undo.Status, ls(opts.Roots[0]))
	// Output:
	// pending [.env a (1).pdf a.pdf index.md]
	// executed [.env docs index.md]
	// undone [.env a (1).pdf a.pdf index.md]
}

// A refusal parks nothing, and lists every refused operation.
func ExampleAgent_Request() {
	opts, remove := sandbox()
	defer remove()
	g, err := governor.Open(opts)
	check(err)

	_, err = g.Agent(governor.Scope{Agent: "tidy"}).Request(context.Background(), governor.Plan{Ops: []governor.Op{
		governor.Delete(".env"),
		governor.Move("a (1).pdf", "a.pdf"),
	}})
	fmt.Println(errors.Is(err, governor.ErrProtected))
	if refusal, ok := errors.AsType[*governor.Error](err); ok {
		for _, p := range refusal.Problems {
			fmt.Println(p.Op, p.Code)
		}
	}
	// Output:
	// true
	// 1 protected
	// 2 exists
}

// A review screen of your own: list what waits, show it, and decide.
func ExampleReviewer_Review() {
	ctx := context.Background()
	opts, remove := sandbox()
	defer remove()
	g, err := governor.Open(opts)
	check(err)
	agent := g.Agent(governor.Scope{Org: "acme", Agent: "writer"})
	req, err := agent.Request(ctx, governor.Plan{Ops: []governor.Op{governor.Overwrite("index.md", strings.NewReader("# Inbox\n"))}})
	check(err)

	reviewer := g.Reviewer(governor.Principal{Name: "ops", Orgs: []string{"acme"}})
	waiting, err := reviewer.List(ctx, governor.ListOptions{Statuses: []governor.Status{governor.StatusPending}})
	check(err)
	for _, w := range waiting {
		review, err := reviewer.Review(ctx, w.ID, governor.ReviewOptions{})
		check(err)
		fmt.Println(review.Summary())
		for _, d := range review.Diffs {
			fmt.Print(d.Text)
		}
		_, err = reviewer.Deny(ctx, w.ID, "keep the title")
		check(err)
	}

	req, err = agent.Wait(ctx, req.ID)
	check(err)
	fmt.Printf("%s by %s: %s\n", req.Status, req.DecidedBy, req.Note)
	// Output:
	// overwrite index.md (8 B)
	// @@ -1 +1 @@
	// -# Downloads
	// +# Inbox
	// denied by ops: keep the title
}

// Undo never destroys later work.
func ExampleReviewer_Undo() {
	ctx := context.Background()
	opts, remove := sandbox()
	defer remove()
	opts.Approver = governor.ApproveAll("the example")
	g, err := governor.Open(opts)
	check(err)
	req, err := g.Agent(governor.Scope{Org: "acme"}).Request(ctx, governor.Plan{Ops: []governor.Op{governor.Delete("index.md")}})
	check(err)
	index := filepath.Join(opts.Roots[0], "index.md")
	check(os.WriteFile(index, []byte("# Written since\n"), 0o644))
	show := func() {
		content, err := os.ReadFile(index)
		check(err)
		fmt.Print(string(content))
	}

	reviewer := g.Reviewer(governor.Principal{Name: "ops", Orgs: []string{"acme"}})
	_, err = reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{})
	fmt.Println(errors.Is(err, governor.ErrConflict))

	undo, err := reviewer.Undo(ctx, req.UndoToken, governor.UndoOptions{Force: true})
	check(err)
	show()

	_, err = reviewer.Undo(ctx, undo.UndoToken, governor.UndoOptions{}) // an undo can be undone
	check(err)
	show()
	// Output:
	// true
	// # Downloads
	// # Written since
}
