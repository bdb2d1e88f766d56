package policy

import (
	"io/fs"
	"math"
	"path/filepath"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// warnUnlisted is the code of a warning about files that cannot be named beforehand.
const warnUnlisted = "unlisted"

// assessSearch judges a change to files below op.Path whose names are not
// known. They cannot be saved one by one, so a checkpoint must hold them all.
func (p *Policy) assessSearch(risk *Risk, op model.Op, agent string) error {
	if p.isScratch(op.Path, true) {
		return nil
	}
	if p.Origins == nil || !p.Origins.Covers(op.Path) {
		return failure.New(model.CodeInvalid,
			"list the files first, in a call that changes nothing; then run the command with those paths written out as its arguments",
			"the command would %s the files that a search of %q finds, and no checkpoint covers that directory", op.Kind, op.Path)
	}
	dir, err := p.Gate.Resolve(op.Path, confine.ResolveOptions{Follow: true, Browse: true})
	if err != nil {
		return err
	}
	if err := p.CheckKnown(dir.String()); err != nil {
		return err
	}
	ruling := p.ruleSearch(Act{Kind: op.Kind, Agent: agent, Ends: []confine.Path{dir}})
	if ruling == (Ruling{}) {
		ruling = risk.Commands
	}
	switch {
	case ruling.Decision == model.Deny:
		return errDenied(ruling.Rule, string(op.Kind)+" in "+op.Path)
	case op.Kind != model.OpOverwrite:
		risk.ask(warnUnlisted, "it deletes or renames whichever files a search of %q finds; those that a checkpoint covers are saved first", op.Path)
	case ruling.Decision != model.Allow:
		risk.ask(warnUnlisted, "it overwrites whichever files a search of %q finds; those that a checkpoint covers are saved first", op.Path)
	default:
		risk.Searches = ruling
	}
	return nil
}

// ruleSearch rules on an act that may touch any file below its directory. A rule
// allows it only if it would allow each. One that asks or denies for only some asks.
func (p *Policy) ruleSearch(a Act) (result Ruling) {
	a.Size = math.MaxInt64
	for _, r := range p.Rules {
		switch {
		case r.matches(a) && p.meetsOrigin(r, a.Ends[0]):
			result = result.And(Ruling{r.Decision, r.Name})
		case r.Decision != model.Allow && r.concerns(a) && r.coversAnyBelow(a.Ends[0].String()):
			result = result.And(Ruling{model.Ask, r.Name})
		}
	}
	return result
}

func (r *Rule) coversAnyBelow(dir string) (found bool) {
	if !slices.ContainsFunc(r.anchors, func(anchor string) bool { return paths.Overlap(anchor, dir) }) {
		return false
	}
	// What cannot be listed here cannot be found by the search either.
	_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		found = r.Covers(path)
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
