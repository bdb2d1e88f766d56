package shell

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Canonical encodes the command's syntax tree. Two commands give the same text
// only if they differ in no more than spacing, comments and equivalent quoting.
func (a Analysis) Canonical() string {
	var out strings.Builder
	encode(&out, reflect.ValueOf(a.tree), false)
	return out.String()
}

// encode goes by reflection so that no field of any node can be left out.
// An argument is a word whose quotes do nothing but protect its text, unlike
// one in a pattern, a regular expression or a here-document.
func encode(out *strings.Builder, v reflect.Value, argument bool) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		if v.IsNil() {
			return
		}
		if word, ok := v.Interface().(*syntax.Word); ok && argument {
			encodeArgument(out, word)
			return
		}
		encode(out, v.Elem(), argument)
	case reflect.Slice:
		for i := range v.Len() {
			encode(out, v.Index(i), argument)
			out.WriteByte(',')
		}
	case reflect.Struct:
		out.WriteString(v.Type().Name() + "{")
		for i := range v.NumField() {
			field, name := v.Field(i), v.Type().Field(i).Name
			empty := field.IsZero() || field.Kind() == reflect.Slice && field.Len() == 0
			position := field.Type() == reflect.TypeFor[syntax.Pos]()
			// Only InPos tells "for x; do" from "for x in; do".
			if empty || position && name != "InPos" || name == "Short" {
				continue
			}
			out.WriteString(name + ":")
			if !position {
				encode(out, field, holdsArguments(v, name))
			}
			out.WriteByte(';')
		}
		out.WriteByte('}')
	default:
		fmt.Fprintf(out, "%q", fmt.Sprint(v))
	}
}

func holdsArguments(parent reflect.Value, field string) bool {
	switch parent.Type().Name() + "." + field {
	case "CallExpr.Args", "Assign.Value", "WordIter.Items":
		return true
	case "Redirect.Word":
		op := parent.Interface().(syntax.Redirect).Op
		return op != syntax.Hdoc && op != syntax.DashHdoc
	}
	return false
}

func encodeArgument(out *strings.Builder, word *syntax.Word) {
	// Around a glob, a brace, a tilde or an expansion that may yield a glob, it
	// matters which characters are quoted.
	special := hasBareExpansion(word) || slices.ContainsFunc(unescape(word).Parts, func(part syntax.WordPart) bool {
		lit, ok := part.(*syntax.Lit)
		return ok && strings.ContainsAny(lit.Value, "*?[{~")
	})
	var text strings.Builder
	hasText := false
	add := func(s string) {
		text.WriteString(s)
		hasText = true
	}
	node := func(tag string, part syntax.WordPart) {
		if hasText {
			fmt.Fprintf(out, "%q", text.String())
		}
		text.Reset()
		hasText = false
		out.WriteString(tag)
		encode(out, reflect.ValueOf(&part).Elem(), false)
	}
	for _, part := range unescape(word).Parts {
		switch part := part.(type) {
		case *syntax.Lit:
			if special {
				node("bare", part)
			} else {
				add(part.Value)
			}
		case *syntax.SglQuoted:
			if part.Dollar {
				node("bare", part)
			} else {
				add(part.Value)
			}
		case *syntax.DblQuoted:
			if len(part.Parts) == 0 {
				add("")
			}
			for _, inner := range part.Parts {
				if lit, ok := inner.(*syntax.Lit); ok {
					add(strings.NewReplacer(`\\`, `\`, `\"`, `"`, `\$`, `$`, "\\`", "`").Replace(lit.Value))
				} else {
					node("quoted", inner)
				}
			}
		default:
			node("bare", part)
		}
	}
	node("", nil)
}

func hasBareExpansion(word *syntax.Word) bool {
	return slices.ContainsFunc(word.Parts, func(part syntax.WordPart) bool {
		switch part.(type) {
		case *syntax.Lit, *syntax.SglQuoted, *syntax.DblQuoted:
			return false
		}
		return true
	})
}

// unescape returns word with each backslash escape turned into single quotes.
func unescape(word *syntax.Word) *syntax.Word {
	plain := &syntax.Word{}
	for _, part := range word.Parts {
		lit, ok := part.(*syntax.Lit)
		if !ok {
			plain.Parts = append(plain.Parts, part)
			continue
		}
		for rest := lit.Value; rest != ""; {
			before, after, _ := strings.Cut(rest, `\`)
			if after == "" {
				plain.Parts = append(plain.Parts, &syntax.Lit{Value: rest})
				break
			}
			if before != "" {
				plain.Parts = append(plain.Parts, &syntax.Lit{Value: before})
			}
			plain.Parts = append(plain.Parts, &syntax.SglQuoted{Value: after[:1]})
			rest = after[1:]
		}
	}
	return plain
}
