package shell

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/filegov/filegov/internal/disk/paths"
)

// maxTempFailures bounds the further passes over a command that makes many temporary files.
const maxTempFailures = 8

// mktemp makes a file under a name that nothing has, and prints that name.
func mktemp(c *call) {
	o := getopt("d|directory u|dry-run p= tmpdir? t suffix=", c.args)
	dir := cmp.Or(o.value("p"), o.value("tmpdir"), c.state.get("TMPDIR").Str, "/tmp")
	name := dir + "/tmp."
	if len(o.operands) > 0 {
		name = o.operands[0]
		if o.has("p", "tmpdir", "t") {
			name = dir + "/" + name
		}
	}
	name += unique + strconv.Itoa(c.temporaries) + o.value("suffix")
	c.temporaries++
	if c.failingTemp > 0 && c.temporaries >= c.failingTemp {
		c.finish(outcome{failed: c.state})
		return
	}
	made, ok := c.lookup(name, false)
	if !ok || made.exists() || made.parent.kind != directory {
		return
	}
	if o.has("d") && !o.has("u") {
		c.makeDir(made)
		made.assured = true // had this not run, no later step would know the name
	} else if !o.has("u") {
		c.replace(made)
	}
	c.print(name + "\n")
	c.finish(outcome{ok: c.state})
}

// addTempFailures adds to a finished pass what the command destroys if a mktemp
// fails, as on a full disk. Its name is then empty, so that after
//
//	T=$(mktemp -d); cd "$T"; rm -r docs
//
// it is the project's docs that go. Each pass lets one fail, and all after it.
func (a *analyzer) addTempFailures() error {
	for n := 1; n <= min(a.temporaries, maxTempFailures); n++ {
		pass := newAnalyzer(a.ctx, a.env, false)
		pass.failingTemp = n
		failed, err := pass.analyze(a.tree)
		if err == nil {
			err = a.addLosses(failed)
		}
		if refusal, ok := errors.AsType[*RefusalError](err); ok {
			refusal.Reason = "if mktemp fails, " + refusal.Reason
			refusal.Hint = `stop when it fails, as in T=$(mktemp -d) && cd "$T" && make`
			return refusal
		}
	}
	return nil
}

// addLosses adds the effects of another pass that put further files at risk.
func (a *analyzer) addLosses(other Analysis) error {
	seen := map[string]bool{"/": true} // an empty $T turns the common cp x "$T/" into a copy to /, where nobody keeps files
	for _, e := range a.result.Effects {
		for _, name := range slices.Concat(e.AtRisk, e.Moved) {
			seen[name] = true
		}
	}
	here := a.physicalDir(&state{dir: a.env.Dir})
	for _, e := range other.Effects {
		lost := slices.Concat(e.AtRisk, e.Moved)
		i := slices.IndexFunc(lost, func(name string) bool { return !seen[name] || name == "/" && e.Kind == Delete })
		switch {
		case i < 0:
		case !paths.Within(here, lost[i]):
			return &RefusalError{Reason: fmt.Sprintf("the command would %s %.200q", e.Kind, lost[i]), cause: ErrUnknown}
		default:
			a.result.Effects = append(a.result.Effects, e)
		}
	}
	for _, search := range other.Searches {
		if !slices.Contains(a.result.Searches, search) {
			a.result.Searches = append(a.result.Searches, search)
		}
	}
	return nil
}
