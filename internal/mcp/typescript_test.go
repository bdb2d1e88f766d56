//go:build clients

package mcp_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// startTypeScript runs `files mcp` under the TypeScript client. It needs node, and
// `npm ci` to have been run in .ci/npm.
func (p *place) startTypeScript(version string, flags ...string) host {
	here, err := os.Getwd()
	filetest.Check(p, err)
	server := p.command(append([]string{"mcp"}, flags...)...)
	cmd := exec.Command("node", append([]string{filepath.Join(here, "testdata/client.mjs"), filepath.Join(here, "../../.ci/npm"), version}, server.Args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = server.Dir, server.Env, os.Stderr
	in, err := cmd.StdinPipe()
	filetest.Check(p, err)
	out, err := cmd.StdoutPipe()
	filetest.Check(p, err)
	filetest.Check(p, cmd.Start())
	stop := sync.OnceValue(func() error { return errors.Join(in.Close(), cmd.Wait()) })
	p.Cleanup(func() { filetest.Check(p, stop()) })

	calls, replies := json.NewEncoder(in), json.NewDecoder(out)
	return host{p, func(params *sdk.CallToolParams) (*sdk.CallToolResult, error) {
		var reply struct {
			Result *sdk.CallToolResult
			Error  string
		}
		filetest.Check(p, calls.Encode(params))
		filetest.Check(p, replies.Decode(&reply))
		if reply.Error != "" {
			return nil, errors.New(reply.Error)
		}
		return reply.Result, nil
	}, stop}
}

func TestTypeScriptClient(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"latest", "2025-03-26"} {
		t.Run(version, func(t *testing.T) {
			requestAndHearBack(t, func(p *place) host { return p.startTypeScript(version) })
		})
	}
}

func TestTypeScriptClientShowsTheDialog(t *testing.T) {
	t.Parallel()
	for _, version := range []string{"latest", "2025-06-18"} {
		p := newPlace(t, filetest.Tree{"a": "1"})
		contains(t, p.startTypeScript(version, "--elicit").call("request_move", `{"path": "a", "to": "b"}`).Message, "executed")
		p.holds(filetest.Tree{"b": "1"})
	}
}

func TestTypeScriptClientHearsThatItsMessageIsTooLarge(t *testing.T) {
	t.Parallel()
	h := newPlace(t, filetest.Tree{"a": "1"}).startTypeScript("latest")
	_, err := h.callTool(&sdk.CallToolParams{Name: "request_overwrite", Arguments: map[string]string{"path": "a", "content": strings.Repeat("x", 17<<20)}})
	contains(t, fmt.Sprint(err), "too_large")
	h.park("request_delete", `{"path": "a"}`)
}
