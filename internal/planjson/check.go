package planjson

import (
	"slices"
	"strings"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/failure"
	"github.com/filegov/filegov/internal/operation"
)

// Check refuses an operation of an unknown kind, with a field that its kind
// does not take, or without one that it needs.
func Check(op model.Op) error {
	kind, err := operation.Lookup(op.Kind)
	if err != nil || !kind.Requestable {
		return misused(`"op" must be %s, not %q`, anyOf(operation.Requestable()), op.Kind)
	}
	if op.Path == "" && op.Match == nil {
		return failure.Invalid("name a file or directory inside a root", `"path" is missing or empty`)
	}
	for _, field := range givenFields(op) {
		if !kind.Takes(field) {
			owners := slices.DeleteFunc(operation.Requestable(), func(k operation.Kind) bool { return !k.Takes(field) })
			return misused("%q belongs to %s", field, withArticle(anyOf(owners)))
		}
	}
	switch {
	case kind.HasDestination && op.To == "":
		return misused(`%s needs "to"`, withArticle(kind.Name))
	case kind.Takes(operation.Content) && op.Content == nil && op.Edits == nil:
		return failure.Invalid(`to empty the file, give "" as its content`, `%s needs "content"`, withArticle(kind.Name))
	case op.Content != nil && op.Edits != nil:
		return misused(`%s takes "content" or "edits", not both`, withArticle(kind.Name))
	case op.Edits != nil && len(op.Edits) == 0:
		return misused(`"edits" is empty`)
	case op.Replace && op.KeepBoth:
		return misused(`give "replace" or "keep_both", not both`)
	case op.Match != nil:
		return checkMatch(op)
	}
	return nil
}

func checkMatch(op model.Op) error {
	switch {
	case op.Path != "":
		return failure.Invalid(`to search a directory, name it as "under" in "match"`, `give "path" or "match", not both`)
	case *op.Match == (model.Selector{}):
		return failure.Invalid(`say at least where to search, with "under"`, `"match" is empty, and would select every file`)
	case op.SameAs != "":
		return failure.Invalid(`select with "duplicate": true, and each gets its own`, `"same_as" belongs to one path, not to "match"`)
	case op.Content != nil:
		return failure.Invalid(`give "edits", or an operation for each file`, `"content" belongs to one path, not to "match"`)
	}
	return nil
}

func givenFields(op model.Op) []operation.Field {
	var fields []operation.Field
	add := func(field operation.Field, given bool) {
		if given {
			fields = append(fields, field)
		}
	}
	add(operation.Match, op.Match != nil)
	add(operation.SameAs, op.SameAs != "")
	add(operation.KeepBoth, op.KeepBoth)
	add(operation.To, op.To != "")
	add(operation.Recursive, op.Recursive)
	add(operation.Replace, op.Replace)
	add(operation.Content, op.Content != nil)
	add(operation.Edits, op.Edits != nil)
	return fields
}

func misused(format string, args ...any) error {
	return failure.Invalid(operation.Usage(), format, args...)
}

// anyOf returns "delete, overwrite or move".
func anyOf(kinds []operation.Kind) string {
	names := operation.Names(kinds)
	last := len(names) - 1
	if last == 0 {
		return names[0]
	}
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

func withArticle(noun string) string {
	if strings.ContainsAny(noun[:1], "aeiou") {
		return "an " + noun
	}
	return "a " + noun
}

// RefuseContains is for an agent that may not read files. It fails if the plan
// selects by what they say, since the result would tell.
func RefuseContains(plan model.Plan) error {
	for i, op := range plan.Ops {
		if op.Match != nil && op.Match.Contains != "" {
			return failure.Invalid("select by name, kind, size or date, or name the files", `operation %d: "contains" is only for an agent that has the read tools`, i+1)
		}
	}
	return nil
}
