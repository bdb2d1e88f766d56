package shell

import (
	"errors"
	"slices"
	"strconv"
	"strings"
)

// harmless follows a command with its varying words unknown, and reports whether
// that settled what it does. If so, nobody need find out what those words are.
func (c *call) harmless(s *state, argv []string) bool {
	if c.err != nil {
		return true
	}
	probing := c.probing
	c.probing = true
	c.spawn(s, argv)
	c.probing = probing
	if errors.Is(c.err, ErrUnknown) {
		c.err = nil
		return false
	}
	return true
}

// spawn follows one of the many commands that a program starts.
func (c *call) spawn(s *state, argv []string) {
	c.with(streams{}, func() {
		c.subshell(s, func(s *state) outcome { return c.exec(s, argv) })
	})
}

func substitute(argv []string, placeholder, value string) []string {
	if placeholder == "" {
		return slices.Clone(argv)
	}
	out := make([]string, len(argv))
	for i, arg := range argv {
		out[i] = strings.ReplaceAll(arg, placeholder, value)
	}
	return out
}

func xargs(c *call) {
	o := c.getopt("+0|null I|J= i|replace? d|delimiter= n|max-args= L|max-lines= P|max-procs= a|arg-file= s|max-chars= E= R= S= e? l?")
	placeholder := o.value("I") + o.value("i")
	if placeholder == "" && o.has("i") {
		placeholder = "{}"
	}
	build := func(items ...string) []string {
		if placeholder != "" {
			return substitute(o.operands, placeholder, items[0])
		}
		return slices.Concat(o.operands, items)
	}
	if len(o.operands) == 0 {
		return
	}
	if c.harmless(c.state, build(unknown)) {
		if _, isGrep := parseGrep(o.operands); isGrep && c.streams.out != nil && !o.has("a") {
			names, _ := searchedNames(c.someOfInput())
			for _, name := range names {
				c.print(c.namesListedBy(build(name)))
				c.printed = true
			}
		}
		return
	}
	input := c.read(c.streams.in)
	items := strings.Fields(input)
	switch names, ok := searchedNames(input); {
	case ok && !o.has("a"):
		items = names
	case o.has("a", "d", "E", "e", "L", "l"), !known(input), !o.has("0") && strings.ContainsAny(input, `'"\`):
		items = []string{unknown}
	case o.has("0"):
		items = strings.FieldsFunc(input, func(r rune) bool { return r == 0 })
	case placeholder != "":
		items = strings.FieldsFunc(input, func(r rune) bool { return r == '\n' })
		for i := range items {
			items[i] = strings.TrimLeft(items[i], " \t")
		}
	}
	batch := max(len(items), 1)
	if n, _ := strconv.Atoi(o.value("n")); n > 0 {
		batch = n
	}
	if placeholder != "" {
		batch = 1
	}
	for chunk := range slices.Chunk(items, batch) {
		c.spawn(c.state, build(chunk...))
	}
}
