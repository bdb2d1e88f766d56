package simulate

import (
	"io"
	"iter"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/input"
	"github.com/filegov/filegov/trash"
)

// Changes yields the net difference between the disk and the simulated tree,
// for the journal to carry out. It can be used once, after Recheck. content is the request's.
func (s *Simulation) Changes(content io.ReaderAt) iter.Seq2[trash.Change, error] {
	return func(yield func(trash.Change, error) bool) {
		for _, n := range s.tree.Touched() {
			path := s.tree.Path(n)
			if n.AtHome() || path == "" && !isOnDisk(n) {
				continue
			}
			change, err := s.changeOf(n, path, content)
			n.Data.state = nil // the change has it now
			if !yield(change, err) || err != nil {
				return
			}
		}
	}
}

// changeOf says how n gets to path, which is empty if n is deleted.
func (s *Simulation) changeOf(n *node, path string, content io.ReaderAt) (change trash.Change, err error) {
	if change.To, err = s.admitIfSet(path, n.Entry); err != nil {
		return change, err
	}
	switch {
	case n.Data.written != nil:
		change.Content = n.Data.written.content.Reader(content)
		// The old file passed the gate by its own size, which the new size must not undo.
		change.Like, err = s.admitIfSet(n.Data.written.like, confine.Entry{Size: input.MaxContent})
	case n.Origin == "":
		change.Requested = n.Data.requested
	case isCopy(n):
		change.CopyOf, err = s.sourceOf(n)
	default:
		change.From, err = s.gate.Admit(n.Origin, n.Entry)
		change.State = stateOf(n)
	}
	return change, err
}

func (s *Simulation) admitIfSet(path string, entry confine.Entry) (confine.Path, error) {
	if path == "" {
		return confine.Path{}, nil
	}
	return s.gate.Admit(path, entry)
}

// sourceOf says what to copy for n.
func (s *Simulation) sourceOf(n *node) (*trash.Source, error) {
	path, err := s.gate.Admit(n.Origin, n.Entry)
	if err != nil {
		return nil, err
	}
	source := &trash.Source{Path: path, State: stateOf(n)}
	source.Skip, _ = n.Differences()
	if len(source.Skip) == 0 {
		return source, nil
	}
	// The plan took entries out of the copy, perhaps after it was last measured.
	state, protected, err := s.gate.Inspect(s.ctx, path, confine.InspectOptions{Skip: source.Skip})
	if err == nil && len(protected) > 0 {
		err = protected[0]
	}
	source.State = state
	return source, err
}
