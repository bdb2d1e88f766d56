package shell

import (
	"slices"
	"strings"
	"unicode"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// zshModifiers are the letters that zsh takes for an operation after "$name:".
const zshModifiers = "aAcefFghlpPqQrsStuwWx&"

// differsInZsh reports whether zsh may expand parts, which are a word or the
// inside of its double quotes, to something else than bash does.
func differsInZsh(s *state, parts []syntax.WordPart, splitting bool) bool {
	for i, part := range parts {
		after := ""
		if i+1 < len(parts) {
			if lit, ok := parts[i+1].(*syntax.Lit); ok {
				after = lit.Value
			}
		}
		switch part := part.(type) {
		case *syntax.DblQuoted:
			if differsInZsh(s, part.Parts, false) {
				return true
			}
		case *syntax.Lit: // $~name, $=name, $^name and $+name, which bash takes for text
			text := part.Value + after
			if slices.ContainsFunc([]string{"$~", "$=", "$^", "$+"}, func(flag string) bool { return strings.Contains(text, flag) }) {
				return true
			}
		case *syntax.ParamExp:
			if part.Short && continuesInZsh(part, after) || expandsOtherwiseInZsh(s, part, splitting) {
				return true
			}
		}
	}
	return false
}

// continuesInZsh reports whether the text after "$name" belongs to it, as in $f[1], $f:h and $#f.
func continuesInZsh(param *syntax.ParamExp, after string) bool {
	modifier := len(after) > 1 && after[0] == ':' && strings.Contains(zshModifiers, after[1:2])
	return modifier || strings.HasPrefix(after, "[") || param.Param.Value == "#" && after != ""
}

func expandsOtherwiseInZsh(s *state, param *syntax.ParamExp, splitting bool) bool {
	if param.Param == nil || param.Slice != nil { // ${f:h} parses as a slice
		return true
	}
	name := param.Param.Value
	v := s.get(name)
	if param.Index != nil { // arrays start at 1
		index, ok := param.Index.(*syntax.Word)
		if !ok || index.Lit() != "@" {
			return true
		}
	} else if v.Kind == expand.Indexed && name != "@" { // $list is all of it
		return true
	}
	values := append([]string{v.Str}, v.List...)
	if name == "*" || unicode.IsDigit(rune(name[0])) {
		values = s.params()
	}
	if param.Exp != nil && param.Exp.Word != nil && differsInZsh(s, param.Exp.Word.Parts, splitting) {
		return true
	}
	// Without quotes, bash splits a value and matches it as a pattern. Zsh does neither.
	return splitting && strings.ContainsAny(strings.Join(values, ""), "*?["+s.get("IFS").Str)
}

// zshCommandPath returns what zsh makes of "=name": the path of that program.
func zshCommandPath(word *syntax.Word) (string, bool) {
	lit, ok := word.Parts[0].(*syntax.Lit)
	if !ok || !strings.HasPrefix(lit.Value, "=") || strings.Trim(word.Lit(), "=~") == "" && len(word.Parts) == 1 {
		return "", false
	}
	if len(word.Parts) > 1 {
		return unknown, true
	}
	return unknown + "/" + lit.Value[1:], true
}

// forcedInZsh reports whether a redirection is zsh's ">!", which bash takes for a file named "!".
func forcedInZsh(r *syntax.Redirect) bool {
	lit, ok := r.Word.Parts[0].(*syntax.Lit)
	return ok && strings.HasPrefix(lit.Value, "!")
}
