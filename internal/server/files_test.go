package server

import (
	"io"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/server/client"
)

func TestOnlyATokenWithTheReadToolsLearnsWhatFilesHold(t *testing.T) {
	f := newFixture(t, filetest.Tree{"a": "some words", ".env": "hidden words"})
	_, reader, err := f.tokens.CreateReader(t.Context(), "acme", "reader")
	filetest.Check(t, err)
	const byContent = `{"ops": [{"op": "delete", "match": {"contains": "words"}}]}`
	f.want(400, f.agent, "POST /v1/requests", byContent)
	f.want(201, reader, "POST /v1/requests", byContent)
	for _, token := range []string{f.agent, f.reviewer} {
		f.want(403, token, "GET /v1/files/content?path=a", "")
		f.want(403, token, "POST /v1/files/find", `{"match": {"contains": "words"}}`)
	}
	f.want(403, reader, "GET /v1/files/content?path=.env", "")
	f.want(403, reader, "GET /v1/files/content?path=../filegov/key", "")
	for token, reads := range map[string]bool{f.agent: false, reader: true} {
		if got, _ := f.do(t.Context(), token, "POST /mcp", strings.NewReader(toolCall("read_file", `{"path": "a"}`))); strings.Contains(got.text, "some words") != reads {
			t.Errorf("the tool gives %s", got.text)
		}
	}
}

func TestTheClientReadsAnyPartOfAnyFile(t *testing.T) {
	content := strings.Repeat("0123456789", 20_000)
	f := newFixture(t, filetest.Tree{"caf\xe9": content})
	_, token, err := f.tokens.CreateReader(t.Context(), "acme", "reader")
	filetest.Check(t, err)
	c, err := client.NewAgent(f.url, token, client.Source{})
	filetest.Check(t, err)
	listing, err := c.Reader().ReadDir(t.Context(), ".", governor.ReadDirOptions{})
	filetest.Check(t, err)
	file, err := c.Reader().Open(listing.Entries[0].Name)
	filetest.Check(t, err)
	defer file.Close()
	for _, offset := range []int{0, 150_003, 7, len(content) - 2, len(content) + 5} {
		got, err := io.ReadAll(io.NewSectionReader(file.(io.ReaderAt), int64(offset), 5000))
		if want := content[min(offset, len(content)):min(offset+5000, len(content))]; err != nil || string(got) != want {
			t.Errorf("at %d: %.20q, %v", offset, got, err)
		}
	}
}
