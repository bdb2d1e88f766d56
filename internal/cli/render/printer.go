// Package render lays out the governor's results for a terminal, a pipe or a
// JSON reader. Its layouts escape whatever came from a file or an agent.
package render

import (
	"bufio"
	"fmt"
	"io"
	"os"

	"golang.org/x/term"
)

// A Printer buffers the output for one stream. Flush reports any write that failed.
type Printer struct {
	*bufio.Writer
	terminal *os.File // nil for a pipe or a file
	colour   bool
}

// New returns a Printer that suits w. It sends nothing to a terminal to find out what it can do.
func New(w io.Writer) *Printer {
	p := &Printer{Writer: bufio.NewWriterSize(w, 32<<10), terminal: Terminal(w)}
	p.colour = p.terminal != nil && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
	return p
}

// Terminal returns stream as a file if it is a terminal, and otherwise nil.
func Terminal[Stream any](stream Stream) *os.File {
	if f, ok := any(stream).(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		return f
	}
	return nil
}

// IsTerminal reports whether a person is reading.
func (p *Printer) IsTerminal() bool { return p.terminal != nil }

// File returns the terminal, for another program to write to, or nil.
func (p *Printer) File() *os.File { return p.terminal }

// columns is asked each time, as a window can be resized during a review.
func (p *Printer) columns() int {
	if p.terminal != nil {
		if columns, _, err := term.GetSize(int(p.terminal.Fd())); err == nil && columns > 0 {
			return columns
		}
	}
	return 80
}

// rows is zero if the height is not known.
func (p *Printer) rows() int {
	if p.terminal != nil {
		if _, rows, err := term.GetSize(int(p.terminal.Fd())); err == nil {
			return rows
		}
	}
	return 0
}

// A Style is the parameter of an SGR escape sequence.
type Style string

// The styles. They use the terminal's own palette, so they suit any background.
const (
	Plain   Style = ""
	Bold    Style = "1"
	Faint   Style = "2"
	Reverse Style = "7"
	Red     Style = "31"
	Green   Style = "32"
	Yellow  Style = "33"
	Cyan    Style = "36"
)

// Paint returns s in a style, if the stream takes colour.
func (p *Printer) Paint(style Style, s string) string {
	if !p.colour || style == Plain || s == "" {
		return s
	}
	return "\x1b[" + string(style) + "m" + s + "\x1b[0m"
}

// Print prints s as it is. The caller escapes what needs it.
func (p *Printer) Print(s string) { _, _ = p.WriteString(s) }

// Linef prints one line. The caller escapes what needs it.
func (p *Printer) Linef(format string, args ...any) { fmt.Fprintf(p, format+"\n", args...) }

// Next prints a command that the reader may want to type, as in "to undo: files undo U-…".
func (p *Printer) Next(purpose, command string) {
	p.Linef("%s %s", p.Paint(Faint, "to "+purpose+":"), p.Paint(Cyan, command))
}
