package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func mayFail(r *syntax.Redirect) bool {
	return r.Word.Lit() != "/dev/null" &&
		!slices.Contains([]syntax.RedirOperator{syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.DplOut}, r.Op)
}

// redirect follows redirections and returns the streams that they leave.
func (a *analyzer) redirect(s *state, redirects []*syntax.Redirect) streams {
	result := a.streams
	for _, r := range redirects {
		fd := ""
		if r.N != nil {
			fd = r.N.Value
		}
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc, syntax.RdrIn, syntax.DplIn:
			if in := a.input(s, r); fd == "" || fd == "0" {
				result.in = in
			}
			continue
		}
		if fd == "" || fd == "1" {
			// "> /dev/stdout" and its like keep the output flowing.
			if r.Word.Lit() != "/dev/null" {
				a.print(unknown)
			}
			result.out = nil
		}
		c := &call{analyzer: a, state: s, name: "the redirection"}
		files, _ := a.fields(s, asTargets, r.Word)
		if a.zsh && forcedInZsh(r) {
			files = []string{unknown}
		}
		for _, name := range files {
			if r.Op == syntax.DplOut && namesDescriptor(fd, name) {
				continue
			}
			if r.Word.Lit() != "/dev/null" {
				a.notPlan()
			}
			if r.Op == syntax.AppOut || r.Op == syntax.AppAll {
				c.append(name)
			} else if !c.writeInTemp(name) {
				c.write(name)
			}
		}
		if len(files) != 1 {
			a.notPlan()
		}
	}
	return result
}

// namesDescriptor reports whether the word after ">&" is a descriptor, as in "2>&1"
// and ">&-". For standard output it may also be a file, as in ">& log".
func namesDescriptor(fd, word string) bool {
	_, err := strconv.Atoi(strings.TrimSuffix(word, "-"))
	return err == nil || word == "-" || fd != "" && fd != "1"
}

func (a *analyzer) input(s *state, r *syntax.Redirect) *stream {
	switch r.Op {
	case syntax.WordHdoc:
		return textStream(a.text(s, r.Word, literal) + "\n")
	case syntax.Hdoc, syntax.DashHdoc:
		text := ""
		if delimiter := r.Word.Lit(); delimiter != "" && !strings.Contains(delimiter, `\`) {
			text = a.text(s, r.Hdoc, expand.Document)
		} else if r.Hdoc != nil {
			text = r.Hdoc.Lit()
		}
		if r.Op == syntax.DashHdoc {
			var trimmed strings.Builder
			for line := range strings.Lines(text) {
				trimmed.WriteString(strings.TrimLeft(line, "\t"))
			}
			text = trimmed.String()
		}
		return textStream(text)
	}
	a.notPlan()
	if subst, ok := r.Word.Parts[0].(*syntax.ProcSubst); ok && len(r.Word.Parts) == 1 {
		return a.capture(s, subst.Stmts)
	}
	a.substitutions(s, r.Word)
	return nil
}
