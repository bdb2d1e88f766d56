package governor_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// The disks suite runs these tests again with roots and homes on other filesystems.
const (
	rootParentEnv = "FILEGOV_TEST_ROOTS"
	homeParentEnv = "FILEGOV_TEST_HOMES"
)

type tree = filetest.Tree

var ctx = context.Background()

// A world is one root, one home, and the handles on them.
type world struct {
	t             filetest.TB
	outside, root string
	opts          governor.Options
	g             *governor.Governor
	agent         *governor.Agent
	reviewer      *governor.Reviewer
}

var acme = governor.Scope{Org: "acme", Agent: "bot", Run: "r1"}

func newWorld(t filetest.TB, files tree, adjust ...func(*governor.Options)) *world {
	t.Helper()
	w := &world{t: t, outside: filetest.TempDir(t, os.Getenv(rootParentEnv))}
	w.root = filepath.Join(w.outside, "shop")
	for _, content := range files {
		if strings.HasPrefix(content, "-> ") {
			w.needs(links)
		}
	}
	filetest.Write(t, w.root, files)
	w.opts = governor.Options{Home: filepath.Join(filetest.TempDir(t, os.Getenv(homeParentEnv)), "home"), Roots: []string{w.root}}
	w.reopen(adjust...)
	return w
}

// reopen stands for a new process, with changed options.
func (w *world) reopen(adjust ...func(*governor.Options)) {
	w.t.Helper()
	for _, f := range adjust {
		f(&w.opts)
	}
	var err error
	w.g, err = governor.Open(w.opts)
	w.check(err)
	w.agent, w.reviewer = w.g.Agent(acme), w.g.Reviewer(governor.Principal{Name: "ops", Orgs: []string{acme.Org}})
}

// A feature is something that not every disk has. It tries it at a free path.
type feature func(path string) bool

func links(path string) bool { return os.Symlink("x", path) == nil }

func anyName(path string) bool {
	return os.Mkdir(path, 0o755) == nil && os.WriteFile(path+"/\xe9\n*", nil, 0o644) == nil
}

func modes(path string) bool {
	if os.WriteFile(path, nil, 0o604) != nil {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.Mode().Perm()&0o111 == 0
}

func caseSensitive(path string) bool {
	return os.MkdirAll(path+"/a", 0o755) == nil && os.Mkdir(path+"/A", 0o755) == nil
}

func (w *world) has(f feature) bool {
	path := filepath.Join(w.outside, "probe")
	defer os.RemoveAll(path)
	return f(path)
}

func (w *world) needs(f feature) {
	if !w.has(f) {
		w.t.(testing.TB).Skip("this disk lacks a feature that the test is about")
	}
}

func (w *world) check(err error) {
	w.t.Helper()
	filetest.Check(w.t, err)
}

func (w *world) path(rel string) string { return filepath.Join(w.root, rel) }

func (w *world) write(files tree) {
	w.t.Helper()
	filetest.Write(w.t, w.root, files)
}

func (w *world) editKeepingTimes(rel, content string) {
	w.t.Helper()
	info, err := os.Stat(w.path(rel))
	w.check(err)
	w.write(tree{rel: content})
	w.check(os.Chtimes(w.path(rel), info.ModTime(), info.ModTime()))
}

func (w *world) snapshot() tree {
	w.t.Helper()
	return filetest.Snapshot(w.t, w.root)
}

// holds checks the root's names and content.
func (w *world) holds(want tree) {
	w.t.Helper()
	filetest.Equal(w.t, "the root", filetest.Read(w.t, w.root), want)
}

// isAsIt checks the root against a snapshot.
func (w *world) isAsIt(was tree) {
	w.t.Helper()
	filetest.Equal(w.t, "the root", w.snapshot(), was)
}

func (w *world) try(ops ...governor.Op) (governor.Request, error) {
	return w.agent.Request(ctx, governor.Plan{Ops: ops})
}

func (w *world) request(ops ...governor.Op) governor.Request {
	w.t.Helper()
	req, err := w.try(ops...)
	w.check(err)
	if req.Status != governor.StatusPending {
		w.t.Fatalf("a new request is %s", req.Status)
	}
	return req
}

func (w *world) approve(req governor.Request) governor.Request {
	w.t.Helper()
	req, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{Fingerprint: req.Fingerprint})
	w.check(err)
	if req.Status != governor.StatusExecuted || req.UndoToken == "" {
		w.t.Fatalf("an approved request is %s, with the token %q", req.Status, req.UndoToken)
	}
	return req
}

