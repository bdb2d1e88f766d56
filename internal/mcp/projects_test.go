package mcp_test

import (
	"path/filepath"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestARelativePathStartsAtItsProjectAmongSeveral(t *testing.T) {
	t.Parallel()
	p := newPlace(t, filetest.Tree{"a": "a"})
	other := filepath.Join(p.Dir, "other")
	filetest.Write(t, other, filetest.Tree{"a": "the other"})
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

	inProject = p.command("mcp", "--read-tools")
	inProject.Dir = other
	reading := hostOf(t, connect(t, &sdk.CommandTransport{Command: inProject}, newest, nil))
	check(reading)
	contains(t, reading.call("read_file", `{"path": "a"}`).text, `"content":"the other"`)
	contains(t, reading.call("read_file", `{"path": "`+p.Root+`/a"}`).text, `"content":"a"`)
	contains(t, reading.call("list_files", `{}`).text, `"path":"`+other+`"`)
	contains(t, reading.call("find_files", `{"match": {"under": "."}}`).text, `"total":1`, other+"/a")
}
