package mcp_test

import (
	"bytes"
	"image/jpeg"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/media/mediatest"
)

func TestPicturesAndPDFsReachTheHost(t *testing.T) {
	t.Parallel()
	// The PDF parser prints this one's mistake to stdout, where the protocol runs.
	noisy := mediatest.PDFOf("<< /Type /Catalog 7 /Pages 2 0 R >>")
	p := newPlace(t, filetest.Tree{"a.jpg": mediatest.Photo{Width: 2048, Height: 1024}.JPEG(), "a.pdf": mediatest.PDF("for Acme"), "noisy.pdf": noisy})
	session := connect(t, &sdk.CommandTransport{Command: p.command("mcp", "--read-tools")}, newest, nil)
	contains(t, hostOf(t, session).call("find_files", `{"match": {"contains": "Acme"}}`).text, `"total":1`, "/a.pdf", `"unread":1`)
	contains(t, hostOf(t, session).call("read_file", `{"path": "a.pdf"}`).text, `"content":"for Acme\n\f"`)

	result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "read_file", Arguments: map[string]string{"path": "a.jpg"}})
	filetest.Check(t, err)
	picture, ok := result.Content[len(result.Content)-1].(*sdk.ImageContent)
	if !ok {
		t.Fatalf("the result has no picture: %+v", result)
	}
	header, err := jpeg.DecodeConfig(bytes.NewReader(picture.Data))
	if err != nil || header.Width != 1024 || header.Height != 512 {
		t.Errorf("the picture is %d by %d: %v", header.Width, header.Height, err)
	}
}
