package simulate

import (
	"cmp"
	"path"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/words"
)

func (s *Simulation) delete(i int, op model.Op) error {
	target, n, err := s.existing(op.Path, false)
	if err != nil {
		return err
	}
	m, err := s.measure(n, !op.Recursive, target)
	if err != nil {
		return err
	}
	if !op.Recursive && m.occupied && !s.AtRisk {
		return failure.New(model.CodeNotEmpty, "to delete all that is in it, set recursive (-r)", "directory %q is not empty: it holds %s", target, words.Count(m.files, "file"))
	}
	if err := s.decide(policy.Act{Kind: model.OpDelete, Ends: []confine.Path{target}, Size: m.bytes, Inside: m.inside}); err != nil {
		return err
	}
	s.Effects[i] = effects.WithRawPaths(model.Effect{Op: model.OpDelete, Path: target.String(), Type: fsys.TypeName(n.Mode), Files: m.files, Bytes: m.bytes})
	s.Preconditions[i].Target, s.Preconditions[i].newest = m.seal, m.newest
	s.warnIfFixed(n)
	if !s.AtRisk {
		s.tree.Detach(n)
	}
	return nil
}

func (s *Simulation) move(i int, op model.Op) error {
	from, n, err := s.existing(op.Path, false)
	if err != nil {
		return err
	}
	to, occupant, err := s.destination(op, from, n)
	if err != nil {
		return err
	}
	m, err := s.measure(n, false, from, to)
	if err != nil {
		return err
	}
	effect := model.Effect{Op: model.OpMove, Path: from.String(), To: to.String(), Type: fsys.TypeName(n.Mode), Files: m.files, Bytes: m.bytes}
	s.Preconditions[i].Target = m.seal
	if n.Mode.IsDir() && !s.AtRisk { // work inside a directory loses nothing by moving with it
		s.Preconditions[i].Target = "dir " + n.Data.state.Identity + m.protected
	}
	if occupant != nil {
		replaced, err := s.measure(occupant, false, to)
		if err != nil {
			return err
		}
		if err := s.decide(policy.Act{Kind: model.OpOverwrite, Ends: []confine.Path{to}, Size: max(m.bytes, replaced.bytes), Inside: replaced.inside}); err != nil {
			return err
		}
		effect.Replaces, effect.ReplacedBytes, s.Preconditions[i].Replaced = true, replaced.bytes, replaced.seal
	}
	if err := s.decide(policy.Act{Kind: model.OpMove, Ends: []confine.Path{from, to}, Size: m.bytes, Inside: m.inside}); err != nil {
		return err
	}
	s.Effects[i] = effects.WithRawPaths(effect)
	s.warnIfFixed(n)
	if s.AtRisk {
		return nil
	}
	s.tree.Detach(n)
	if occupant != nil {
		s.tree.Detach(occupant)
	} else {
		s.warnOfLookAlike(to.String())
	}
	return s.place(n, to)
}

// destination gates where a move goes, and returns what it would replace there.
func (s *Simulation) destination(op model.Op, from confine.Path, n *node) (to confine.Path, occupant *node, err error) {
	typed := op.To
	if last := path.Base(typed); strings.HasSuffix(typed, "/") || last == "." || last == ".." {
		if typed, err = s.Gate.Absolute(typed, s.Dir); err != nil {
			return to, nil, err
		}
		typed += "/" + n.Name
	}
	if to, occupant, err = s.resolve(typed, false); err != nil {
		return to, nil, err
	}
	actual := to.String()
	if occupant == n { // on a disk that ignores case, this may still be another spelling
		if typed, err = s.Gate.Absolute(typed, s.Dir); err != nil {
			return to, nil, err
		}
		actual, occupant = paths.Join(paths.Parent(actual), path.Base(typed)), nil
	}
	if to, err = s.Gate.Admit(actual, n.Entry); err != nil {
		return to, nil, err
	}
	switch {
	case s.AtRisk: // earlier steps of the call decide what is in the way by then
		if occupant != nil && (!op.Replace || occupant.Mode.IsDir()) {
			occupant = nil
		}
	case actual == from.String():
		err = failure.New(model.CodeInvalid, "give a new name or another directory", "%q would be moved onto itself", from)
	case paths.Within(from.String(), actual):
		err = failure.New(model.CodeInvalid, "give a destination outside it", "%q cannot be moved into itself", from)
	case occupant != nil && occupant.Mode.IsDir():
		err = failure.New(model.CodeExists, "to move into it, end the destination with a slash; replace never takes a directory", "%q exists, and is a directory", to)
	case occupant != nil && !op.Replace:
		err = failure.New(model.CodeExists, "choose another name, or set replace (--replace) to send that one to the trash", "%q exists", to)
	}
	return to, occupant, err
}

