package simulate

import (
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/failure"
)

func (s *Simulation) overwrite(st *step) error {
	resolve := s.resolve
	if st.Edits != nil {
		resolve = s.existing
	}
	target, old, err := resolve(st.Path, true)
	if err != nil {
		return err
	}
	if old != nil && !old.Mode.IsRegular() || strings.HasSuffix(st.Path, "/") {
		return failure.Invalid("only a regular file can be overwritten", "%q is not a regular file", st.Path)
	}
	before, err := s.measureOverwritten(target, old)
	if err != nil {
		return err
	}
	file, err := s.newVersion(st, target, old)
	if err != nil {
		return err
	}
	if _, err := s.gate.Admit(target.String(), file.Entry); err != nil {
		return err
	}
	acts := []policy.Act{actAt(model.OpOverwrite, target, max(file.Size, before.bytes), before.inside)}
	if old == nil {
		acts = append(acts, actAt(model.OpCreate, target, file.Size, nil))
	}
	if err := s.decide(acts...); err != nil {
		return err
	}
	st.effect = model.Effect{
		Op: model.OpOverwrite, Path: target.String(), Via: target.Via(), Type: fsys.TypeName(file.Mode), Files: 1, Bytes: file.Size,
		Replaces: old != nil, ReplacedBytes: before.bytes,
	}
	st.found.Target = before.seal
	st.found.Content = file.Data.written.content
	st.found.Base = file.Data.written.like
	if err := s.proceed(st); err != nil {
		return err
	}
	if old == nil {
		s.warnOfLookAlike(target.String())
		return s.place(file, target)
	}
	s.warnOfReplacing(target, old)
	s.tree.Detach(old)
	if err := s.supersede(old); err != nil {
		return err
	}
	return s.place(file, target)
}

// newVersion returns the file that an overwrite writes in place of old, which may be nil.
func (s *Simulation) newVersion(st *step, target confine.Path, old *node) (*node, error) {
	file := &node{Data: nodeData{placedBy: st.index, written: &newFile{content: st.span, by: st.index}}}
	switch {
	case old == nil:
	case old.Data.written != nil:
		file.Data.written.like = old.Data.written.like
		if st.span != nil && !old.Data.written.content.Kept() {
			file.Data.written.earlier = old.Data.written
		}
	default:
		file.Data.written.like = old.Origin
	}
	var err error
	switch {
	case s.mode == replaying, st.span != nil && !st.span.Kept():
	case st.Edits != nil:
		err = s.edit(file, st.Edits, target, old)
	default:
		err = s.capture(file, st.Content, target)
	}
	if err != nil {
		return nil, err
	}
	file.Size = file.Data.written.content.Size
	return file, nil
}

// overwriteByHost is for content that is not known. Its path may be a
// directory, any file of which is at risk.
func (s *Simulation) overwriteByHost(st *step) error {
	target, old, err := s.existing(st.Path, true)
	if err != nil {
		return err
	}
	before, err := s.measureOverwritten(target, old)
	if err != nil {
		return err
	}
	st.effect = model.Effect{
		Op: model.OpOverwrite, Path: target.String(), Via: target.Via(), Type: fsys.TypeName(old.Mode), Files: before.files, Bytes: before.bytes,
		Replaces: true, ReplacedBytes: before.bytes,
	}
	st.found.Target = before.seal
	return s.decide(actAt(model.OpOverwrite, target, max(before.bytes, input.KnownSize(st.Content)), before.inside))
}

// measureOverwritten measures old, if there is one, and warns of what sets it apart from an ordinary file.
func (s *Simulation) measureOverwritten(target confine.Path, old *node) (measurement, error) {
	if target.Via() != "" {
		s.warn("symlink", "%q is a link; what changes is %q", target.Via(), target)
	}
	if old == nil {
		return measurement{}, nil
	}
	s.warnIfPrivileged(target, old)
	s.askIfReadOnly(target, old)
	return s.measure(old, survey{}, target)
}
