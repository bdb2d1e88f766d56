//go:build replay

package replay

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestMain(m *testing.M) {
	defer filetest.RemoveBinary()
	m.Run()
}

func TestADayIsRarelyStoppedAndWhollyUndone(t *testing.T) {
	var mu sync.Mutex
	var total counts
	t.Run("projects", func(t *testing.T) {
		for _, name := range []string{"go", "npm"} {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				day := replay(t, name)
				t.Logf("%+v", day)
				mu.Lock()
				defer mu.Unlock()
				total.calls += day.calls
				total.needlessStops += day.needlessStops
			})
		}
	})
	if total.calls < 150 || 100*total.needlessStops > 2*total.calls {
		t.Errorf("%d of %d calls were stopped for harmless work; want at most 2 in 100, of at least 150", total.needlessStops, total.calls)
	}
}

type counts struct{ calls, needlessStops, rightStops, notices int }

func replay(t *testing.T, name string) counts {
	p, day := newProject(t, name)
	p.files("connect", "claude", "--relaxed")
	morning := p.snapshot()
	p.event("SessionStart", nil)
	for _, line := range strings.Split(strings.ReplaceAll(day, "\n\t", "\x00"), "\n") {
		p.play(strings.ReplaceAll(line, "\x00", "\n"))
	}
	p.event("Stop", nil)
	evening := p.snapshot()

	var undone governor.Undo
	first, _, _ := strings.Cut(p.files("undo", "--run", session, "--json"), "\n")
	filetest.Check(t, json.Unmarshal([]byte(first), &undone))
	filetest.Equal(t, "the project after the undo", p.snapshot(), morning)
	p.files("undo", string(undone.UndoToken))
	filetest.Equal(t, "the project after the redo", p.snapshot(), evening)
	return p.counts
}

func (p *project) play(line string) {
	verb, rest, _ := strings.Cut(line, " ")
	switch verb {
	case "":
	case "prompt":
		p.event("Stop", nil)
		p.event("UserPromptSubmit", fields{"prompt": rest})
	case "run", "fail", "script", "ask":
		p.call(verb, "Bash", fields{"command": rest}, func() error { return p.shell(rest) })
	case "write":
		path, texts := p.pathAndTexts(rest)
		p.call(verb, "Write", fields{"file_path": path, "content": texts[0]}, func() error {
			filetest.Write(p.t, filepath.Dir(path), filetest.Tree{filepath.Base(path): texts[0]})
			return nil
		})
	case "edit":
		path, texts := p.pathAndTexts(rest)
		p.call(verb, "Edit", fields{"file_path": path, "old_string": texts[0], "new_string": texts[1]}, func() error {
			old, err := os.ReadFile(path)
			if err != nil || strings.Count(string(old), texts[0]) != 1 {
				return fmt.Errorf("the text is not there once (%w)", err)
			}
			return os.WriteFile(path, []byte(strings.Replace(string(old), texts[0], texts[1], 1)), 0o644)
		})
	default:
		p.t.Fatalf("cannot read the line %q", line)
	}
}

func (p *project) pathAndTexts(text string) (path string, texts []string) {
	name, text, _ := strings.Cut(text, " ")
	for text != "" {
		quoted, err := strconv.QuotedPrefix(text)
		filetest.Check(p.t, err)
		unquoted, err := strconv.Unquote(quoted)
		filetest.Check(p.t, err)
		texts = append(texts, unquoted)
		text = strings.TrimSpace(text[len(quoted):])
	}
	return filepath.Join(p.Root, name), texts
}

// call does as a host, its model and the person would: it asks the hook, gets
// approval if it must, does the work, and reports that.
func (p *project) call(verb, tool string, input fields, work func() error) {
	p.calls++
	event := fields{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("call-", p.calls)}
	block := p.event("PreToolUse", event).HookSpecificOutput.PermissionDecisionReason
	switch {
	case verb == "ask" && block == "":
		p.t.Errorf("nobody was asked about %v", input)
	case verb == "ask":
		p.rightStops++
	case block != "":
		p.needlessStops++
		p.t.Logf("stopped for harmless work: %v\n%s", input, block)
	}
	if block != "" {
		id := regexp.MustCompile(`P-[0-9a-f]{32}`).FindString(block)
		if id == "" {
			p.t.Fatalf("%v leaves nothing to approve:\n%s", input, block)
		}
		p.files("approve", id)
		if strings.Contains(block, "retry: no") {
			return
		}
		if again := p.event("PreToolUse", event).HookSpecificOutput.PermissionDecisionReason; again != "" {
			p.t.Fatalf("%v is blocked although it was granted:\n%s", input, again)
		}
	}

	after := "PostToolUse"
	if err := work(); (err != nil) != (verb == "fail") {
		p.t.Fatalf("%s %v: %v", verb, input, err)
	} else if err != nil {
		after = "PostToolUseFailure"
	}
	notice := p.event(after, event).SystemMessage
	if notice != "" {
		p.notices++
	}
	if strings.Contains(notice, "files undo") != (verb == "script") {
		p.t.Errorf("%s %v: the person was told %q", verb, input, notice)
	}
}

// snapshot gives the mode and content of everything outside .git and
// scratch, and the time of each file.
func (p *project) snapshot() filetest.Tree {
	tree := filetest.Tree{}
	filetest.Check(p.t, filepath.WalkDir(p.Root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" || entry.Name() == "node_modules" {
			return fs.SkipDir
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		text := info.Mode().String()
		switch {
		case info.Mode().IsRegular():
			content, err = os.ReadFile(path)
			text += fmt.Sprintf(" %d %x", info.ModTime().UnixNano(), sha256.Sum256(content))
		case !entry.IsDir():
			var target string
			target, err = os.Readlink(path)
			text += " " + target
		}
		tree[strings.TrimPrefix(path, p.Root)] = text
		return err
	}))
	return tree
}
