//go:build hosts

package hosttest_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/filegov/filegov/internal/hook/connect"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/hook/host/hosttest"
)

// TestMain lets the test binary stand in for the files command.
func TestMain(m *testing.M) {
	switch {
	case filepath.Base(os.Args[0]) != "files":
		m.Run()
	case os.Args[1] == "hook":
		standInHook(os.Args[2])
	default:
		standInServer()
	}
}

// standInHook acts as the file "mode" in FILEGOV_HOME says.
func standInHook(name string) {
	h, _ := host.Lookup(name)
	call, err := h.Decode(os.Stdin)
	if call.Moment != host.Before || call.Action == nil {
		return
	}
	reason := fmt.Sprintf("[STOPPED] %T%+[1]v in %s, has session: %t, error: %v", call.Action, call.Dir, call.Session != "", err)
	switch mode, _ := os.ReadFile(filepath.Join(os.Getenv("FILEGOV_HOME"), "mode")); string(mode) {
	case "block":
		fmt.Printf("%s", h.Block(call, reason))
	case "block any":
		fmt.Printf("%s", host.Host{}.Block(call, reason))
	case "crash":
		os.Exit(1)
	}
}

func standInServer() {
	server := mcp.NewServer(&mcp.Implementation{Name: "stand-in", Version: "0"}, nil)
	tool := &mcp.Tool{Name: "describe", Description: "Says how the server was started.", Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true}}
	mcp.AddTool(server, tool, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		text := strings.Join(os.Args[1:], " ") + os.ExpandEnv(" home=$FILEGOV_HOME url=$FILEGOV_URL token=$FILEGOV_TOKEN.")
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
	})
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

type fixture struct {
	*hosttest.Session
	t    *testing.T
	name string
	opts connect.Options
}

// eachHost runs test with each host connected to the stand-in, under paths that
// need quoting.
func eachHost(t *testing.T, test func(t *testing.T, f fixture)) {
	for _, name := range hosttest.Names() {
		t.Run(name, func(t *testing.T) {
			h, err := host.Lookup(name)
			must(t, err)
			hosttest.Isolate(t, func(t *testing.T) {
				s := hosttest.New(t, h.Name)
				home := filepath.Join(s.Home, "it's here")
				opts := connect.Options{
					Project: s.Project,
					Binary:  filepath.Join(home, "files"),
					Home:    home,
					Skill:   "---\nname: filegov\ndescription: A stand-in.\n---\n",
				}
				self, err := os.Executable()
				must(t, err)
				must(t, os.Mkdir(home, 0o755))
				must(t, os.Symlink(self, opts.Binary))
				must(t, os.WriteFile(filepath.Join(s.Project, "a.txt"), []byte("old\n"), 0o644))
				_, err = connect.Install(h, opts)
				must(t, err)
				test(t, fixture{s, t, h.Name, opts})
			})
		})
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (f fixture) mode(mode string) hosttest.Step {
	return hosttest.Do(func([]string) {
		must(f.t, os.WriteFile(filepath.Join(f.opts.Home, "mode"), []byte(mode), 0o644))
	})
}

// expect checks the last result, and the content of a.txt ("" if it is gone).
func (f fixture) expect(result, content string) hosttest.Step {
	return hosttest.Do(func(results []string) {
		got, _ := os.ReadFile(filepath.Join(f.Project, "a.txt"))
		if last := results[len(results)-1]; !strings.Contains(last, result) || string(got) != content {
			f.t.Errorf("call %d: the model saw %q and a.txt holds %q; want %q and %q", len(results), last, got, result, content)
		}
	})
}

func TestHostsObeyTheHook(t *testing.T) {
	t.Parallel()
	eachHost(t, func(_ *testing.T, f fixture) {
		rm := hosttest.Shell("rm a.txt")
		write := hosttest.Write("a.txt", "written\n")
		edit := hosttest.Edit("a.txt", "old", "new")
		stoppedRm := "[STOPPED] host.Shell{Command:rm a.txt} in " + f.Project + ", has session: true, error: <nil>"
		stoppedWrite := "host.Write{Path:" + f.Project + "/a.txt Content:written\n}"
		stoppedEdit := "host.Edit{Path:" + f.Project + "/a.txt Old:old New:new All:false}"
		if f.name == "codex" {
			stoppedWrite = "host.Patch{Text:*** Begin Patch\n*** Add File"
			stoppedEdit = "host.Patch{Text:*** Begin Patch\n*** Update File"
		}
		// Copilot CLI shows nothing of what a failed hook prints, and cannot write over a file.
		failed := "files doctor"
		written := "written\n"
		if f.name == "copilot" {
			failed = "exited with code 2"
			written = "new\n"
		}
		f.Run(
			f.mode("block"),
			rm, f.expect(stoppedRm, "old\n"),
			write, f.expect(stoppedWrite, "old\n"),
			edit, f.expect(stoppedEdit, "old\n"),
			f.mode("block any"),
			rm, f.expect(stoppedRm, "old\n"),
			f.mode("crash"),
			rm, f.expect(failed, "old\n"),
			f.mode("pass"),
			edit, f.expect("", "new\n"),
			write, f.expect("", written),
			rm, f.expect("", ""),
			hosttest.Do(func([]string) { must(f.t, os.Remove(f.opts.Binary)) }),
			write, f.expect(failed, ""),
		)
	})
}

func TestHostsStartTheServer(t *testing.T) {
	t.Parallel()
	eachHost(t, func(t *testing.T, f fixture) {
		started := fmt.Sprintf("mcp --root %s --agent %s home=%s", f.Project, f.name, f.opts.Home)
		describe := hosttest.MCP("describe", hosttest.Args{})
		if got := f.Run(describe); !strings.Contains(got[0], started+" url= token=.") {
			t.Errorf("the model saw %q", got)
		}
		f.Prefix = []string{"env", "FILEGOV_URL=unix:socket", "FILEGOV_TOKEN=dummy"}
		if got := f.Run(describe); !strings.Contains(got[0], started+" url=unix:socket token=dummy.") {
			t.Errorf("with a governor elsewhere, the model saw %q", got)
		}
	})
}
