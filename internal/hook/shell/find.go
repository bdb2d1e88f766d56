package shell

import (
	"fmt"
	"slices"
	"strings"
)

// A truth is the value of a test that we may be unable to make.
type truth int

const (
	no truth = iota
	maybe
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

// A found is a file that find is looking at.
type found struct {
	operand
	shown  string // the path as find prints it
	pruned bool
	// unseen stands for whatever an earlier program has put in a directory.
	unseen bool
}

// A predicate tests a file. Sure says whether find certainly gets this far. An
// action that it may get to counts as taken.
type predicate func(f *found, sure bool) truth

// maxListed is the most files that are listed for another command. Beyond it, they count as a search.
const maxListed = 20_000

// A finder is one run of find.
type finder struct {
	*call
	rest []string

	minDepth, maxDepth        int
	childrenFirst, follows    bool
	extendedRegex, basicRegex bool // with neither, it is that of Emacs
	destroys, acts, listing   bool
	// vague is set if the names that it prints cannot be listed, and garbled if it prints more than names.
	vague, garbled bool
	// unseen is set if a program before find may have made files that the disk lacks.
	unseen  bool
	visited int
	output  strings.Builder
}

func find(c *call) {
	f := &finder{call: c, rest: c.args, maxDepth: maxPath, unseen: c.opaque}
	followRoots := false
	for len(f.rest) > 0 && slices.Contains([]string{"-H", "-L", "-P", "-E", "-x", "-s"}, f.rest[0]) {
		option := f.next()
		f.follows = f.follows || option == "-L"
		f.extendedRegex = f.extendedRegex || option == "-E"
		followRoots = f.follows || option == "-H"
	}
	var roots []string
	for len(f.rest) > 0 && !strings.HasPrefix(f.rest[0], "-") && f.rest[0] != "(" && f.rest[0] != "!" {
		roots = append(roots, f.next())
	}
	if len(roots) == 0 {
		roots = []string{"."}
	}
	if slices.Contains(f.rest, "-files0-from") {
		roots = []string{unknown}
	}
	if len(f.rest) > 16*maxLevels {
		c.stop(tooLarge("the expression of find is too long"))
		return
	}
	test := f.anyOf()
	if !f.acts {
		test = both(test, f.printing("\n"))
	}
	search := func() string { return f.search(roots, followRoots, test) }
	if f.destroys {
		c.print(search())
	} else {
		f.listing = true
		c.printLater(search)
	}
	c.printed = true
}

// search applies test to all below the roots, and returns what find prints.
func (f *finder) search(roots []string, followRoots bool, test predicate) string {
	f.output.Reset()
	f.visited = 0
	for _, name := range roots {
		root, ok := f.lookup(name, followRoots)
		switch {
		case f.listing && (f.vague || f.filtering):
		case !ok && f.listing:
			return unknown
		case isSearched(name):
			f.stop(unknownTarget(f.name))
		case !ok, f.destroys && root.unexamined() != nil:
			f.target(name, false)
		case f.destroys && f.maxDepth > 1 && f.holdsMachine(root):
			f.stop(searchTooWide(name))
		case root.exists():
			f.visit(&found{operand: root, shown: name}, 0, test)
		default:
			f.visitUnseen(root, name, test)
		}
	}
	cutShort := f.listing && (f.filtering || f.visited > maxListed)
	switch {
	case !f.vague && !cutShort:
		return f.output.String()
	case f.garbled || f.follows:
		return unknown
	}
	return f.foundIn(roots)
}

// holdsMachine reports whether dir is the top of the disk, lies above the home
// directory, or is the kernel's. No root does, and searching there takes minutes.
func (f *finder) holdsMachine(dir operand) bool {
	top, _, _ := strings.Cut(dir.path()[1:], "/")
	aboveHome := f.env.Home != "" && strings.HasPrefix(f.disk.resolve(f.env.Home, true).path(), dir.path()+"/")
	return aboveHome || slices.Contains([]string{"", "proc", "sys"}, top)
}

func searchTooWide(name string) *RefusalError {
	refusal := tooLarge(fmt.Sprintf("find would change files anywhere below %.200q", name))
	refusal.Hint = "start find in the project, or list the files first and name them"
	return refusal
}

func (f *finder) visit(file *found, depth int, test predicate) {
	f.visited++
	if f.err != nil || f.listing && f.visited > maxListed {
		return
	}
	if !f.childrenFirst && depth >= f.minDepth {
		test(file, true)
	}
	dir := file.operand
	if f.follows {
		dir = f.follow(dir)
	}
	if !file.pruned && depth < f.maxDepth && (dir.node == file.node || !file.within(dir.node)) {
		for _, child := range f.entries(dir.node) {
			shown := strings.TrimSuffix(file.shown, "/") + "/" + child.name
			f.visit(&found{operand: dir.below(child.name), shown: shown}, depth+1, test)
		}
		f.visitUnseen(dir, file.shown, test)
	}
	if f.childrenFirst && depth >= f.minDepth {
		test(file, true)
	}
}

// visitUnseen tests the name dir/*, which stands for any files that an earlier
// program has put in dir. Deleting those loses nothing, but copying them may
// overwrite anything. The empty directories in .git are taken to stay empty.
func (f *finder) visitUnseen(dir operand, shown string, test predicate) {
	if f.unseen && f.mayHoldMore(dir.node) && !strings.Contains(dir.path(), "/.git/") {
		test(&found{operand: dir.below("*"), shown: strings.TrimSuffix(shown, "/") + "/*", unseen: true}, false)
	}
}

func (f *finder) next() (arg string) {
	if len(f.rest) > 0 {
		arg = f.rest[0]
		f.rest = f.rest[1:]
	}
	return arg
}

func (f *finder) at(words ...string) bool {
	return len(f.rest) > 0 && slices.Contains(words, f.rest[0])
}

// anyOf reads tests that are joined by -o or a comma.
func (f *finder) anyOf() predicate {
	test := f.allOf()
	for f.at("-o", "-or", ",") {
		left := test
		comma := f.next() == ","
		right := f.allOf()
		test = func(file *found, sure bool) truth {
			first := left(file, sure)
			if comma {
				return right(file, sure)
			}
			if first == yes {
				return yes
			}
			return max(first, right(file, sure && first == no))
		}
	}
	return test
}

// allOf reads tests that must all hold.
func (f *finder) allOf() predicate {
	test := always(yes)
	for len(f.rest) > 0 && !f.at("-o", "-or", ",", ")") {
		test = both(test, f.primary())
	}
	return test
}

func always(t truth) predicate { return func(*found, bool) truth { return t } }

func both(left, right predicate) predicate {
	return func(file *found, sure bool) truth {
		first := left(file, sure)
		if first == no {
			return no
		}
		return min(first, right(file, sure && first == yes))
	}
}

func (f *finder) primary() predicate {
	switch word := f.next(); word {
	case "(":
		test := f.anyOf()
		f.next()
		return test
	case "!", "-not":
		test := f.primary()
		return func(file *found, sure bool) truth { return yes - test(file, sure) }
	case "-prune":
		return func(file *found, sure bool) truth {
			file.pruned = file.pruned || sure
			return yes
		}
	case "-print":
		return f.printing("\n")
	case "-print0":
		return f.printing("\x00")
	case "-printf":
		f.next()
		return f.printing(unknown)
	case "-ls":
		return f.printing(unknown)
	case "-fprint", "-fprint0", "-fls", "-fprintf":
		f.acts = true
		f.write(f.next())
		if word == "-fprintf" {
			f.next()
		}
		return always(yes)
	case "-delete":
		f.acts = true
		f.destroys = true
		f.childrenFirst = true
		return f.deleting
	case "-exec", "-execdir", "-ok", "-okdir":
		return f.executing(strings.HasSuffix(word, "dir"))
	default:
		test := f.test(word)
		return func(file *found, sure bool) truth {
			if file.unseen {
				return maybe
			}
			return test(file, sure)
		}
	}
}
