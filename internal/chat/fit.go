package chat

import (
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/filegov/filegov/internal/text/words"
)

// whole returns the text with nothing left out.
func (d description) whole() string {
	last := "id: " + string(d.id)
	if d.pending && d.withheld {
		last = "It cannot be approved here, as its text is not shown. See: files show " + string(d.id)
	}
	return strings.Join(slices.Concat(d.head, d.command, d.losses, d.others, d.warnings, d.reason, []string{last}), "\n")
}

// within returns the text in at most room, and whether that is enough to approve on.
func (d description) within(room int) (text string, approvable bool) {
	if text := d.whole(); length(text) <= room {
		return text, !d.withheld
	}
	const endRoom = 170 // for the last two lines
	b := &budget{left: room - endRoom}
	// These come first, each with a bound, so that no list of files pushes them out.
	head := b.shortened(d.head, b.left/4)
	reason := b.shortened(d.reason, b.left/10)
	warnings := b.shortened(d.warnings[:min(len(d.warnings), 5)], b.left/4)
	command := b.whole(d.command)
	approvable = len(command) == len(d.command) && !d.withheld
	if len(command) < len(d.command) {
		command = b.shortened(d.command, b.left/2)
	}
	losses := b.whole(d.losses)
	approvable = approvable && len(losses) == len(d.losses)
	others := b.whole(d.others)

	end := []string{"To see it all: files show " + string(d.id)}
	if d.pending && !approvable {
		end[0] = "It is too long to approve here. See: files show " + string(d.id)
	}
	if omitted := omissions(len(d.losses)+len(d.others)-len(losses)-len(others), len(d.warnings)-len(warnings)); omitted != "" {
		end = slices.Insert(end, 0, omitted)
	}
	return strings.Join(slices.Concat(head, command, losses, others, warnings, reason, end), "\n"), approvable
}

func omissions(operations, warnings int) string {
	var counts []string
	if operations > 0 {
		counts = append(counts, words.Count(operations, "operation"))
	}
	if warnings > 0 {
		counts = append(counts, words.Count(warnings, "warning"))
	}
	if counts == nil {
		return ""
	}
	return "not shown: " + strings.Join(counts, " and ")
}

// A budget is the room that is left in an item.
type budget struct{ left int }

// whole takes as many of the first lines as fit uncut.
func (b *budget) whole(lines []string) []string {
	for i, line := range lines {
		if length(line)+1 > b.left {
			return lines[:i]
		}
		b.left -= length(line) + 1
	}
	return lines
}

// shortened takes all the lines, cut so that together they fit in room.
func (b *budget) shortened(lines []string, room int) []string {
	short := make([]string, len(lines))
	for i, line := range lines {
		short[i] = cut(line, room/(len(lines)-i)-1)
		room -= length(short[i]) + 1
		b.left -= length(short[i]) + 1
	}
	return short
}

// length counts as the services do, in UTF-16 code units.
func length(s string) (n int) {
	for _, r := range s {
		n += utf16.RuneLen(r)
	}
	return n
}

func cut(s string, room int) string {
	if length(s) <= room {
		return s
	}
	for i, r := range s {
		room -= utf16.RuneLen(r)
		if room < 1 {
			return s[:i] + "…"
		}
	}
	return s
}
