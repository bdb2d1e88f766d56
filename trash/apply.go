package trash

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/digest"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A Change is one difference between the tree before a job and after it. From
// is a path in the tree before, To one in the tree after, and the order of a
// job's changes does not matter.
//
//	From and To    move
//	From alone     delete
//	To, Content    create a file
//	To, CopyOf     copy a file, link or directory
//	To, Requested  create a directory
//	To alone       create a directory to hold others, which undo removes again if it is empty
//
// An overwrite is a delete and a create of the same path.
type Change struct {
	From, To confine.Path
	// State is From as it was approved, without what other changes take out of it.
	State   confine.State
	Content *io.SectionReader
	// Like is a file whose mode, owner and extended attributes the new one gets.
	Like      confine.Path
	CopyOf    *Source
	Requested bool
}

// Apply makes all of the changes or none. When it returns nil they survive a
// power cut, and the job's token undoes them. Cancelling ctx rolls it back.
func (t *Trash) Apply(ctx context.Context, job Job, changes []Change) error {
	return t.ApplySeq(ctx, job, func(yield func(Change, error) bool) {
		for _, c := range changes {
			if !yield(c, nil) {
				return
			}
		}
	})
}

// ApplySeq is Apply for changes that are too many to hold twice. It reads them
// all before it changes anything, and returns the first error among them.
func (t *Trash) ApplySeq(ctx context.Context, job Job, changes iter.Seq2[Change, error]) error {
	m := &manifest{Origin: job.Token, InEffect: true}
	for c, err := range changes {
		if err != nil {
			return err
		}
		next := &change{From: paths.Text(c.From.String()), To: paths.Text(c.To.String()), fileVersion: versionOf(digest.State(c.State))}
		switch {
		case next.From != "":
		case next.To == "":
			return errors.New("a change has neither a source nor a destination")
		case c.Content != nil:
			next.stage = stageFile(c.Content, c.Like.String())
		case c.CopyOf != nil:
			next.stage = stageCopyOf(c.CopyOf)
		case c.Requested:
			next.stage = stageDir
		default:
			next = newParent(c.To.String())
		}
		m.add(next, c.From, c.To)
	}
	return t.run(ctx, job, m)
}

// Save keeps durable copies of the entries at paths, which stay where they are,
// before another program changes them. Undoing it sends whatever is at those
// paths by then to the trash and restores the copies.
func (t *Trash) Save(ctx context.Context, job Job, named []confine.Path) error {
	m := &manifest{Origin: job.Token, InEffect: true}
	wanted := map[string]bool{}
	for _, p := range named {
		wanted[p.String()] = true
	}
	saved := map[string]bool{}
	for _, p := range named {
		if path := p.String(); !saved[path] && depthAmong(wanted, path) == 0 {
			saved[path] = true
			m.add(&change{From: paths.Text(path), Saved: true, stage: stageCopy(path, nil)}, p)
		}
	}
	return t.run(ctx, job, m)
}

func (m *manifest) add(c *change, named ...confine.Path) {
	m.Changes = append(m.Changes, c)
	for _, p := range named {
		if root := paths.Text(p.Root()); root != "" && !slices.Contains(m.Roots, root) {
			m.Roots = append(m.Roots, root)
		}
	}
}

func newParent(path string) *change {
	return &change{To: paths.Text(path), Parent: true, fileVersion: fileVersion{Type: fsys.TypeName(fs.ModeDir)}, stage: stageDir}
}

// run carries out the job that m describes.
func (t *Trash) run(ctx context.Context, job Job, m *manifest) error {
	if !wellFormed(job.Token) {
		return fmt.Errorf("%q is not a token", job.Token)
	}
	if job.Before != nil {
		if err := job.Before(m.touchedPaths()); err != nil {
			return err
		}
	}
	s := t.begin()
	defer s.end()
	err := s.attempt(ctx, job, m.clone())
	if fsys.IsCrossVolume(err) && !m.Local {
		// Project quotas and encrypted directories forbid renames that nothing
		// in a stat warns of. A trash inside the root is on the right side of them.
		m.Local = true
		s.dirs.Close()
		return s.attempt(ctx, job, m)
	}
	return err
}

// touchedPaths returns the paths in roots that the job is about to change.
func (m *manifest) touchedPaths() []string {
	touched := make([]string, 0, 2*len(m.Changes))
	for _, c := range m.Changes {
		touched = append(touched, string(c.From), string(c.To))
	}
	for _, c := range m.Modes {
		touched = append(touched, string(c.Path))
	}
	return slices.DeleteFunc(touched, func(path string) bool { return path == "" })
}

// clone returns a manifest for one attempt at the job, and leaves m fit for
// another. The two share their changes, of which there may be 100,000. So an
// attempt sets only a change's Item, as every attempt does, or calls rewrite.
func (m *manifest) clone() *manifest {
	cloned := *m
	cloned.Changes = slices.Clone(m.Changes)
	return &cloned
}

