package terminal

import (
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/filegov/filegov/internal/cli/render"
)

const (
	keyInterrupt = 3 // Ctrl-C
	keyEOF       = 4 // Ctrl-D
	// A question is put once no key has come for this long, so that a held or doubled key does not answer it.
	quietTime    = 250 * time.Millisecond
	pollInterval = 250 * time.Millisecond
	cancelCheck  = 50 * time.Millisecond // how soon a wait for a key notices a signal
	forever      = time.Duration(math.MaxInt64)
)

// A keyboard reads a person's answers. The terminal is raw only during a read,
// so at any other time Ctrl-C is a signal, and there is nothing to restore.
//
// Nothing reads in the background: a job that reads its terminal after `&` is
// stopped, and would keep whatever lock it held.
type keyboard struct {
	in  *os.File
	out *render.Printer
}

func newKeyboard(in *os.File, out *render.Printer) *keyboard { return &keyboard{in, out} }

// raw runs read with line editing and echo off.
func (k *keyboard) raw(read func() error) error {
	k.out.Flush()
	before, err := term.MakeRaw(int(k.in.Fd()))
	if err != nil {
		return err
	}
	defer func() { _ = term.Restore(int(k.in.Fd()), before) }() // fails only if the terminal is gone
	return read()
}

// next returns what is typed next, or nil after the timeout. Ctrl-C,
// Ctrl-D and a terminal that has gone away are io.EOF.
func (k *keyboard) next(ctx context.Context, timeout time.Duration) ([]byte, error) {
	for ; timeout > 0 && ctx.Err() == nil; timeout -= cancelCheck {
		if !hasInput(k.in, cancelCheck) {
			continue
		}
		typed := make([]byte, 256)
		n, err := k.in.Read(typed)
		typed = typed[:n]
		if err != nil || bytes.IndexByte(typed, keyInterrupt) >= 0 || bytes.IndexByte(typed, keyEOF) >= 0 {
			return nil, io.EOF
		}
		return typed, nil
	}
	return nil, ctx.Err()
}

// keyOf returns the one key in typed, or 0 for a paste or an arrow key, whose letters are not answers.
func keyOf(typed []byte) byte {
	if len(typed) > 1 {
		typed = bytes.TrimRight(typed, "\r\n")
	}
	if len(typed) != 1 {
		return 0
	}
	return bytes.ToLower(typed)[0]
}

// prompt discards what was typed ahead, and then shows a question. The terminal must be raw.
func (k *keyboard) prompt(ctx context.Context, question string) error {
	for {
		typed, err := k.next(ctx, quietTime)
		if err != nil {
			return err
		}
		if typed == nil {
			k.out.Print(question)
			return k.out.Flush()
		}
	}
}

// ask returns the first of keys to be pressed after the question is shown.
func (k *keyboard) ask(ctx context.Context, question, keys string) (key byte, err error) {
	err = k.raw(func() error {
		if err := k.prompt(ctx, question+" "); err != nil {
			return err
		}
		key, err = k.await(ctx, keys, forever)
		return err
	})
	if key > ' ' {
		k.out.Print(string(rune(key)))
	}
	k.out.Linef("")
	k.out.Flush()
	return key, err
}

// askUntil is like ask, but calls isOver now and then, and returns 0 once that is true.
func (k *keyboard) askUntil(ctx context.Context, question, keys string, isOver func() (bool, error)) (key byte, err error) {
	err = k.raw(func() error {
		if err := k.prompt(ctx, question+"\r\n"); err != nil {
			return err
		}
		for {
			key, err = k.await(ctx, keys, pollInterval)
			if err != nil || key != 0 {
				return err
			}
			if over, err := isOver(); over || err != nil {
				return err
			}
		}
	})
	return key, err
}

// await returns the first of keys to be pressed, or 0 if nothing is typed for the timeout.
func (k *keyboard) await(ctx context.Context, keys string, timeout time.Duration) (byte, error) {
	for {
		typed, err := k.next(ctx, timeout)
		if typed == nil {
			return 0, err
		}
		if key := keyOf(typed); bytes.IndexByte([]byte(keys), key) >= 0 {
			return key, nil
		}
	}
}

// line reads a line of text, with the usual editing keys.
func (k *keyboard) line(ctx context.Context, question string) (text string, err error) {
	err = k.raw(func() error {
		editor := term.NewTerminal(&lineStream{ctx: ctx, keyboard: k}, question+" ")
		if columns, rows, err := term.GetSize(int(k.in.Fd())); err == nil && columns > 0 {
			_ = editor.SetSize(columns, rows) // it has drawn nothing yet, so it writes nothing
		}
		text, err = editor.ReadLine()
		return err
	})
	if errors.Is(err, io.EOF) {
		k.out.Linef("")
	}
	return text, err
}

// A lineStream is a keyboard as the line editor wants it.
type lineStream struct {
	ctx      context.Context
	keyboard *keyboard
	unread   []byte
}

func (s *lineStream) Read(p []byte) (n int, err error) {
	if len(s.unread) == 0 {
		s.unread, err = s.keyboard.next(s.ctx, forever)
	}
	n = copy(p, s.unread)
	s.unread = s.unread[n:]
	return n, err
}

func (s *lineStream) Write(p []byte) (int, error) {
	s.keyboard.out.Print(string(p))
	return len(p), s.keyboard.out.Flush()
}
