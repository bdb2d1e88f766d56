package cli

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/cli/render"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/text/escape"
	"github.com/filegov/filegov/internal/text/words"
)

func newFindCommand(a *app) *cobra.Command {
	var opts governor.FindOptions
	cmd := &cobra.Command{
		Use:   "find [DIR]",
		Short: "Search a root by name, kind, size, date, text or duplicates",
		Long: `Search a root by name, kind, size, date, text or duplicates.

It lists what matches all of the flags, below DIR or the working directory, or in
every root from outside them. These are the selectors that a plan takes as "match".
Protected files are passed over, and files that cannot be read are named on stderr.`,
		Example: `  files find ~/Downloads --duplicate
  files find --kind image --before 2024 --group-by month
  files find --glob '*.pdf' --contains Acme`,
		Args: arguments(0, 1),
		RunE: func(cmd *cobra.Command, args []string) error { return runFind(cmd.Context(), a, args, opts) },
	}
	flags := cmd.Flags()
	for _, flag := range []struct{ name, usage string }{
		{"under", "search below `DIR`"},
		{"glob", "names that match `PATTERN`, as in the config"},
		{"type", "entries of this `TYPE`: file (the default), dir or link"},
		{"kind", "files of this `KIND`: image, video, audio, document, archive, code or other"},
		{"min-size", "files of at least `SIZE`, such as 10MB"},
		{"max-size", "files of at most `SIZE`"},
		{"before", "taken or last changed before `DATE`, such as 2024-06-30"},
		{"after", "taken or last changed on or after `DATE`"},
		{"contains", "text files and PDFs that hold `TEXT`"},
	} {
		key := strings.ReplaceAll(flag.name, "-", "_")
		flags.Func(flag.name, flag.usage, func(value string) error { return opts.Match.Set(key, value) })
	}
	flags.BoolVar(&opts.Match.Duplicate, "duplicate", false, "all but the oldest of each set of identical files")
	flags.BoolVar(&opts.Match.Empty, "empty", false, "empty directories, or with --type file empty files")
	flags.StringVar(&opts.GroupBy, "group-by", "", "print totals by `KEY`: folder, kind, extension or month")
	flags.IntVarP(&opts.Limit, "limit", "n", 0, "print only the first `COUNT`")
	return cmd
}

func runFind(ctx context.Context, a *app, args []string, opts governor.FindOptions) (err error) {
	if opts.Limit < 0 {
		return failure.Invalid("leave it out to print all", "--limit cannot be negative")
	}
	for _, dir := range args {
		if opts.Match.Under != "" {
			return failure.Invalid("give one of them", "DIR and --under say the same")
		}
		if err := opts.Match.Set("under", dir); err != nil {
			return err
		}
	}
	if opts.Dir, err = workingDir(); err != nil {
		return err
	}
	g, err := a.open()
	if err != nil {
		return err
	}
	found, err := g.Reader().Find(ctx, opts)
	if errors.Is(err, governor.ErrMissing) && strings.ContainsAny(opts.Match.Under, "*?[{") {
		e := *failure.From(err)
		e.Hint = "DIR is a directory to search in; give a pattern with --glob"
		return &e
	} else if err != nil {
		return err
	}
	if a.json {
		return a.out.JSON(found)
	}
	printFound(a.out, found, opts)
	remarkOnFound(a, found, opts.Match)
	return nil
}

// printFound gives a pipe one path a line, as find does, and a terminal sizes and dates too.
func printFound(out *render.Printer, found governor.Found, opts governor.FindOptions) {
	var rows [][]render.Cell
	for _, group := range found.Groups {
		size := words.Size(group.Bytes)
		if !out.IsTerminal() {
			size = strconv.FormatInt(group.Bytes, 10)
		}
		rows = append(rows, []render.Cell{{Text: strconv.Itoa(group.Total)}, {Text: size}, {Text: group.Name}})
	}
	out.Table([]string{"FILES", "SIZE", strings.ToUpper(opts.GroupBy)}, rows)

	near := func(path string) string {
		if rel, inside := paths.Rel(opts.Dir, path); inside {
			path = rel
		}
		return escape.Line(path)
	}
	for _, entry := range found.Entries {
		if !out.IsTerminal() {
			out.Linef("%s", escape.Line(entry.Path))
			continue
		}
		date := entry.ModTime.Local()
		if !entry.Taken.IsZero() {
			date = entry.Taken
		}
		line := near(entry.Path)
		if entry.SameAs != "" {
			line += out.Paint(render.Faint, "  same as "+near(entry.SameAs))
		}
		out.Linef("%s %8s  %s", out.Paint(render.Faint, date.Format(time.DateOnly)), words.Size(entry.Bytes), line)
	}
}

func remarkOnFound(a *app, found governor.Found, match governor.Selector) {
	if a.out.IsTerminal() || found.Total == 0 || found.NextCursor != nil {
		a.remark("in all: %s found, %s", words.Number(found.Total), words.Size(found.Bytes))
	}
	if found.Total == 0 && strings.ToLower(match.Contains) != strings.ToUpper(match.Contains) {
		a.remark("case counts in --contains")
	}
	if found.Protected > 0 {
		a.remark("passed over: %s", words.Count(found.Protected, "protected path"))
	}
	for _, note := range found.Notes {
		a.remark("not read: %s: %s", escape.Line(note.Path), escape.Line(note.Reason))
	}
	if more := found.Unread - len(found.Notes); more > 0 {
		a.remark("not read: %s more", words.Number(more))
	}
}
