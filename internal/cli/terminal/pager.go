package terminal

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"strings"

	"github.com/filegov/filegov/internal/cli/render"
)

// page shows what show prints, through $PAGER or less if it is taller than the terminal.
func (s *Screen) page(show func(*render.Printer)) {
	text, fits := s.out.Draft(show)
	if fits || os.Getenv("TERM") == "dumb" || !s.runPager(text) {
		s.out.Print(text)
	}
}

// runPager reports false if there is no such program.
func (s *Screen) runPager(text string) bool {
	const shellCannotRun, shellCannotFind = 126, 127
	s.out.Flush()
	pager := exec.Command("sh", "-c", cmp.Or(os.Getenv("PAGER"), "less"))
	pager.Stdin = strings.NewReader(text)
	pager.Stdout = s.out.File()
	pager.Stderr = s.out.File()
	if _, set := os.LookupEnv("LESS"); !set {
		// Pass colours on, leave the text on the screen for the question, and end on Ctrl-C.
		pager.Env = append(os.Environ(), "LESS=RXK")
	}
	err := pager.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode() != shellCannotRun && exit.ExitCode() != shellCannotFind
	}
	return err == nil
}
