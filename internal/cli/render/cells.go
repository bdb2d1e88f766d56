package render

import (
	"fmt"
	"time"
)

// Time returns t as a distance from now on a terminal, and otherwise in RFC 3339.
func (p *Printer) Time(t time.Time) string {
	if !p.IsTerminal() {
		return t.UTC().Format(time.RFC3339)
	}
	const day = 24 * time.Hour
	format, distance := "%d%s ago", time.Since(t)
	if distance < 0 {
		format = "in %d%s"
		distance = -distance
	}
	distance = distance.Round(time.Second)
	switch {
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
