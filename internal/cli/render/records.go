package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/clipperhouse/displaywidth"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

// Log prints a table of audit records.
func (p *Printer) Log(entries []governor.LogEntry) { p.log(entries, nil) }

// A LoggedChange is an audit record and, if it has one, its request.
type LoggedChange struct {
	governor.LogEntry
	Request governor.Request
}

// LogChanges is Log for a terminal: each line keeps the names and the destination, however narrow it is.
func (p *Printer) LogChanges(changes []LoggedChange) {
	entries := make([]governor.LogEntry, len(changes))
	for i, c := range changes {
		entries[i] = c.LogEntry
		if c.Actor == "agent "+c.Scope.Agent { // the column has room only for the name
			entries[i].Actor = c.Scope.Agent
		}
		if c.Request.ReplacedBy != "" && c.Event == string(governor.StatusCancelled) {
			entries[i].Event = "narrowed"
		}
	}
	p.log(entries, func(i, columns int) string {
		c := changes[i]
		if c.Request.ID == "" {
			return whatOf(c.LogEntry)
		}
		c.Summary = c.Request.SummaryWithin(columns)
		if displaywidth.String(whatOf(c.LogEntry)) > columns {
			c.Detail = ""
		}
		return whatOf(c.LogEntry)
	})
}

func (p *Printer) log(entries []governor.LogEntry, last func(row, columns int) string) {
	rows := make([][]Cell, len(entries))
	for i, e := range entries {
		style := statusStyle(governor.Status(e.Event))
		if e.Event == "refused" {
			style = Red
		}
		if e.Machine != "" {
			e.Actor += " on " + e.Machine
		}
		rows[i] = []Cell{{p.Time(e.Time), Faint}, {e.Event, style}, {cmp.Or(p.Name(string(e.ID)), "-"), Bold}, {Text: e.Actor}, {Text: whatOf(e)}}
	}
	p.table([]string{"WHEN", "EVENT", "ID", "BY", "WHAT"}, rows, last)
}

func whatOf(e governor.LogEntry) string {
	if e.Summary != "" && e.Detail != "" {
		return e.Summary + ": " + e.Detail
	}
	return e.Summary + e.Detail
}

// Trash prints a table with a line for each request that the trash keeps.
func (p *Printer) Trash(kept []governor.Trashed) {
	rows := make([][]Cell, len(kept))
	for i, t := range kept {
		from := Cell{"no files, only the record of how to undo", Faint}
		switch {
		case t.Problem != "":
			from = Cell{t.Problem, Red}
		case len(t.Items) == 1:
			from = Cell{Text: p.pathEnd(t.Items[0].Path, "")}
		case len(t.Items) > 1:
			from = Cell{Text: p.pathEnd(t.Items[0].Path, " and "+words.Number(len(t.Items)-1)+" more")}
		}
		rows[i] = []Cell{{p.Name(string(t.UndoToken)), Bold}, {p.Time(t.TrashedAt), Faint}, {Text: words.Number(t.Files)}, {Text: words.Size(t.Bytes)}, from}
	}
	p.Table([]string{"TOKEN", "TRASHED", "FILES", "SIZE", "FROM"}, rows)
	for _, t := range kept {
		if t.Problem != "" && p.IsTerminal() { // the table may have cut it short
			p.Linef("%s %s", p.Paint(Red, p.Name(string(t.UndoToken))+":"), escape.Line(t.Problem))
		}
	}
}

// pathEnd drops leading directories until a path and its suffix fit the trash table, as the name matters most.
func (p *Printer) pathEnd(path, suffix string) string {
	const otherColumns = 44
	if !p.IsTerminal() {
		return path + suffix
	}
	return words.FitPath(escape.Line(path), max(minLastColumn, p.columns()-otherColumns-len(suffix))) + suffix
}

// TrashTotal adds up what is kept, as in "2 requests (30 files, 1.2 KiB)".
func TrashTotal(kept []governor.Trashed) string {
	var total governor.Trashed
	for _, t := range kept {
		total.Files += t.Files
		total.Bytes += t.Bytes
	}
	return fmt.Sprintf("%s (%s)", words.Count(len(kept), "request"), words.Amount(total.Files, total.Bytes))
}

// Findings prints the doctor's checks, each with its remedy.
func (p *Printer) Findings(findings []governor.Finding) {
	width := 0
	for _, f := range findings {
		width = max(width, len(f.Check))
	}
	for _, f := range findings {
		mark := p.Paint(Green, "ok      ")
		if !f.OK {
			mark = p.Paint(Red, "problem ")
		} else if f.Repaired {
			mark = p.Paint(Yellow, "repaired")
		}
		p.Linef("%s  %-*s  %s", mark, width, f.Check, escape.Line(f.Message))
		if f.Hint != "" {
			p.Linef("          %s %s", p.Paint(Faint, "hint:"), escape.Line(f.Hint))
		}
	}
}

// Rule sets off what follows with a titled line across the terminal.
func (p *Printer) Rule(title string) {
	p.Linef("\n%s", p.Paint(Faint, "── "+title+" "+strings.Repeat("─", max(0, p.columns()-len(title)-5))))
}
