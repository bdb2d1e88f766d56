package shell

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A wordUse says what a command does with its words, and so how far they must be expanded.
type wordUse int

const (
	asText    wordUse = iota // nothing depends on the words: globs stay as written
	asNames                  // globs are expanded, and too many words become unknown
	asTargets                // they may be destroyed, so too many words refuse the command
)

const (
	maxBraces = 128
	// A replacement can multiply the lengths of its operands.
	maxReplaced = 2048
	// unique stands for text that differs on every run, such as a process id,
	// and so names no file that exists.
	unique = "XXXXXXXXXX"
)

// An expansion is the expander's view of the shell while it expands one word.
type expansion struct {
	*analyzer
	state *state

	replaces   bool // the word has a ${name/old/new}
	sawUnknown bool
	globbed    bool
	blind      bool // a glob looked into a directory that is not known
	escaped    bool // a directory was asked for with its quoting left in
}

func (x *expansion) Get(name string) expand.Variable {
	v := x.state.get(name)
	params, hasParams := x.state.vars["@"]
	hasParams = hasParams && params.Kind == expand.Indexed
	n, err := strconv.Atoi(name)
	switch {
	case name == "$" || name == "RANDOM" || name == "BASHPID":
		x.notPlan()
		x.sawUnknown = x.sawUnknown || x.replaces
		return scalar(unique)
	case name == "@" || name == "*":
		v = array(x.state.params())
	case name == "#" && hasParams:
		v = scalar(strconv.Itoa(len(params.List)))
	case err == nil && n > 0 && hasParams:
		v = expand.Variable{}
		if n <= len(params.List) {
			v = scalar(params.List[n-1])
		}
	}
	text := v.Str + strings.Join(v.List, " ")
	if !x.spend(len(text)/64) || x.replaces && len(text) > maxReplaced {
		v = scalar(unknown)
		text = unknown
	}
	x.sawUnknown = x.sawUnknown || !known(text)
	return v
}

func (x *expansion) Each(func(string, expand.Variable) bool) { x.sawUnknown = true }

func (x *expansion) Set(name string, v expand.Variable) error {
	if x.sawUnknown || v.Kind != expand.String {
		v = scalar(unknown)
	}
	x.state = x.assign(x.state, name, v)
	return nil
}

func (x *expansion) config() *expand.Config {
	on := func(option string) bool { return slices.Contains(x.state.shopt, option) }
	return &expand.Config{
		Env: x, ExtGlob: true,
		GlobStar: on("globstar"), DotGlob: on("dotglob") || x.state.vars["GLOBIGNORE"].Set,
		NoCaseGlob: on("nocaseglob"), NullGlob: on("nullglob"),
		CmdSubst: func(w io.Writer, subst *syntax.CmdSubst) error {
			text := x.read(x.capture(x.state, subst.Stmts))
			x.sawUnknown = x.sawUnknown || !known(text)
			_, err := io.WriteString(w, text)
			return err
		},
		ProcSubst: func(subst *syntax.ProcSubst) (string, error) {
			x.capture(x.state, subst.Stmts)
			return "/dev/fd/63", nil
		},
	}
}

// capture follows the commands of a substitution and returns what they print.
func (a *analyzer) capture(s *state, stmts []*syntax.Stmt) *stream {
	a.notPlan()
	out := &stream{}
	if len(stmts) == 1 && stmts[0].Cmd == nil { // $(<file)
		out = textStream(unknown)
	}
	a.with(streams{a.streams.in, out}, func() {
		end := a.subshell(s, func(s *state) outcome { return a.list(s, stmts) })
		a.substitutionFailed = end.ok == nil && end.failed != nil
	})
	return out
}

// substitutions follows the commands inside words whose value is of no use.
func (a *analyzer) substitutions(s *state, node syntax.Node) {
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst:
			a.capture(s, n.Stmts)
		case *syntax.ProcSubst:
			a.capture(s, n.Stmts)
		default:
			return true
		}
		return false
	})
}

// arithmetic forgets every variable that an arithmetic command mentions.
func (a *analyzer) arithmetic(s *state, node syntax.Node) *state {
	a.substitutions(s, node)
	for n := range syntax.Preorder(node) {
		if lit, ok := n.(*syntax.Lit); ok && syntax.ValidName(lit.Value) {
			s = a.assign(s, lit.Value, scalar(unknown))
		}
	}
	return s
}

