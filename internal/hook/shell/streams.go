package shell

import "strings"

// A stream is the text that flows between two commands. It is worked out only
// when read, so that "find | head" walks nothing.
type stream []func() string

func textStream(text string) *stream { return &stream{func() string { return text }} }

// streams are a command's input and output; nil when no other step sees them.
type streams struct{ in, out *stream }

func (a *analyzer) read(from *stream) string {
	if from == nil {
		return unknown
	}
	var text strings.Builder
	for _, piece := range *from {
		s := piece()
		if !a.spend(1 + len(s)/64) {
			return unknown
		}
		text.WriteString(s)
	}
	return text.String()
}

func (a *analyzer) print(text string) { a.printLater(func() string { return text }) }

func (a *analyzer) printLater(piece func() string) {
	if out := a.streams.out; out != nil {
		*out = append(*out, piece)
	}
}

// with runs a step with other streams.
func (a *analyzer) with(other streams, run func()) {
	outer := a.streams
	a.streams = other
	run()
	a.streams = outer
}
