package mcp_test

import (
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestARelativePathStartsAtItsProjectAmongSeveral(t *testing.T) {
	p := newPlace(t, filetest.Tree{"a": "a"})
	other := filepath.Join(p.Dir, "other")
	filetest.Write(t, other, filetest.Tree{"a": "a"})
	p.run("init", other)
	check := func(h host) {
		t.Helper()
		if got := h.call("request_delete", `{"path": "a"}`); len(got.Ops) != 1 || got.Ops[0].Path != filepath.Join(other, "a") {
			t.Errorf("got %s", got.text)
		}
	}
	check(p.start(newest, nil, "--root", other))

	inProject := p.command("mcp")
	inProject.Dir = other
	check(hostOf(t, connect(t, &sdk.CommandTransport{Command: inProject}, newest, nil)))
}
