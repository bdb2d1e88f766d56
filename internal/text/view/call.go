package view

import (
	"regexp"
	"strings"
	"sync"
)

// contentStart ends where a call begins to spell out a file's text: in a patch,
// the JSON arguments of a host's tool, or the body of a here-document. A line
// break counts also where it has been spelled \n, as in a summary.
var contentStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\*\*\* Begin Patch|^\S+ \{(\s|\\[nrt])*"|<<.*?(\n|\\n)`)
})

// WithoutContent cuts a hooked call short where it starts to hold a file's text,
// for a message that leaves the machine.
func WithoutContent(call string) (shown string, hasContent bool) {
	at := contentStart().FindStringIndex(call)
	if at == nil {
		return call, false
	}
	start := strings.TrimSuffix(call[:at[1]], `\n`)
	return strings.TrimRight(start, "\n\"{ ") + " … (the rest holds file content)", true
}
