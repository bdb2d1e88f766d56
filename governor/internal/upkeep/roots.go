package upkeep

import (
	"context"
	"os"
	"path/filepath"

	"github.com/filegov/filegov/governor/internal/ledger"
	"github.com/filegov/filegov/governor/internal/observe"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
)

// MoveRoot checks that a directory has moved, and carries its requests along.
func MoveRoot(ctx context.Context, l *ledger.Ledger, observer *observe.Observer, from, to string) (requests int, err error) {
	if !filepath.IsAbs(from) || !filepath.IsAbs(to) {
		return 0, failure.Invalid("give both as absolute paths", "cannot move a root from %q to %q", from, to)
	}
	// The last name is not followed, since a link to the new place may have been left there.
	from = filepath.Clean(from)
	from = filepath.Join(paths.Real(filepath.Dir(from)), filepath.Base(from))
	to = paths.Real(filepath.Clean(to))
	if err := checkMoved(from, to); err != nil {
		return 0, err
	}
	pol, err := l.Settings.ForTerms(policy.Terms{Roots: []string{to}}) // refuses what cannot be a root
	if err != nil {
		return 0, failure.Explain(err)
	}
	pol.Close()
	requests, err = l.Relocate(ctx, from, to, "operator")
	if err == nil {
		err = observer.Store().Move(ctx, from, to)
	}
	return requests, failure.Explain(err)
}

func checkMoved(from, to string) error {
	first := "this moves no files: first run `mv " + escape.Shell(from) + " " + escape.Shell(to) + "`"
	if info, err := os.Stat(to); err != nil || !info.IsDir() {
		return failure.New(model.CodeMissing, first, "%q is not a directory", to)
	}
	if paths.Overlap(from, to) {
		return failure.Invalid("move it by way of a directory that is outside both", "one of %q and %q is, or lies in, the other", from, to)
	}
	// On a disk that ignores case, the old spelling still leads to the directory.
	old, oldErr := os.Stat(from)
	now, nowErr := os.Stat(to)
	if oldErr == nil && nowErr == nil && os.SameFile(old, now) {
		return nil
	}
	if entries, _ := os.ReadDir(from); len(entries) > 0 {
		return failure.New(model.CodeExists, "nothing was changed; if it was copied, or is another directory of that name, rename it for the moment", "%q still holds files, so its history may belong there", from)
	}
	return nil
}