// rewrite returns change i for an attempt to alter, as a copy that is m's alone.
func (m *manifest) rewrite(i int) *change {
	m.Changes[i] = new(*m.Changes[i])
	return m.Changes[i]
}

func (s *session) attempt(ctx context.Context, job Job, m *manifest) error {
	if err := s.prepare(ctx, job, m); err != nil {
		// Nothing has moved. What cannot be cleared now is scrap for a later purge.
		if !errors.Is(err, errTokenUsed) {
			_ = s.scrap(m)
		}
		return err
	}
	err := s.forward(ctx, job, m)
	if err == nil {
		err = job.commit()
	}
	switch {
	case err == nil:
		s.tidy(m)
		return nil
	case errors.Is(err, ErrUnfinished):
		return err
	}
	if backErr := s.rollBack(m, false); backErr != nil {
		return fmt.Errorf("%w: %v; then rolling back failed: %v", ErrUnfinished, err, backErr) //nolint:errorlint // ErrChanged would claim a rollback
	}
	return err
}

func (s *session) forward(ctx context.Context, job Job, m *manifest) error {
	if err := s.publish(m); err != nil {
		return err
	}
	if err := s.setModes(m, true); err != nil {
		return err
	}
	mv := &mover{session: s}
	meter := fsys.Meter(job.Progress)
	take := func(c *change) error {
		if c.To == "" {
			meter.Add(1, 0)
		}
		return mv.take(ctx, c)
	}
	put := func(c *change) error {
		meter.Add(1, 0)
		return mv.put(m, c)
	}
	if err := mv.inRounds(ctx, s.takeRounds(m, false), take); err != nil {
		return err
	}
	if m.phase == taking {
		if err := s.mark(m, placing); err != nil {
			return err
		}
	}
	if err := mv.inRounds(ctx, s.putRounds(m), put); err != nil {
		return err
	}
	if err := mv.inRounds(ctx, [][]*change{m.exchanges()}, func(c *change) error { return mv.fileReplaced(m, c) }); err != nil {
		return err
	}
	if err := s.setDirTimes(m.resetTimes); err != nil {
		return err
	}
	if err := s.setModes(m, false); err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	return s.mark(m, done)
}

// take moves an entry into the slot and checks that it is the approved one.
func (mv *mover) take(ctx context.Context, c *change) error {
	from, item := mv.abs(c.source()), mv.abs(c.Item)
	err := mv.rename(from, item)
	if fsys.IsCrossVolume(err) && c.isDir() {
		err = mv.takeByEntries(from, item)
	}
	switch {
	case fsys.IsAbsent(err):
		return changedError(from)
	case err != nil:
		return err
	case c.copied || c.Parent:
		now, err := mv.inspect(ctx, item, nil)
		if err == nil && !c.equals(now) {
			return changedError(from)
		}
		return err
	}
	return mv.checkArrival(c, item)
}

func (mv *mover) checkArrival(c *change, item string) error {
	st, err := mv.dirs.Stat(item)
	if err == nil && !c.resembles(st) && !mv.rebuilt[item] {
		return changedError(mv.abs(c.source()))
	}
	return err
}

// put moves an item to its new place.
func (mv *mover) put(m *manifest, c *change) error {
	item, to := mv.abs(c.Item), mv.abs(c.To)
	var err error
	if c.Replaces == nil {
		err = mv.rename(item, to)
	} else {
		err = mv.exchange(item, to)
	}
	switch {
	case err == nil && c.Replaces != nil:
		return mv.checkArrival(m.Changes[*c.Replaces], item)
	case err == nil:
		return nil
	}
	// A disk may also say "no such file" of a name that it does not allow.
	_, dirErr := mv.dirs.Open(paths.Parent(to))
	if fsys.IsAbsent(dirErr) || errors.Is(err, fs.ErrExist) || c.Replaces != nil && fsys.IsAbsent(err) {
		return changedError(to)
	}
	return &fs.PathError{Op: "create", Path: to, Err: unwrapPath(err)}
}

// fileReplaced gives the entry that an exchange brought into the slot its own
// name, so that the slot looks as if it had been taken.
func (mv *mover) fileReplaced(m *manifest, c *change) error {
	return mv.rename(mv.abs(c.Item), mv.abs(m.Changes[*c.Replaces].Item))
}

func (m *manifest) exchanges() []*change {
	return slices.DeleteFunc(slices.Clone(m.Changes), func(c *change) bool { return c.Replaces == nil })
}

func (s *session) inspect(ctx context.Context, path string, skip map[string]bool) (fileVersion, error) {
	return s.inspectAs(ctx, fileVersion{}, path, skip)
}

// inspectAs looks as closely as it takes to compare the result with like.
func (s *session) inspectAs(ctx context.Context, like fileVersion, path string, skip map[string]bool) (fileVersion, error) {
	d, name, err := s.dirs.Entry(path)
	if err != nil {
		return fileVersion{}, err
	}
	state, err := digest.Of(ctx, d, name, digest.Options{Skip: skip, Deep: like.Deep})
	now := versionOf(state)
	now.Deep = like.Deep
	return now, err
}
