package skills

import (
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/operation"
)

// An opParam is an argument of the operations that take its field, or of all if it has none.
type opParam struct {
	field operation.Field
	param
}

// opParams are in the order that a model should write them in.
func opParams() []opParam {
	edit := []param{
		{"old", aString, "Text that occurs exactly once in the file, spaces and line endings included.", true},
		{"new", aString, "The text to put in its place.", true},
		{"all", aBoolean, "Replace every occurrence of old, however many.", false},
	}
	return []opParam{
		{"", param{"path", aString, "Absolute, or relative to the root. Literal: no wildcards.", true}},
		{operation.To, param{"to", aString, "The full new path. End it with / to put it in that directory. Missing parents are created.", true}},
		{operation.Recursive, param{"recursive", aBoolean, "Needed to delete a directory that is not empty.", false}},
		{operation.SameAs, param{"same_as", aString, "Delete only if this other file is identical, and stays.", false}},
		{operation.Replace, param{"replace", aBoolean, "Send a file that is already at the new path to the trash.", false}},
		{operation.KeepBoth, param{"keep_both", aBoolean, "If the new path is taken, number the name, as in a (2).jpg.", false}},
		{operation.Content, param{"content", aString, "The whole new text of the file, exactly.", false}},
		{operation.Content, param{"content_base64", aString, "The whole new content, if it is not UTF-8 text.", false}},
		{operation.Edits, param{"edits", aListOf(edit...), "Replacements in an existing file. Every other byte stays as it is.", false}},
		{"", rawPathParam()},
		{operation.To, param{"to_base64", aString, "Likewise for to.", false}},
		{operation.SameAs, param{"same_as_base64", aString, "Likewise for same_as.", false}},
	}
}

func rawPathParam() param {
	return param{"path_base64", aString, "Only for a path that is not UTF-8: its bytes, which override path.", false}
}

func reasonParam() param {
	return param{"reason", aString, "Why, in a sentence. The person who decides reads it.", false}
}

// paramsOf returns the arguments of the tool for one kind of operation.
func paramsOf(name governor.OpKind) []param {
	kind, _ := operation.Lookup(name) // the tools name only kinds of the table
	var params []param
	for _, p := range opParams() {
		if p.field == "" || kind.Takes(p.field) {
			params = append(params, p.param)
		}
	}
	firstRare := slices.IndexFunc(params, func(p param) bool { return p.name == "path_base64" })
	return slices.Insert(params, firstRare, reasonParam())
}

// opsParam is the list of a plan, whose items may be of any kind.
func opsParam(withContains bool) param {
	kinds := strings.Join(operation.Names(operation.Requestable()), `","`)
	fields := []param{
		{"op", aString + `,"enum":["` + kinds + `"]`, "What to do.", true},
		{"match", aSelector(withContains), "In place of path: every entry that has all these keys before the plan runs. " +
			"Then to may hold {year}, {month} and {day} (a photo's date taken, else the modification time), {name}, {stem}, {ext} (no dot) and {dir} (the folder below under).", false},
	}
	for _, p := range opParams() {
		p.required = false
		fields = append(fields, p.param)
	}
	return param{"ops", aListOf(fields...), "The operations, in order. Each needs path or match. A move or copy needs to; an overwrite needs one of content, content_base64 and edits.", true}
}
