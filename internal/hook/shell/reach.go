package shell

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// Reach tells from its text alone whether a command is known to write nothing,
// and whether it may leave something running. It reads no disk, so it says the
// same before and after the command has run.
//
// A command is read-only if every program in it is on a short list of those that
// only read, with arguments that cannot make it write, and nothing is redirected
// to a file. When in doubt it is not, which costs only a checkpoint.
func Reach(command string) (readOnly, background bool) {
	r := &survey{}
	r.script(command)
	return !r.writes, r.background
}

// A survey collects what Reach reports.
type survey struct {
	writes, background bool
	depth              int
}

func (r *survey) script(text string) {
	tree, err := parse(text)
	if err != nil {
		r.writes = true
		return
	}
	for node := range syntax.Preorder(tree) {
		switch node := node.(type) {
		case *syntax.Stmt:
			r.background = r.background || node.Background
		case *syntax.CoprocClause:
			r.background = true
		case *syntax.FuncDecl, *syntax.DeclClause, *syntax.ExtGlob: // in zsh, a pattern can run code
			r.writes = true
		case *syntax.Assign:
			r.assign(node.Name)
		case *syntax.WordIter:
			r.assign(node.Name)
		case *syntax.Redirect:
			r.writes = r.writes || !onlyStreams(node)
		case *syntax.CallExpr:
			argv := make([]string, len(node.Args))
			for i, word := range node.Args {
				argv[i] = plainText(word)
			}
			r.command(argv)
		}
	}
}

// assign notes a variable that may change which program runs, or what it starts,
// as PATH and PAGER do. By custom those are in capitals; zsh has "path" too.
func (r *survey) assign(name *syntax.Lit) {
	switch {
	case name == nil, name.Value == "path":
		r.writes = true
	case len(name.Value) == 1, strings.HasPrefix(name.Value, "LC_"), slices.Contains([]string{"LANG", "TZ", "IFS", "NO_COLOR"}, name.Value):
	case name.Value == strings.ToUpper(name.Value):
		r.writes = true
	}
}

// onlyStreams reports whether a redirection opens no file for writing.
func onlyStreams(r *syntax.Redirect) bool {
	target := plainText(r.Word)
	switch r.Op {
	case syntax.RdrIn, syntax.DplIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return true
	case syntax.DplOut:
		return slices.Contains([]string{"1", "2", "-"}, target)
	}
	return slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, target)
}

// plainText returns a word without its quotes, or unknown if it holds an expansion.
func plainText(word *syntax.Word) string {
	for node := range syntax.Preorder(word) {
		switch node := node.(type) {
		case *syntax.Word, *syntax.SglQuoted, *syntax.DblQuoted:
		case *syntax.Lit:
			if strings.Contains(strings.ReplaceAll(node.Value, "{}", ""), "{") && slices.Contains(word.Parts, syntax.WordPart(node)) {
				return unknown
			}
		default:
			return unknown
		}
	}
	text, err := literal(&expand.Config{Env: expand.ListEnviron("HOME=~")}, word)
	if err != nil {
		return unknown
	}
	return text
}

func (r *survey) command(argv []string) {
	if len(argv) == 0 {
		return
	}
	r.depth++
	defer func() { r.depth-- }()
	dir, name := path.Split(argv[0])
	if r.depth > maxLevels || !slices.Contains([]string{"", "/bin/", "/usr/bin/"}, dir) {
		r.writes = true
		return
	}
	args := argv[1:]
	switch name {
	case "nohup", "setsid", "disown", "tmux", "screen", "at":
		r.writes = true
		r.background = true
	case "sh", "bash", "zsh":
		o := getopt("+c l", args)
		if o.strange || !o.has("c") || len(o.operands) == 0 || !known(o.operands[0]) {
			r.writes = true
			return
		}
		r.script(o.operands[0])
	case "timeout":
		o := getopt("+", args)
		r.writes = r.writes || o.strange || !allKnown(args[:min(1, len(args))])
		r.command(o.from(1))
	case "xargs":
		o := getopt("+0 r n= P= I=", args)
		r.writes = r.writes || o.strange
		if len(o.operands) > 0 {
			r.command(append(substitute(o.operands, o.value("I"), unknown), unknown))
		}
	case "find":
		r.find(args)
	default:
		r.writes = r.writes || !onlyReads(name, args)
	}
}

