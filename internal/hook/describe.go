package hook

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/disk/worktree"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/hook/patch"
	"github.com/filegov/filegov/internal/hook/shell"
	"github.com/filegov/filegov/internal/text/words"
)

// maxEdited bounds a file that is edited or patched, since that is done in memory.
const maxEdited = 64 << 20

// A description is a governor.Call that is being filled in.
type description struct{ governor.Call }

// describe returns what a call would do, or why that cannot be said.
func describe(ctx context.Context, event host.Event) governor.Call {
	d := &description{governor.Call{Tool: event.Tool, Dir: event.Dir, ID: event.CallID, Reach: reachOf(event.Action)}}
	var err error
	switch action := event.Action.(type) {
	case host.Shell:
		err = d.shell(ctx, action.Command)
	case host.Write:
		err = d.write(action.Path, []byte(action.Content))
	case host.Edit:
		err = d.edit(action)
	case host.Patch:
		err = d.patch(action.Text)
	case host.Opaque:
		err = d.opaque(action)
	case host.Delete:
		d.Content = d.Tool + " " + action.Path
		err = d.delete(action.Path)
	case host.RemoveWorktree:
		err = d.removeWorktree(ctx, action)
	case host.Unknown:
		d.Content = shorten(d.Tool+" "+action.Arguments, maxShown)
	default:
		err = fmt.Errorf("the effect of %s is not known", event.Tool)
	}
	if err != nil {
		d.Refusal = asRefusal(err)
	}
	return d.Call
}

// reachOf goes by the call alone, so that it says the same before and after the call.
func reachOf(action host.Action) governor.Reach {
	switch action := action.(type) {
	case nil:
		return governor.ReachNone
	case host.Write, host.Edit, host.Patch, host.Opaque, host.Delete:
		return governor.ReachPaths
	case host.Shell:
		if readOnly, _ := shell.Reach(action.Command); readOnly {
			return governor.ReachNone
		}
	}
	return governor.ReachAnything
}

// removeWorktree describes the tool as the git commands that do the same.
func (d *description) removeWorktree(ctx context.Context, r host.RemoveWorktree) error {
	top := worktree.Top(d.Dir)
	quoted, err := syntax.Quote(cmp.Or(top, d.Dir), syntax.LangBash)
	if err != nil {
		return err
	}
	err = d.shell(ctx, "git worktree remove --force "+quoted)
	d.Content = d.Tool + ": " + d.Content
	if r.Force {
		d.BeyondUndo = append(d.BeyondUndo, []string{"git", "branch", "-D", "(the worktree's branch)"})
	}
	return err
}

// write keeps the file's content out of the call's Content, which is never purged.
// The reviewer sees a diff instead.
func (d *description) write(path string, content []byte) error {
	d.Content = fmt.Sprintf("%s %s (%s)", d.Tool, path, words.Amount(1, int64(len(content))))
	d.Canonical = path + "\x00" + string(content)
	return d.overwrite(path, content)
}

func (d *description) edit(e host.Edit) error {
	before, err := readFile(e.Path)
	missing := fsys.IsAbsent(err)
	if err != nil && !missing {
		return d.opaque(e.Opaque())
	}
	after, err := e.Apply(before)
	switch {
	case err == nil:
		return d.write(e.Path, after)
	case missing:
		return err
	}
	// The host may find a match where we found none.
	return d.opaque(e.Opaque())
}

func (d *description) opaque(o host.Opaque) error {
	d.Content = d.Tool + " " + o.Arguments
	return d.risk(o.Path, nil)
}

func (d *description) patch(text string) error {
	d.Content = text
	p, err := patch.Parse(text)
	if err != nil {
		return err
	}
	changes, err := p.Changes(d.Dir, readFile)
	if err != nil {
		return err
	}
	for _, c := range changes {
		if err := d.change(c); err != nil {
			return err
		}
	}
	return nil
}

func (d *description) change(c patch.Change) error {
	switch {
	case c.Op == patch.Delete:
		return d.delete(c.Path)
	case c.MoveTo == "":
		return d.overwrite(c.Path, c.Content)
	case isRespelling(c.Path, c.MoveTo):
		d.respell(c)
		return nil
	}
	// To move a file, Codex writes the new one and then removes the old one.
	if err := d.overwrite(c.MoveTo, c.Content); err != nil {
		return err
	}
	return d.delete(c.Path)
}

// isRespelling reports whether two paths are one entry, on a disk that ignores case or Unicode form.
func isRespelling(from, to string) bool {
	if pattern.Fold(from) != pattern.Fold(to) {
		return false
	}
	_, err := os.Lstat(to)
	entries, _ := os.ReadDir(filepath.Dir(to)) // if it cannot be listed, a rename is the safe reading
	listed := func(path string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == filepath.Base(path) })
	}
	return err == nil && (filepath.Base(from) == filepath.Base(to) || !listed(from) || !listed(to))
}

// respell plans a rename such as readme.md to README.md. A host that writes the
// new name and removes the old one leaves no file, so it is at risk of a delete.
func (d *description) respell(c patch.Change) {
	d.Plan = append(d.Plan, governor.Overwrite(c.Path, bytes.NewReader(c.Content)), governor.Move(c.Path, c.MoveTo))
	d.AtRisk = append(d.AtRisk, governor.Delete(c.Path))
}

func (d *description) overwrite(path string, content []byte) error {
	d.Plan = append(d.Plan, governor.Overwrite(path, bytes.NewReader(content)))
	return d.risk(path, bytes.NewReader(content))
}

// risk notes that a tool writes to the file that path leads to.
func (d *description) risk(path string, content io.Reader) error {
	switch info, err := os.Stat(path); {
	case fsys.IsAbsent(err):
		d.Writes = append(d.Writes, path)
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return errNotFile(path)
	default:
		d.AtRisk = append(d.AtRisk, governor.Overwrite(path, content))
	}
	return nil
}

func (d *description) delete(path string) error {
	switch info, err := os.Lstat(path); {
	case fsys.IsAbsent(err) && slices.Contains(d.Writes, path): // an earlier part of the patch makes it
	case err != nil:
		return fmt.Errorf("%w: %w", patch.ErrDoesNotApply, err)
	case info.IsDir():
		return errNotFile(path)
	default:
		d.AtRisk = append(d.AtRisk, governor.Delete(path))
	}
	d.Plan = append(d.Plan, governor.Delete(path))
	return nil
}

func errNotFile(path string) error {
	return refusal(governor.CodeInvalid, "name a regular file", "%q is not a regular file", path)
}

// readFile looks before it opens, as opening a pipe would wait for a writer.
func readFile(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errNotFile(path)
	case info.Size() > maxEdited:
		return nil, refusal(governor.CodeTooLarge, "change it with a shell command, such as sed -i", "%q is too large to patch", path)
	}
	return os.ReadFile(path)
}