// do requests and approves, and returns the token.
func (w *world) do(ops ...governor.Op) governor.Token {
	w.t.Helper()
	return w.approve(w.request(ops...)).UndoToken
}

func (w *world) undo(token governor.Token, only ...string) governor.Undo {
	w.t.Helper()
	var opts governor.UndoOptions
	for _, rel := range only {
		opts.Only = append(opts.Only, w.path(rel))
	}
	undo, err := w.reviewer.Undo(ctx, token, opts)
	w.check(err)
	return undo
}

func (w *world) status(id governor.ID) governor.Request {
	w.t.Helper()
	req, err := w.reviewer.Status(ctx, id)
	w.check(err)
	return req
}

func (w *world) isNow(id governor.ID, want governor.Status) {
	w.t.Helper()
	if req := w.status(id); req.Status != want {
		w.t.Fatalf("the request is %s (%s), want %s", req.Status, req.Note, want)
	}
}

// failsWith checks an error's kind, and that its text has each of the words.
func (w *world) failsWith(err, want error, words ...string) governor.Error {
	w.t.Helper()
	e, ok := errors.AsType[*governor.Error](err)
	if !ok || !errors.Is(err, want) {
		w.t.Fatalf("got the error %v (%#v), want %v", err, err, want)
	}
	for _, word := range words {
		if !strings.Contains(e.Error(), word) {
			w.t.Fatalf("%q does not mention %q", e, word)
		}
	}
	return *e
}

// refuses checks that a request fails and parks nothing.
func (w *world) refuses(op governor.Op, want error, words ...string) governor.Error {
	w.t.Helper()
	before := len(w.list())
	_, err := w.try(op)
	if len(w.list()) != before {
		w.t.Fatalf("%+v parked a request", op)
	}
	return w.failsWith(err, want, words...)
}

// cannotApprove checks that an approval fails and changes no file.
func (w *world) cannotApprove(req governor.Request, want error, words ...string) {
	w.t.Helper()
	before := w.snapshot()
	_, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{})
	w.failsWith(err, want, words...)
	w.isAsIt(before)
}

func (w *world) list(statuses ...governor.Status) []governor.Request {
	w.t.Helper()
	requests, err := w.reviewer.List(ctx, governor.ListOptions{Statuses: statuses})
	w.check(err)
	return requests
}

func (w *world) warns(warnings []governor.Warning, codes ...string) {
	w.t.Helper()
	var got []string
	for _, warning := range warnings {
		got = append(got, warning.Code)
	}
	if slices.Sort(got); !slices.Equal(got, codes) {
		w.t.Fatalf("warnings are %v, want %v", warnings, codes)
	}
}

// isSound checks the store, the audit chain and the trash.
func (w *world) isSound() {
	w.t.Helper()
	if findings := w.unsound(governor.DoctorOptions{}); findings != "" {
		w.t.Fatalf("doctor: %s", findings)
	}
}

// unsound returns what the doctor finds wrong.
func (w *world) unsound(opts governor.DoctorOptions) (findings string) {
	for _, f := range w.g.Doctor(ctx, opts) {
		if !f.OK {
			findings += f.Check + ": " + f.Message + " (" + f.Hint + ")\n"
		}
	}
	return findings
}

func overwrite(path, content string) governor.Op {
	return governor.Overwrite(path, strings.NewReader(content))
}

func replace(path, to string) governor.Op {
	return governor.Op{Kind: governor.OpMove, Path: path, To: to, Replace: true}
}

func everywhere(op governor.Op) governor.Op {
	for i := range op.Edits {
		op.Edits[i].All = true
	}
	return op
}

func edit(path string, oldAndNew ...string) governor.Op {
	op := governor.Op{Kind: governor.OpOverwrite, Path: path}
	for pair := range slices.Chunk(oldAndNew, 2) {
		op.Edits = append(op.Edits, governor.Edit{Old: pair[0], New: pair[1]})
	}
	return op
}

var (
	move       = governor.Move
	remove     = governor.Delete
	removeTree = governor.DeleteTree
)
