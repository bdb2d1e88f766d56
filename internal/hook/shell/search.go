package shell

import (
	"path"
	"slices"
	"strings"
)

// We do not work out which files a search finds, only where they lie. What
// "grep -rl x src" prints is taken to be the one line "src/" + searched. That
// counts as unknown text everywhere, and so travels through pipes, variables and
// loops. A program that is then given it as a target reports a Search of src,
// where any other unknown target refuses the command.
const searched = unknown + "\uFDD1"

// A Search is a change to files that only running a search would name.
type Search struct {
	// Dir is the real path of the directory that holds them all.
	Dir string
	// Kind is Overwrite if they are only rewritten, and otherwise Delete.
	Kind Kind
}

// searchedIn returns the directory in which a name from a search lies, with any
// text around it, as in "$name.bak".
func searchedIn(name string) (dir string, ok bool) {
	before, after, found := strings.Cut(name, searched)
	dir, _ = path.Split(before)
	return dir + ".", found && known(before+after) && !strings.Contains(after, "/")
}

func isSearched(name string) bool {
	_, ok := searchedIn(name)
	return ok
}

// changeSearched reports a change to name if it comes from a search, and says whether it does.
func (c *call) changeSearched(name string, kind Kind) bool {
	spelled, ok := searchedIn(name)
	if !ok {
		return false
	}
	dir, ok := c.lookup(spelled, true)
	if !ok {
		return false
	}
	// An earlier step may have moved the user's files here from elsewhere.
	for _, place := range append([]string{dir.path()}, dir.holds()...) {
		search := Search{Dir: place, Kind: kind}
		if !slices.Contains(c.result.Searches, search) {
			c.result.Searches = append(c.result.Searches, search)
		}
	}
	c.notPlan()
	return true
}

// searchedNames splits output that holds nothing but names from searches.
func searchedNames(output string) (names []string, ok bool) {
	names = strings.FieldsFunc(output, func(r rune) bool { return r == '\n' || r == 0 })
	return names, len(names) > 0 && !slices.ContainsFunc(names, func(name string) bool { return !isSearched(name) })
}

// foundIn returns the output of a search that starts at these files and directories.
func (c *call) foundIn(starts []string) string {
	if len(starts) == 0 {
		return searched + "\n"
	}
	var lines []string
	for _, name := range starts {
		start, ok := c.lookup(name, true)
		switch {
		case isSearched(name):
			lines = append(lines, name)
		case !ok:
			return unknown
		case start.kind == directory:
			lines = append(lines, strings.TrimSuffix(name, "/")+"/"+searched)
		default:
			dir, _ := path.Split(name)
			lines = append(lines, dir+searched)
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "\n") + "\n"
}

const (
	grepOptions = "l|files-with-matches|L|files-without-match e|regexp= f|file= m|max-count= include= exclude= exclude-dir= exclude-from= " +
		"A|after-context= B|before-context= C|context= d|directories= D|devices= follow|R|dereference-recursive|S q|quiet"
	rgOptions = "l|files-with-matches|files-without-match files e|regexp= f|file= m|max-count= g|glob|iglob= t|type= T|type-not= " +
		"A= B= C= d|max-depth= j|threads= E|encoding= follow|L q|quiet"
)

// parseGrep sorts the arguments of grep or rg, if argv is one of them.
func parseGrep(argv []string) (o options, ok bool) {
	if len(argv) == 0 {
		return options{}, false
	}
	switch programName(argv[0]) {
	case "grep", "egrep", "fgrep":
		return getopt(grepOptions, argv[1:]), true
	case "rg":
		return getopt(rgOptions, argv[1:]), true
	}
	return options{}, false
}

// namesListedBy returns the output of argv if it is a grep that lists files.
// One that follows links may list files that lie anywhere.
func (c *call) namesListedBy(argv []string) string {
	o, ok := parseGrep(argv)
	if !ok || !o.has("l", "files") || o.has("follow") {
		return unknown
	}
	return c.foundIn(afterScript(o, "e", "f", "files"))
}

func grep(c *call) string {
	if o := getopt("e|regexp= v|invert-match i|ignore-case E F G P w x z|null-data", c.args); !o.strange && len(afterScript(o, "e")) == 0 {
		return c.someOfInput()
	}
	return c.namesListedBy(append([]string{c.name}, c.args...))
}

// filter describes a program that passes on some lines of its input, unchanged,
// if it has no operand and no option beyond spec.
func filter(spec string) func(*call) string {
	return func(c *call) string {
		if o := getopt(spec, c.args); o.strange || len(o.operands) > 0 {
			return unknown
		}
		return c.someOfInput()
	}
}

// tr is followed where it only changes what ends a line.
func tr(c *call) string {
	if slices.Equal(c.args, []string{`\n`, `\0`}) || slices.Equal(c.args, []string{`\0`, `\n`}) {
		return c.someOfInput()
	}
	return unknown
}

// someOfInput returns what is left of the input when any of its lines may be dropped.
func (c *call) someOfInput() string {
	filtering := c.filtering
	c.filtering = true
	input := c.read(c.streams.in)
	c.filtering = filtering
	if _, ok := searchedNames(input); !ok {
		return unknown
	}
	return input
}

// listFiles accounts for the output of a git command that prints names in the
// work tree. They start at its directory, or at the top if one may lie above that.
func (g gitCall) listFiles() {
	if g.elsewhere || g.streams.out == nil {
		return
	}
	climbs := func(arg string) bool {
		return strings.Contains(arg, "..") || strings.HasPrefix(arg, ":") || !known(arg)
	}
	if slices.ContainsFunc(g.args, climbs) {
		g.print(g.top() + "/")
	}
	g.print(searched + "\n")
	g.printed = true
}