// expansionOf prepares to expand a word. It returns nil for one that could
// take the expander too long, or that it supports only in part.
func (a *analyzer) expansionOf(s *state, word *syntax.Word) *expansion {
	replacements, beyond := 0, false
	syntax.Walk(word, func(n syntax.Node) bool {
		switch n := n.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return false
		case *syntax.ExtGlob:
			beyond = true
		case *syntax.ParamExp:
			beyond = beyond || n.Exp != nil && n.Exp.Op == syntax.OtherParamOps
			if n.Repl != nil {
				replacements += 1 + int(n.End().Offset()-n.Pos().Offset())/maxReplaced*maxLevels
			}
			for inner := range syntax.Preorder(n) {
				switch inner := inner.(type) {
				case *syntax.CmdSubst:
					beyond = true
				case *syntax.ParamExp:
					beyond = beyond || inner != n && inner.Repl != nil
				}
			}
		}
		return true
	})
	if beyond || replacements > maxLevels {
		a.substitutions(s, word)
		return nil
	}
	return &expansion{analyzer: a, state: s, replaces: replacements > 0}
}

// fields expands words as the arguments of a command.
func (a *analyzer) fields(s *state, use wordUse, words ...*syntax.Word) ([]string, *state) {
	var all []string
	for _, word := range words {
		if !a.spend(1) {
			break
		}
		if name, ok := zshCommandPath(word); ok && a.zsh {
			a.substitutions(s, word)
			all = append(all, name)
		} else if a.zsh && differsInZsh(s, word.Parts, true) {
			a.substitutions(s, word)
			all = append(all, unknown)
		} else if lit := word.Lit(); lit != "" && !strings.ContainsAny(lit, `*?[{~\^(`) {
			all = append(all, lit)
		} else if x := a.expansionOf(s, word); x == nil {
			all = append(all, unknown)
		} else {
			all = append(all, x.fields(word, use)...)
			s = x.state
		}
	}
	return all, s
}

func (x *expansion) fields(word *syntax.Word, use wordUse) (fields []string) {
	if explodes(word) {
		if use == asTargets {
			x.stop(tooLarge("a brace expansion gives too many words"))
		}
		x.substitutions(x.state, word)
		return []string{unknown}
	}
	if use != asText && foreignPattern(word, x.state) {
		x.substitutions(x.state, word)
		return []string{unknown}
	}
	config := x.config()
	if use != asText {
		config.ReadDir2 = x.readDir
		// The host's shell may be zsh, where ** always descends.
		if !config.GlobStar && slices.ContainsFunc(word.Parts, hasGlobStar) {
			config.GlobStar = true
			x.notPlan()
		}
	}
	// The expander reads PWD at once, as the base for globs, and joins ".." to it
	// as text. That is only right for a path without links.
	s := x.state
	if use != asText {
		x.state = s.set("PWD", scalar(x.physicalDir(s)))
	}
	expanded := expand.FieldsSeq(config, tildeAfterEquals(word, s))
	x.state = s
	x.sawUnknown = !known(s.get("IFS").Str)
	for field, err := range expanded {
		if err != nil || !x.spend(1+len(field)/64) {
			x.substitutions(s, word)
			return []string{unknown}
		}
		if x.escaped {
			field = unquoteGlob(field)
		}
		if x.blind || x.globbed && (climbsBack(field) || !x.state.globsAsBash()) || hasExtGlob(field) && splits(word) {
			field += unknown
		}
		fields = append(fields, field)
	}
	// An operator such as ${name:+word} can drop the mark of an unknown value.
	if (x.sawUnknown || x.blind) && !slices.ContainsFunc(fields, func(f string) bool { return !known(f) }) {
		return []string{unknown}
	}
	return fields
}

// text expands a word that is neither split nor globbed.
func (a *analyzer) text(s *state, word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) string {
	if word == nil {
		return ""
	}
	if a.zsh && differsInZsh(s, word.Parts, false) {
		a.substitutions(s, word)
		return unknown
	}
	x := a.expansionOf(s, word)
	if x == nil {
		return unknown
	}
	text, err := how(x.config(), word)
	if err != nil {
		a.substitutions(s, word)
	}
	if err != nil || x.sawUnknown && known(text) || !a.spend(len(text)/64) {
		return unknown
	}
	return text
}

func literal(config *expand.Config, word *syntax.Word) (string, error) {
	return expand.Literal(config, unescape(word))
}
