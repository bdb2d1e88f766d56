package governor_test

import (
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestTheTokenOfARewoundRunIsFoundAsItself(t *testing.T) {
	place := filetest.NewPlace(t, filetest.Tree{"a": "a", "b": "b"})
	g, err := governor.Open(governor.Options{Home: place.Home, Roots: []string{place.Root}, Rules: []governor.Rule{{Decision: governor.Allow}}})
	filetest.Check(t, err)
	for _, name := range []string{"a", "b"} {
		_, err := g.Agent(governor.Scope{Run: "run"}).Request(t.Context(), governor.Plan{Ops: []governor.Op{governor.Delete(name)}})
		filetest.Check(t, err)
	}
	reviewer := g.Reviewer(governor.Principal{Name: "user", AllOrgs: true})
	var shared governor.Token
	for undo, err := range reviewer.Rewind(t.Context(), governor.RewindOptions{Run: "run"}) {
		filetest.Check(t, err)
		shared = undo.UndoToken
	}
	if _, found, err := reviewer.Find(t.Context(), string(shared)); err != nil || found != shared {
		t.Fatalf("looking for %s found %s, %v", shared, found, err)
	}
}
