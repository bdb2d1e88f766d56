package cli

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/failure"
)

const stdinName = "-"

// openInput opens the file that holds a plan or content. what and how word its errors.
func (s *submission) openInput(ctx context.Context, name, what, how string) (io.ReadCloser, error) {
	if name == stdinName {
		if render.Terminal(s.stdin) != nil {
			return nil, failure.Invalid("pipe it in, or "+how, "the %s is missing: stdin is a terminal", what)
		}
		s.usedStdin = true
		return interruptible(ctx, io.NopCloser(s.stdin)), nil
	}
	f, err := os.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, failure.New(governor.CodeMissing, "check the path", "cannot read the %s: %q does not exist", what, name)
	} else if err != nil {
		return nil, failure.Invalid("name a file that you can read", "cannot read the %s: %v", what, err)
	}
	if info, err := f.Stat(); err == nil && info.Mode().IsRegular() {
		return f, nil
	} else if err == nil && info.IsDir() {
		f.Close()
		return nil, failure.Invalid("name a file", "cannot read the %s: %q is a directory", what, name)
	}
	return interruptible(ctx, f), nil
}

// interruptible lets Ctrl-C end a read from a pipe whose writer has stalled.
func interruptible(ctx context.Context, from io.ReadCloser) io.ReadCloser {
	r, w := io.Pipe()
	stop := context.AfterFunc(ctx, func() { w.CloseWithError(ctx.Err()) })
	go func() {
		defer from.Close()
		defer stop()
		_, err := io.Copy(w, from)
		w.CloseWithError(err)
	}()
	return r
}
