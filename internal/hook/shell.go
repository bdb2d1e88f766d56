package hook

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/hook/host"
	"github.com/filegov/filegov/internal/hook/shell"
)

func (d *description) shell(ctx context.Context, command string) error {
	d.Content = command
	analysis, err := shell.Analyze(ctx, command, shellEnv(d.Dir))
	if err != nil {
		return err
	}
	d.Canonical = analysis.Canonical()
	d.Commands = analysis.Commands
	for _, search := range analysis.Searches {
		if search.Kind == shell.Overwrite {
			d.Searched = append(d.Searched, governor.Overwrite(search.Dir, nil))
		} else {
			d.Searched = append(d.Searched, governor.DeleteTree(search.Dir))
		}
	}
	for _, ask := range analysis.BeyondUndo {
		d.BeyondUndo = append(d.BeyondUndo, ask.Command)
	}
	type key struct {
		kind     governor.OpKind
		path, to string
	}
	seen := map[key]bool{}
	for _, e := range analysis.Effects {
		d.Writes = append(d.Writes, namesToGate(e)...)
		for _, op := range atRisk(e) {
			if k := (key{op.Kind, op.Path, op.To}); !seen[k] {
				seen[k] = true
				d.AtRisk = append(d.AtRisk, op)
			}
		}
		if analysis.IsPlan {
			d.Plan = append(d.Plan, step(e))
		}
	}
	slices.Sort(d.Writes)
	d.Writes = slices.Compact(d.Writes)
	return nil
}

// shellEnv describes the shell that the host would start in dir.
func shellEnv(dir string) shell.Env {
	return shell.Env{
		Dir: dir, Home: userHome(), TempDir: os.Getenv("TMPDIR"), HostVars: host.ProjectVars(os.Getenv),
		Zsh: strings.HasPrefix(path.Base(os.Getenv("SHELL")), "zsh"),
		BSD: fsys.OnMac(),
	}
}

// step returns the operation that equals a delete or a move.
func step(e shell.Effect) governor.Op {
	if e.Kind == shell.Move {
		return governor.Op{Kind: governor.OpMove, Path: e.Path, To: e.To, Replace: e.Replace}
	}
	return governor.Op{Kind: governor.OpDelete, Path: e.Path, Recursive: e.Recursive}
}

// atRisk returns what a step does to the files that exist now, by the paths they have now.
func atRisk(e shell.Effect) (ops []governor.Op) {
	replaces := len(e.Moved) > 0 && slices.Contains(e.AtRisk, e.To)
	for _, from := range e.Moved {
		ops = append(ops, governor.Op{Kind: governor.OpMove, Path: from, To: e.To, Replace: replaces})
	}
	for _, lost := range e.AtRisk {
		switch {
		case replaces && lost == e.To:
		case e.Kind == shell.Delete || isLink(lost): // an overwrite would follow the link, where this step replaces it
			ops = append(ops, governor.DeleteTree(lost))
		default:
			ops = append(ops, governor.Overwrite(lost, nil))
		}
	}
	return ops
}

// namesToGate returns the further paths that must not be protected, besides those
// at risk. One is what the step writes. The other is the name as it was typed, if
// that leads through a link: "echo > .env" is refused wherever .env points.
func namesToGate(e shell.Effect) (names []string) {
	if !e.Kind.Destructive() || e.Kind == shell.Overwrite && !slices.Contains(e.AtRisk, e.Path) && !isLink(e.Path) {
		names = append(names, e.Path)
	}
	switch named := strings.TrimRight(e.Named, "/"); {
	case named == "" || strings.ReplaceAll(named, "/./", "/") == e.Path:
		return names
	case e.Kind == shell.Delete || e.Kind == shell.Move || isLink(e.Path): // where a final link leads does not matter
		dir, _ := path.Split(named)
		return append(names, dir)
	}
	return append(names, e.Named)
}

func isLink(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && fsys.IsLink(info.Mode())
}
