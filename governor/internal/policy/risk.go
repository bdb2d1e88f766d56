package policy

import (
	"errors"
	"os"
	"slices"
	"strings"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/effects"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
)

// A Risk is the part of a call that the policy has a say in.
type Risk struct {
	// Ops are the call's operations outside scratch, for the gate and the rules to judge.
	Ops []model.Op
	// Whole says that none was left out of Ops or changed, so a plan may stand in for the call.
	Whole bool
	// Asks are the reasons why only a person can let the call run, whatever is said of Ops.
	Asks []model.Warning
	// Commands is set if rules allow all the call's commands. It decides the Ops that no rule matches.
	Commands Ruling
	// Searches is set if the call rewrites files that a search will name, and a rule allows that.
	Searches Ruling
}

// IsZero reports whether the call puts nothing at risk.
func (r Risk) IsZero() bool { return len(r.Ops) == 0 && len(r.Asks) == 0 && r.Searches == Ruling{} }

// Assess returns what an agent's call puts at risk. It refuses a write to a
// protected path, and what a rule denies without looking at Ops.
func (p *Policy) Assess(call model.Call, agent string) (Risk, error) {
	if p.badScratch != nil {
		return Risk{}, failure.New(model.CodeInvalid, "correct the pattern", "scratch: %v", p.badScratch)
	}
	for _, path := range call.Writes {
		if err := p.checkWrite(path); err != nil {
			return Risk{}, err
		}
	}
	risk := Risk{Whole: true}
	for _, op := range call.AtRisk {
		if err := p.assessOp(&risk, op); err != nil {
			return Risk{}, err
		}
	}
	if err := p.assessCommands(&risk, call); err != nil {
		return Risk{}, err
	}
	for _, op := range call.Searched {
		if err := p.assessSearch(&risk, op, agent); err != nil {
			return Risk{}, err
		}
	}
	return risk, nil
}

func (r *Risk) ask(code, format string, args ...any) {
	if warning := effects.NewWarning(code, format, args...); !slices.Contains(r.Asks, warning) {
		r.Asks = append(r.Asks, warning)
	}
}

func (p *Policy) assessOp(risk *Risk, op model.Op) error {
	moves := op.Kind == model.OpMove
	fromScratch := p.isScratch(op.Path, op.Kind == model.OpOverwrite)
	toScratch := moves && p.isScratch(op.To, false)
	risk.Whole = risk.Whole && !fromScratch && !toScratch
	switch {
	case fromScratch && (!moves || toScratch):
	case fromScratch && op.Replace:
		risk.Ops = append(risk.Ops, replacement(op.To))
	case fromScratch:
		return p.checkWrite(op.To)
	case toScratch: // nothing keeps it from there on
		risk.Ops = append(risk.Ops, deleteTree(op.Path))
	case moves && p.needsEarlierStep(op.To):
		risk.Ops = append(risk.Ops, deleteTree(op.Path))
		return p.checkWrite(op.To)
	case op.Kind == model.OpDelete && p.isGitLock(op.Path):
		risk.ask(effects.WarnBeyondUndo, "removing %q damages the repository if git is still at work, which is beyond undo", op.Path)
	default:
		risk.Ops = append(risk.Ops, op)
	}
	return nil
}

// needsEarlierStep reports whether path makes no sense on the disk as it is, as when a directory takes a file's name.
func (p *Policy) needsEarlierStep(path string) bool {
	_, err := p.Gate.Resolve(path, confine.ResolveOptions{})
	return errors.Is(err, confine.ErrInvalid)
}

// isGitLock reports whether path is a lock file of a repository in a root. A git
// that was killed leaves one behind, and itself advises removing it.
func (p *Policy) isGitLock(path string) bool {
	if !strings.HasSuffix(path, ".lock") {
		return false
	}
	_, err := p.Gate.Resolve(path, confine.ResolveOptions{})
	protected, ok := errors.AsType[*confine.ProtectedError](err)
	if !ok || !protected.Liftable || protected.Rule != ".git" {
		return false
	}
	info, err := os.Lstat(path)
	return err == nil && info.Mode().IsRegular()
}

// replacement returns what becomes of the entry at path when another is moved onto it.
func replacement(path string) model.Op {
	if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
		return model.Op{Kind: model.OpOverwrite, Path: path}
	}
	return deleteTree(path) // an overwrite would follow a link
}

func deleteTree(path string) model.Op {
	return model.Op{Kind: model.OpDelete, Path: path, Recursive: true}
}

func errDenied(rule, what string) error {
	return failure.New(model.CodeDenied, "only the operator can change that rule", "rule %s denies %.200q", rule, what)
}
