package render

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// Count returns a number with its noun, as in "1 file" or "2,000 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return number(n) + " " + noun
}

func number(n int) string { return humanize.Comma(int64(n)) }

// Amount returns a count of files and their size, as in "30 files, 1.2 KiB".
func Amount(files int, bytes int64) string { return Count(files, "file") + ", " + size(bytes) }

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// Time returns t as a distance from now on a terminal, and otherwise in RFC 3339.
func (p *Printer) Time(t time.Time) string {
	if !p.IsTerminal() {
		return t.UTC().Format(time.RFC3339)
	}
	const day = 24 * time.Hour
	format, distance := "%d%s ago", time.Since(t)
	if distance < 0 {
		format, distance = "in %d%s", -distance
	}
	switch distance = distance.Round(time.Second); {
	case distance < time.Minute:
		return fmt.Sprintf(format, distance/time.Second, "s")
	case distance < time.Hour:
		return fmt.Sprintf(format, distance/time.Minute, "m")
	case distance < 2*day:
		return fmt.Sprintf(format, distance.Round(time.Hour)/time.Hour, "h")
	}
	return fmt.Sprintf(format, distance/day, "d")
}

// Name returns an id or a token for a table: its first eight digits on a terminal, and otherwise all of it.
func (p *Printer) Name(name string) string {
	if p.IsTerminal() {
		return name[:min(len(name), len("P-")+8)]
	}
	return name
}
