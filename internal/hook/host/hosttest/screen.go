//go:build hosts

package hosttest

import (
	"bytes"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/creack/pty"
)

// A screen collects what a host shows to the person.
type screen struct {
	mu       sync.Mutex
	text     bytes.Buffer
	keyboard *os.File // nil without a terminal
}

func (s *screen) Write(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.Write(p)
}

func (s *screen) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.text.String()
}

func (s *screen) start(cmd *exec.Cmd, terminal bool) (err error) {
	if !terminal {
		cmd.Stdout = s
		cmd.Stderr = s
		return cmd.Start()
	}
	s.keyboard, err = pty.StartWithSize(cmd, &pty.Winsize{Rows: 50, Cols: 200})
	if err == nil {
		go func() {
			_, _ = s.keyboard.WriteTo(s) // it ends with an error when the host does
			_ = s.keyboard.Close()
		}()
	}
	return err
}

// Shown returns what the host has printed in its latest run.
func (s *Session) Shown() string { return s.screen.String() }

// Answer takes a step, and has the person press keys at the prompt that follows,
// once the terminal has shown all of the texts. If the keys end the model's
// turn, they must start another.
func Answer(step Step, texts []string, keys ...string) Step {
	return func(s *Session, results []string) []toolCall {
		from := len(s.Shown())
		// A terminal program moves the cursor where it means a space.
		blank := regexp.MustCompile(`\x1b\[[0-9;?<>=]*[a-zA-Z]|\s`)
		shows := func(text string) bool {
			return strings.Contains(blank.ReplaceAllString(s.Shown()[from:], ""), blank.ReplaceAllString(text, ""))
		}
		go func() {
			for _, text := range texts {
				for !shows(text) && s.t.Context().Err() == nil {
					time.Sleep(50 * time.Millisecond)
				}
			}
			for _, key := range keys {
				time.Sleep(time.Second) // a prompt ignores keys that come at once, and a burst is taken for a paste
				_, _ = s.screen.keyboard.WriteString(key)
			}
		}()
		return step(s, results)
	}
}