func (r *survey) find(args []string) {
	for i, arg := range args {
		switch {
		case !known(arg), arg == "-delete", arg == "-fls", strings.HasPrefix(arg, "-fprint"):
			r.writes = true
		case slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, arg):
			rest := args[i+1:]
			end := slices.IndexFunc(rest, func(word string) bool { return word == ";" || word == "+" })
			r.writes = r.writes || end < 0
			r.command(substitute(rest[:max(end, 0)], "{}", unknown))
		}
	}
}

// onlyReads is the table of programs that write nothing, given these arguments.
func onlyReads(name string, args []string) bool {
	switch name {
	case "ls", "cat", "head", "tail", "wc", "grep", "egrep", "fgrep", "diff", "cmp", "comm", "cut", "tr", "nl", "tac", "rev", "fold",
		"column", "paste", "jq", "od", "hexdump", "strings", "stat", "du", "df", "basename", "dirname", "realpath", "readlink",
		"md5sum", "sha1sum", "sha256sum", "shasum", "pwd", "cd", "pushd", "popd", "echo", "true", "false", ":", "test", "[", "exit",
		"which", "type", "date", "sleep", "seq", "whoami", "id", "uname", "printenv", "ps", "nproc":
		return true
	}
	// A computed word could be the option that makes any of the others write.
	if !allKnown(args) {
		return false
	}
	switch name {
	case "env":
		return len(args) == 0
	case "command":
		return len(args) > 0 && args[0] == "-v"
	case "printf":
		return !getopt("+v=", args).has("v")
	case "rg":
		return !getopt("pre= hostname-bin= pretty", args).has("pre", "hostname-bin")
	case "sort":
		return !getopt("o|output= compress-program= T|temporary-directory=", args).has("o", "compress-program", "T")
	case "uniq":
		operands := getopt("", args).operands
		return len(operands) < 2 && !strings.ContainsAny(strings.Join(operands, ""), "*?[") // a second match is its output
	case "tree":
		return !getopt("o R", args).has("o", "R")
	case "file":
		return !getopt("C|compile", args).has("C")
	case "sed":
		return sedOnlyPrints(args)
	case "awk":
		o := getopt("+F= v=", args)
		return !o.strange && len(o.operands) > 0 && !strings.ContainsAny(o.operands[0], ">|@") && !strings.Contains(o.operands[0], "system")
	case "git":
		return gitOnlyReads(args)
	}
	return false
}

// sedOnlyPrints knows the scripts that show some lines, such as "10,20p;40p".
func sedOnlyPrints(args []string) bool {
	const address = `(\d+|\$|/[^/\\\[]*/)`
	o := getopt("n E r", args)
	if o.strange || len(o.operands) == 0 {
		return false
	}
	matched, _ := regexp.MatchString(`^(`+address+`(,\+?`+address+`)?[pq](; ?|$))+$`, o.operands[0]) // the pattern is a constant
	return matched
}

// gitOnlyReads passes over the index, which git status may refresh: a checkpoint leaves that to git.
func gitOnlyReads(args []string) bool {
	o := getopt("+C= no-pager", args)
	if o.strange || len(o.operands) == 0 {
		return false
	}
	rest := o.from(1)
	switch o.operands[0] {
	case "status", "diff", "log", "show", "blame", "shortlog", "describe", "rev-parse", "rev-list", "merge-base",
		"ls-files", "ls-tree", "show-ref", "for-each-ref", "check-ignore", "grep":
		return !getopt("output= ext-diff O|open-files-in-pager", rest).has("output", "ext-diff", "O")
	case "branch", "remote", "tag":
		listing := getopt("a|all r|remotes v|verbose list show-current", rest)
		return !listing.strange && len(listing.operands) == 0
	}
	return false
}
