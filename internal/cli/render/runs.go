package render

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

// Runs prints a table with a line for each run.
func (p *Printer) Runs(runs []governor.Run) {
	header := []string{"RUN", "AGENT", "STARTED", "LAST", "FILES"}
	manyRoots := slices.ContainsFunc(runs, func(run governor.Run) bool { return run.Root != runs[0].Root })
	if manyRoots {
		header = slices.Insert(header, 2, "ROOT")
	}
	rows := make([][]Cell, len(runs))
	for i, run := range runs {
		rows[i] = []Cell{{p.runName(run.Run), Bold}, {Text: run.Agent}, {p.Time(run.StartedAt), Faint}, {p.Time(run.UpdatedAt), Faint}, p.runCounts(run)}
		if manyRoots {
			rows[i] = slices.Insert(rows[i], 2, Cell{Text: run.Root})
		}
	}
	p.Table(header, rows)
}

// runName shortens a host's session id, of which a prefix will do, for a terminal.
func (p *Printer) runName(run string) string {
	const idLength, shown = 36, 13
	if p.IsTerminal() && len(run) == idLength && strings.Trim(run, "0123456789abcdef-") == "" {
		return run[:shown]
	}
	return run
}

func (p *Printer) runCounts(run governor.Run) Cell {
	if run.Undone == run.Requests {
		return Cell{"undone", Faint}
	}
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, words.Number(n)+" "+what)
		}
	}
	add(run.Deleted, "deleted")
	add(run.Changed, "changed")
	add(run.Moved, "moved")
	add(run.Created, "created")
	cell := Cell{Text: cmp.Or(strings.Join(parts, ", "), "none")}
	switch {
	case run.Unasked == 0:
		return cell
	case p.IsTerminal(): // where the end of the line may be cut off
		return Cell{"some unasked: " + cell.Text, Yellow}
	}
	return Cell{Text: cell.Text + ", some unasked"}
}

// fromRoot spells a path as git would: from the root, if there is only one.
func fromRoot(changes governor.Changes, path string) string {
	if len(changes.Roots) == 1 {
		if rel, within := paths.Rel(changes.Roots[0], path); within {
			return rel
		}
	}
	return strings.TrimPrefix(path, "/")
}

// quoted quotes a name, as git does, if it is not safe to print as it is.
func quoted(name string) string {
	if escape.Line(name) != name || strings.ContainsAny(name, `"\`) {
		return strconv.QuoteToASCII(name)
	}
	return name
}

// UnifiedDiff prints changes in git's format.
func (p *Printer) UnifiedDiff(changes governor.Changes) {
	for _, f := range changes.Files {
		oldName, newName := fromRoot(changes, cmp.Or(f.From, f.Path)), fromRoot(changes, f.Path)
		oldSide, newSide := quoted("a/"+oldName), quoted("b/"+newName)
		heading := []string{"diff --git " + oldSide + " " + newSide}
		switch {
		case f.Status == governor.FileCreated:
			heading = append(heading, "new file mode "+f.NewMode)
			oldSide = "/dev/null"
		case f.Status == governor.FileDeleted:
			heading = append(heading, "deleted file mode "+f.OldMode)
			newSide = "/dev/null"
		case f.OldMode != f.NewMode:
			heading = append(heading, "old mode "+f.OldMode, "new mode "+f.NewMode)
		}
		if f.Status == governor.FileMoved {
			heading = append(heading, "rename from "+quoted(oldName), "rename to "+quoted(newName))
		}
		if f.Text != "" {
			heading = append(heading, "--- "+oldSide, "+++ "+newSide)
		}
		for _, line := range heading {
			p.Linef("%s", p.Paint(Bold, line))
		}
		if f.Note != "" {
			p.Linef("%s", p.Paint(Faint, "# "+escape.Line(f.Note)))
		}
		for line := range strings.Lines(f.Text) {
			style := map[byte]Style{'+': Green, '-': Red, '@': Cyan}[line[0]]
			p.Linef("%s", p.Paint(style, strings.TrimSuffix(line, "\n")))
		}
	}
}

// DiffStat prints a line for each changed file, and their sum.
func (p *Printer) DiffStat(changes governor.Changes) {
	if len(changes.Files) == 0 {
		return
	}
	var added, removed int
	for _, f := range changes.Files {
		name := escape.Line(fromRoot(changes, f.Path))
		if f.From != "" {
			name = escape.Line(fromRoot(changes, f.From)) + " -> " + name
		}
		detail := escape.Line(f.Note)
		if f.Added+f.Removed > 0 {
			detail = p.lineCounts(f.Added, f.Removed)
		}
		p.Linef("%s", strings.TrimRight(fmt.Sprintf("%-7s  %s  %s", f.Status, name, detail), " "))
		added += f.Added
		removed += f.Removed
	}
	p.Linef("%s, %s", words.Count(len(changes.Files), "file"), p.lineCounts(added, removed))
}

func (p *Printer) lineCounts(added, removed int) string {
	return p.Paint(Green, "+"+words.Number(added)) + " " + p.Paint(Red, "-"+words.Number(removed))
}
