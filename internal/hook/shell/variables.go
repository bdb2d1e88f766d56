package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

func (a *analyzer) assign(s *state, name string, v expand.Variable) *state {
	if !a.spend(len(s.vars) / 8) {
		return s
	}
	a.guardVariable(name)
	v.Exported = v.Exported || s.vars[name].Exported
	return s.set(name, v)
}

func (a *analyzer) assignment(s *state, as *syntax.Assign, export bool) *state {
	name := as.Name.Value
	old := s.get(name)
	v := scalar(unknown)
	switch {
	case as.Naked:
		v = old
	case as.Index != nil, as.Array == nil && old.Kind == expand.Indexed:
		a.substitutions(s, as)
	case as.Array != nil:
		var items []string
		if as.Append {
			items = slices.Clone(old.List)
			if old.Kind == expand.String {
				items = []string{old.Str}
			}
		}
		for _, elem := range as.Array.Elems {
			if elem.Index != nil || elem.Value == nil {
				a.substitutions(s, as)
				return a.assign(s, name, v)
			}
			more, _ := a.fields(s, asNames, elem.Value)
			items = append(items, more...)
		}
		a.spend(len(items) / 8)
		if allKnown(items) {
			v = array(items)
		}
	case as.Append:
		v = scalar(old.Str + a.text(s, as.Value, literal))
	default:
		v = scalar(a.text(s, as.Value, literal))
	}
	v.Exported = export
	return a.assign(s, name, v)
}

func (a *analyzer) declare(s *state, decl *syntax.DeclClause) *state {
	flags := ""
	for _, as := range decl.Args {
		if as.Name == nil {
			words, _ := a.fields(s, asText, as.Value)
			for _, word := range words {
				if name, _, _ := strings.Cut(word, "="); syntax.ValidName(name) {
					s = a.assign(s, name, scalar(unknown))
				} else {
					flags += word
				}
			}
			continue
		}
		if decl.Variant.Value != "export" && decl.Variant.Value != "readonly" {
			a.frame.locals = append(a.frame.locals, as.Name.Value)
		}
		s = a.assignment(s, as, decl.Variant.Value == "export" || strings.Contains(flags, "x"))
		// References, numbers and changes of case do not hold the text assigned.
		if strings.ContainsAny(flags, "nAilu") || as.Naked && decl.Variant.Value == "local" {
			s = s.set(as.Name.Value, scalar(unknown))
		}
	}
	return s
}