func (s *Simulation) place(n *node, at confine.Path) error {
	if err := s.tree.Attach(n, at.String()); err != nil {
		return err
	}
	dir := n.Parent()
	for dir.Origin == "" {
		dir = dir.Parent()
	}
	s.warnIfUnwritable(dir)
	return nil
}

func (s *Simulation) overwrite(i int, op model.Op) error {
	target, old, before, err := s.overwritten(op)
	if err != nil {
		return err
	}
	file := &node{}
	if old != nil {
		file.Data.like = cmp.Or(old.Origin, old.Data.like)
	}
	if s.Content == nil {
		file.Data.content = s.Spans[i]
	} else if file.Data.content, err = s.capture(op, target, old, file.Data.like); err != nil {
		return err
	}
	file.Size = file.Data.content.Size
	if _, err := s.Gate.Admit(target.String(), file.Entry); err != nil {
		return err
	}
	if err := s.decide(policy.Act{Kind: model.OpOverwrite, Ends: []confine.Path{target}, Size: max(file.Size, before.bytes), Inside: before.inside}); err != nil {
		return err
	}
	s.Effects[i] = effects.WithRawPaths(model.Effect{
		Op: model.OpOverwrite, Path: target.String(), Via: target.Via(), Type: fsys.TypeName(0), Files: 1, Bytes: file.Size,
		Replaces: old != nil, ReplacedBytes: before.bytes,
	})
	s.Preconditions[i].Target, s.Preconditions[i].Content, s.Preconditions[i].Base = before.seal, file.Data.content, file.Data.like
	if old == nil {
		s.warnOfLookAlike(target.String())
	} else {
		s.warnOfReplacing(target, old)
		s.tree.Detach(old)
	}
	return s.place(file, target)
}

// overwritten gates the file that an overwrite replaces. It is nil if there is none yet.
func (s *Simulation) overwritten(op model.Op) (target confine.Path, old *node, m measurement, err error) {
	resolve := s.resolve
	if op.Edits != nil || s.AtRisk {
		resolve = s.existing
	}
	target, old, err = resolve(op.Path, true)
	switch {
	case err != nil:
	case !s.AtRisk && (old != nil && !old.Mode.IsRegular() || strings.HasSuffix(op.Path, "/")):
		err = failure.New(model.CodeInvalid, "only a regular file can be overwritten", "%q is not a regular file", op.Path)
	case old != nil:
		m, err = s.measure(old, false, target)
	}
	if err == nil && target.Via() != "" {
		s.Warnings.Add("symlink", "%q is a link; what changes is %q", target.Via(), target)
	}
	return target, old, m, err
}

// rewrite is an overwrite by a host, with content that we do not know.
func (s *Simulation) rewrite(i int, op model.Op) error {
	target, old, before, err := s.overwritten(op)
	if err != nil {
		return err
	}
	s.Effects[i] = effects.WithRawPaths(model.Effect{
		Op: model.OpOverwrite, Path: target.String(), Via: target.Via(), Type: fsys.TypeName(old.Mode), Files: before.files, Bytes: before.bytes,
		Replaces: true, ReplacedBytes: before.bytes,
	})
	s.Preconditions[i].Target = before.seal
	return s.decide(policy.Act{Kind: model.OpOverwrite, Ends: []confine.Path{target}, Size: max(before.bytes, input.KnownSize(op.Content)), Inside: before.inside})
}
