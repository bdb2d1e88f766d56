package client_test

import (
	"errors"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestEveryFieldOfAnOperationReachesTheServer(t *testing.T) {
	f := newFixture(t, filetest.Tree{"{dir}/a.txt": "x x", "{dir}/twin": "x x", "elsewhere.txt": "e"})
	req, err := f.request(f.Root+"/{dir}",
		governor.Op{Kind: governor.OpDelete, Path: "twin", SameAs: "a.txt"},
		governor.Op{Kind: governor.OpCopy, Match: &governor.Selector{Glob: "*.txt"}, To: "{stem}.{ext}", KeepBoth: true},
		governor.Op{Kind: governor.OpOverwrite, Path: "a (2).txt", Edits: []governor.Edit{{Old: "x", New: "y", All: true}}},
		governor.Mkdir("new"),
	)
	filetest.Check(t, err)
	if req.Ops[0].SameAs != f.Root+"/{dir}/a.txt" {
		t.Errorf("the delete is %+v", req.Ops[0])
	}
	_, err = f.reviewer.Approve(t.Context(), req.ID, governor.ApproveOptions{})
	filetest.Check(t, err)
	filetest.Equal(t, "the root", filetest.Read(t, f.Root), filetest.Tree{"{dir}/a.txt": "x x", "{dir}/a (2).txt": "y y", "{dir}/new/": "", "elsewhere.txt": "e"})
}

func TestAnAgentThatCannotReadCannotSelectByContent(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "words"})
	_, err := f.request("", governor.Op{Kind: governor.OpDelete, Match: &governor.Selector{Contains: "words"}})
	if !errors.Is(err, governor.ErrInvalid) {
		t.Fatalf("got %v", err)
	}
}
