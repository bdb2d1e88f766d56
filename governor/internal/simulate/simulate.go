package simulate

import (
	"context"
	"iter"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/internal/listen"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/tree"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/operation"
	"github.com/filegov/filegov/internal/planjson"
)

// A Simulation is one run of one plan. Call one of Draft, Narrow, Recheck,
// Assess and Try, and then read the exported fields.
type Simulation struct {
	// Effects and Preconditions have an item for each literal operation. Recheck
	// leaves them empty: it finds what was stored, or fails.
	Effects       []model.Effect
	Preconditions []Precondition
	Roots         []string // that the operations lie in
	Ruling        policy.Ruling
	Warnings      []model.Warning

	ctx      context.Context
	policy   *policy.Policy
	gate     *confine.Gate
	agent    string
	progress *listen.Meter

	mode    mode
	dir     string        // where relative paths start
	unruled policy.Ruling // decides what no rule matches; if it is zero, that asks
	content contentWriter
	veto    func(*step) error // if set, it can refuse a step that is about to change the tree

	tree       *tree.Tree[nodeData]
	dirs       fsys.Dirs
	refusals   []refusal
	measured   []*node // by the present step
	twins      []twin
	lastNumber map[string]int // that keep_both gave to each name
	checked    map[*node]bool // directories that were checked for write access

	departures   departures
	repositories repositories
	opensFolder  bool // the warning that a private folder is left has been given
}

// New returns a simulation of a plan that is asked for in scope.
func New(ctx context.Context, pol *policy.Policy, scope model.Scope, listeners *listen.Listeners) *Simulation {
	return &Simulation{
		ctx: ctx, policy: pol, gate: pol.Gate, agent: scope.Agent,
		progress:   listeners.NewMeter(model.TaskChecking),
		tree:       tree.New[nodeData](pol.Gate),
		lastNumber: map[string]int{},
		checked:    map[*node]bool{},
	}
}

// run plays steps in order, and gives each to played, with its place among them.
// One that is refused is noted and passed over, so that all can be reported; the
// error is for what ends the whole simulation.
func (s *Simulation) run(steps iter.Seq[step], played func(int, *step)) error {
	defer s.progress.Finish()
	defer s.dirs.Close()
	var st step
	count := 0
	for st = range steps {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		st.found = Precondition{Recursive: st.Recursive, Replace: st.Replace}
		if err := s.play(&st); isFatal(err) {
			return failure.From(err)
		} else if err != nil {
			s.refuse(&st, err)
		}
		played(count, &st)
		s.measured = s.measured[:0]
		count++
	}
	s.checkTwinsRemain()
	return nil
}

// record runs steps, of which there are count, and keeps what each does and finds.
func (s *Simulation) record(steps iter.Seq[step], count int) error {
	s.Effects = make([]model.Effect, count)
	s.Preconditions = make([]Precondition, count)
	s.departures.operations = make([]int, 0, count)
	return s.run(steps, func(i int, st *step) {
		s.Effects[i] = effects.WithRawPaths(st.effect)
		s.Preconditions[i] = st.found
		s.departures.operations = append(s.departures.operations, st.index)
		s.forgetStates()
	})
}

func (s *Simulation) play(st *step) error {
	if s.mode == assessing && st.Kind == operation.Overwrite {
		return s.overwriteByHost(st)
	}
	if s.mode == drafting {
		if err := planjson.Check(st.Op); err != nil {
			return err
		}
	}
	switch st.Kind {
	case operation.Delete:
		return s.delete(st)
	case operation.Overwrite:
		return s.overwrite(st)
	case operation.Move:
		return s.move(st)
	case operation.Copy:
		return s.copy(st)
	case operation.Mkdir:
		return s.mkdir(st)
	}
	return failure.Invalid(operation.Usage(), "%q is not an operation that this filegov can carry out", st.Kind)
}

// resolve gates a path as typed, and returns what is there, if anything.
func (s *Simulation) resolve(typed string, follow bool) (confine.Path, *node, error) {
	abs, err := s.gate.Absolute(typed, s.dir)
	if err != nil {
		return confine.Path{}, nil, err
	}
	path, err := s.gate.Resolve(abs, confine.ResolveOptions{Follow: follow, View: s.tree})
	if err != nil {
		return confine.Path{}, nil, err
	}
	// Approval starts from the real path, which may be too long where the typed one is not.
	if _, err := s.gate.Absolute(path.String(), ""); err != nil {
		return confine.Path{}, nil, err
	}
	if root := path.Root(); !slices.Contains(s.Roots, root) {
		s.Roots = append(s.Roots, root)
	}
	n, err := s.tree.Find(path.String())
	return path, n, err
}

// existing is resolve for a path that must lead to something.
func (s *Simulation) existing(typed string, follow bool) (confine.Path, *node, error) {
	path, n, err := s.resolve(typed, follow)
	if err == nil && n == nil {
		err = s.errMissing(path.String())
	}
	return path, n, err
}

// place puts n at a free path.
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
