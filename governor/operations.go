package governor

import (
	"cmp"
	"path"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/words"
)

func (s *simulation) delete(i int, op Op) error {
	target, n, err := s.existing(op.Path, false)
	if err != nil {
		return err
	}
	m, err := s.measure(n, !op.Recursive, target)
	if err != nil {
		return err
	}
	if !op.Recursive && m.occupied && !s.atRisk {
		return newError(CodeNotEmpty, "to delete all that is in it, set recursive (-r)", "directory %q is not empty: it holds %s", target, words.Count(m.files, "file"))
	}
	if err := s.decide(act{kind: OpDelete, ends: []confine.Path{target}, size: m.bytes, inside: m.inside}); err != nil {
		return err
	}
	s.effects[i] = Effect{Op: OpDelete, Path: target.String(), Type: fsys.TypeName(n.Mode), Files: m.files, Bytes: m.bytes}.withRawPaths()
	s.facts[i].Target, s.facts[i].newest = m.seal, m.newest
	s.warnIfFixed(n)
	if !s.atRisk {
		s.tree.detach(n)
	}
	return nil
}

func (s *simulation) move(i int, op Op) error {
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
	effect := Effect{Op: OpMove, Path: from.String(), To: to.String(), Type: fsys.TypeName(n.Mode), Files: m.files, Bytes: m.bytes}
	s.facts[i].Target = m.seal
	if n.Mode.IsDir() && !s.atRisk { // work inside a directory loses nothing by moving with it
		s.facts[i].Target = "dir " + n.state.Identity + m.protected
	}
	if occupant != nil {
		replaced, err := s.measure(occupant, false, to)
		if err != nil {
			return err
		}
		if err := s.decide(act{kind: OpOverwrite, ends: []confine.Path{to}, size: max(m.bytes, replaced.bytes), inside: replaced.inside}); err != nil {
			return err
		}
		effect.Replaces, effect.ReplacedBytes, s.facts[i].Replaced = true, replaced.bytes, replaced.seal
	}
	if err := s.decide(act{kind: OpMove, ends: []confine.Path{from, to}, size: m.bytes, inside: m.inside}); err != nil {
		return err
	}
	s.effects[i] = effect.withRawPaths()
	s.warnIfFixed(n)
	if s.atRisk {
		return nil
	}
	s.tree.detach(n)
	if occupant != nil {
		s.tree.detach(occupant)
	} else {
		s.warnOfLookAlike(to.String())
	}
	return s.place(n, to)
}

// destination gates where a move goes, and returns what it would replace there.
func (s *simulation) destination(op Op, from confine.Path, n *node) (to confine.Path, occupant *node, err error) {
	typed := op.To
	if last := path.Base(typed); strings.HasSuffix(typed, "/") || last == "." || last == ".." {
		if typed, err = s.gate.Absolute(typed, s.dir); err != nil {
			return to, nil, err
		}
		typed += "/" + n.Name
	}
	if to, occupant, err = s.resolve(typed, false); err != nil {
		return to, nil, err
	}
	actual := to.String()
	if occupant == n { // on a disk that ignores case, this may still be another spelling
		if typed, err = s.gate.Absolute(typed, s.dir); err != nil {
			return to, nil, err
		}
		actual, occupant = paths.Join(paths.Parent(actual), path.Base(typed)), nil
	}
	if to, err = s.gate.Admit(actual, n.Entry); err != nil {
		return to, nil, err
	}
	switch {
	case s.atRisk: // earlier steps of the call decide what is in the way by then
		if occupant != nil && (!op.Replace || occupant.Mode.IsDir()) {
			occupant = nil
		}
	case actual == from.String():
		err = newError(CodeInvalid, "give a new name or another directory", "%q would be moved onto itself", from)
	case paths.Within(from.String(), actual):
		err = newError(CodeInvalid, "give a destination outside it", "%q cannot be moved into itself", from)
	case occupant != nil && occupant.Mode.IsDir():
		err = newError(CodeExists, "to move into it, end the destination with a slash; replace never takes a directory", "%q exists, and is a directory", to)
	case occupant != nil && !op.Replace:
		err = newError(CodeExists, "choose another name, or set replace (--replace) to send that one to the trash", "%q exists", to)
	}
	return to, occupant, err
}

func (s *simulation) place(n *node, at confine.Path) error {
	if err := s.tree.attach(n, at.String()); err != nil {
		return err
	}
	dir := n.parent
	for dir.origin == "" {
		dir = dir.parent
	}
	s.warnIfUnwritable(dir)
	return nil
}

func (s *simulation) overwrite(i int, op Op) error {
	target, old, before, err := s.overwritten(op)
	if err != nil {
		return err
	}
	file := &node{}
	if old != nil {
		file.like = cmp.Or(old.origin, old.like)
	}
	if s.content == nil {
		file.content = s.spans[i]
	} else if file.content, err = s.capture(op, target, old, file.like); err != nil {
		return err
	}
	file.Size = file.content.Size
	if _, err := s.gate.Admit(target.String(), file.Entry); err != nil {
		return err
	}
	if err := s.decide(act{kind: OpOverwrite, ends: []confine.Path{target}, size: max(file.Size, before.bytes), inside: before.inside}); err != nil {
		return err
	}
	s.effects[i] = Effect{
		Op: OpOverwrite, Path: target.String(), Via: target.Via(), Type: fsys.TypeName(0), Files: 1, Bytes: file.Size,
		Replaces: old != nil, ReplacedBytes: before.bytes,
	}.withRawPaths()
	s.facts[i].Target, s.facts[i].Content, s.facts[i].Base = before.seal, file.content, file.like
	if old == nil {
		s.warnOfLookAlike(target.String())
	} else {
		s.warnOfReplacing(target, old)
		s.tree.detach(old)
	}
	return s.place(file, target)
}

// overwritten gates the file that an overwrite replaces. It is nil if there is none yet.
func (s *simulation) overwritten(op Op) (target confine.Path, old *node, m measurement, err error) {
	resolve := s.resolve
	if op.Edits != nil || s.atRisk {
		resolve = s.existing
	}
	target, old, err = resolve(op.Path, true)
	switch {
	case err != nil:
	case !s.atRisk && (old != nil && !old.Mode.IsRegular() || strings.HasSuffix(op.Path, "/")):
		err = newError(CodeInvalid, "only a regular file can be overwritten", "%q is not a regular file", op.Path)
	case old != nil:
		m, err = s.measure(old, false, target)
	}
	if err == nil && target.Via() != "" {
		s.warnings.add("symlink", "%q is a link; what changes is %q", target.Via(), target)
	}
	return target, old, m, err
}

// rewrite is an overwrite by a host, with content that we do not know.
func (s *simulation) rewrite(i int, op Op) error {
	target, old, before, err := s.overwritten(op)
	if err != nil {
		return err
	}
	s.effects[i] = Effect{
		Op: OpOverwrite, Path: target.String(), Via: target.Via(), Type: fsys.TypeName(old.Mode), Files: before.files, Bytes: before.bytes,
		Replaces: true, ReplacedBytes: before.bytes,
	}.withRawPaths()
	s.facts[i].Target = before.seal
	return s.decide(act{kind: OpOverwrite, ends: []confine.Path{target}, size: max(before.bytes, knownSize(op.Content)), inside: before.inside})
}
