// Package operation is the table of the things that can be done to a file.
//
// The config, plans, tools, rules and all that describes an effect read this
// table instead of keeping lists of their own, and a kind that is not in it is
// an error. The package imports nothing of filegov's, so that all of them can.
package operation

import (
	"fmt"
	"slices"
	"strings"
)

// The names of the kinds, as plans, results and rules spell them.
const (
	Delete    = "delete"
	Overwrite = "overwrite"
	Restore   = "restore"
	Move      = "move"
	Copy      = "copy"
	Mkdir     = "mkdir"
	Chmod     = "chmod"
)

// Create is no kind, but a word for rules. It matches whatever only adds: a
// mkdir, and a copy or an overwrite that replaces nothing.
const Create = "create"

// A Field is a member of an operation in a plan, by its name in JSON.
type Field string

// The fields that an operation may have besides "op" and "path".
const (
	To        Field = "to"
	Recursive Field = "recursive"
	Replace   Field = "replace"
	Content   Field = "content"
	Edits     Field = "edits"
	KeepBoth  Field = "keep_both"
	SameAs    Field = "same_as"
	Match     Field = "match" // in place of "path"
)

// A Kind is one row of the table.
type Kind struct {
	Name string
	// Requestable says that a plan may hold it. Other kinds only appear in results.
	Requestable bool
	// Fields are those that it may have in a plan.
	Fields []Field

	// Vacates says that nothing is left at its path afterwards.
	Vacates bool
	// Writes says that its path holds something new afterwards.
	Writes bool
	// HasDestination says that it puts something at a second path, "to".
	HasDestination bool
}

var table = [...]Kind{
	{Name: Delete, Requestable: true, Vacates: true, Fields: []Field{Match, Recursive, SameAs}},
	{Name: Overwrite, Requestable: true, Writes: true, Fields: []Field{Match, Content, Edits}},
	{Name: Restore, Writes: true},
	{Name: Move, Requestable: true, Vacates: true, HasDestination: true, Fields: []Field{Match, To, Replace, KeepBoth}},
	{Name: Copy, Requestable: true, HasDestination: true, Fields: []Field{Match, To, Replace, KeepBoth}},
	{Name: Mkdir, Requestable: true, Writes: true},
	{Name: Chmod, Writes: true},
}

// All returns every kind, in the order in which a reviewer should see them:
// those that can lose the most come first.
func All() []Kind { return slices.Clone(table[:]) }

// Lookup returns the kind with that name.
func Lookup[Name ~string](name Name) (Kind, error) {
	if i := Rank(name); i >= 0 {
		return table[i], nil
	}
	return Kind{}, fmt.Errorf("%q is not a kind of operation that this filegov knows", name)
}

// Rank returns the kind's place in [All]. An unknown kind has -1, and so sorts
// before all others.
func Rank[Name ~string](name Name) int {
	return slices.IndexFunc(table[:], func(k Kind) bool { return k.Name == string(name) })
}

// Takes reports whether an operation of this kind may have the field.
func (k Kind) Takes(field Field) bool { return slices.Contains(k.Fields, field) }

// Requestable returns the kinds that a plan may hold.
func Requestable() []Kind {
	return slices.DeleteFunc(All(), func(k Kind) bool { return !k.Requestable })
}

// Names returns the names of kinds.
func Names(kinds []Kind) []string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.Name
	}
	return names
}

// RuleNames returns the words that a rule's "ops" may hold.
func RuleNames() []string { return append(Names(Requestable()), Create) }

// Usage says in one line which fields each kind takes.
func Usage() string {
	var clauses []string
	for _, k := range Requestable() {
		clause := k.Name + " takes path"
		for _, field := range k.Fields {
			if field == Match {
				clause += " or match"
			} else {
				clause += ", " + string(field)
			}
		}
		clauses = append(clauses, clause)
	}
	return strings.Join(clauses, "; ") + ". For bytes that are not UTF-8, add _base64 to the name of a path or of content"
}
