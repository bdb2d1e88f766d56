package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/filegov/filegov/internal/text/escape"
)

// starter is what an edit begins with when there is no config yet.
const starter = `# filegov's settings. The values in comments are examples.

# Agents can ask to change files in these directories and nowhere else.
roots = []

# protect = ["taxes/**"]  # refuse to touch these, like .git and .env
# expire = "24h"          # how long a request waits for you
# keep = "30d"            # how long the trash keeps a change, or "forever"

# Every change needs your approval unless a rule allows it.
# [[rules]]
# decision = "allow"
# ops = ["overwrite"]
# paths = ["drafts/**"]
`

// AddRoots saves roots in the config at path, which it creates if need be, and
// returns those that were not there yet, made absolute.
//
// Like every edit it keeps the rest of the file as it is, saves all or nothing,
// and leaves a file with an error in it alone.
func AddRoots(path string, roots ...string) (added []string, err error) {
	return addItems(path, "roots", roots, parseRoot)
}

// RemoveRoot removes root, however it is spelled, and reports whether it was there.
func RemoveRoot(path, root string) (bool, error) {
	removed, err := removeItems(path, "roots", []string{root}, parseRoot)
	return len(removed) > 0, err
}

// AddCheckpoint has a root checkpointed, and reports whether it was not already.
func AddCheckpoint(path, root string) (bool, error) {
	added, err := addItems(path, "checkpoint", []string{root}, parseRoot)
	return len(added) > 0, err
}

// RemoveCheckpoint reverses [AddCheckpoint], and reports whether the root was listed.
func RemoveCheckpoint(path, root string) (bool, error) {
	removed, err := removeItems(path, "checkpoint", []string{root}, parseRoot)
	if len(removed) == 0 {
		return false, err
	}
	_, err = edit(path, func(doc *document) error {
		list := doc.top.child("checkpoint")
		if list == nil || strings.TrimSpace(doc.text[list.start:doc.lineEnd(list.end)]) != "checkpoint = []" {
			return nil
		}
		return doc.apply(doc.cutLines(list))
	})
	return true, err
}

// AddScratch saves scratch patterns and returns those that were not there yet.
func AddScratch(path string, patterns ...string) ([]string, error) {
	return addItems(path, "scratch", patterns, ParsePattern)
}

// RemoveScratch removes scratch patterns and returns those that were there.
func RemoveScratch(path string, patterns ...string) ([]string, error) {
	return removeItems(path, "scratch", patterns, ParsePattern)
}

// AddRule appends r unless an equal rule is there, and reports whether it did.
// The comment goes on the rule's first line, so that it leaves with the rule.
func AddRule(path string, r Rule, comment string) (bool, error) {
	text, r, err := formatRule(path, r, comment)
	if err != nil {
		return false, err
	}
	return edit(path, func(doc *document) error {
		if slices.ContainsFunc(doc.Rules, r.equal) {
			return nil
		}
		if err := doc.requireRuleTables(); err != nil {
			return err
		}
		return doc.apply(doc.insertLines(len(doc.text), "\n"+text))
	})
}

// RemoveRule removes the rules equal to r and reports whether there were any.
// Comments on lines of their own stay.
func RemoveRule(path string, r Rule) (bool, error) {
	_, r, err := formatRule(path, r, "")
	if err != nil {
		return false, err
	}
	return edit(path, func(doc *document) error {
		for {
			i := slices.IndexFunc(doc.Rules, r.equal)
			if i < 0 {
				return nil
			}
			if err := doc.requireRuleTables(); err != nil {
				return err
			}
			if err := doc.apply(doc.cutTable(doc.top.child("rules").children[i])...); err != nil {
				return err
			}
		}
	})
}

func (doc *document) requireRuleTables() error {
	if rules := doc.top.child("rules"); rules != nil && rules.kind != unstable.ArrayTable {
		return doc.fault(rules, "cannot edit rules that are written as a list", "write each as a [[rules]] table, or make the change by hand")
	}
	return nil
}

func addItems(path, key string, items []string, parse func(string) (string, error)) ([]string, error) {
	return editItems(path, items, parse, func(doc *document, item string) []splice {
		if find(doc.top.child(key), item, parse) >= 0 {
			return nil
		}
		return doc.appendItem(key, quote(item))
	})
}

func removeItems(path, key string, items []string, parse func(string) (string, error)) ([]string, error) {
	return editItems(path, items, parse, func(doc *document, item string) []splice {
		if i := find(doc.top.child(key), item, parse); i >= 0 {
			return doc.cutItem(doc.top.child(key), i)
		}
		return nil
	})
}

// editItems applies step to each item until it has nothing left to do, and
// returns the items for which it did something.
func editItems(path string, items []string, parse func(string) (string, error), step func(*document, string) []splice) ([]string, error) {
	var changed []string
	_, err := edit(path, func(doc *document) error {
		changed = nil
		for _, given := range items {
			item, err := parse(given)
			if err != nil {
				return &Error{File: path, Message: err.Error(), Hint: "nothing was saved"}
			}
			for splices := step(doc, item); splices != nil; splices = step(doc, item) {
				if err := checkText(path, item); err != nil {
					return err
				}
				if err := doc.apply(splices...); err != nil {
					return err
				}
				changed = append(changed, item)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return slices.Compact(changed), nil
}

func find(list *node, item string, parse func(string) (string, error)) int {
	if list == nil {
		return -1
	}
	return slices.IndexFunc(list.children, func(n *node) bool {
		saved, err := parse(n.text)
		return err == nil && saved == item
	})
}

func checkText(path string, values ...string) error {
	for _, v := range values {
		if !utf8.ValidString(v) {
			return &Error{File: path, Message: fmt.Sprintf("cannot save %q, because TOML holds only UTF-8", v), Hint: "rename it, or name the directory above it"}
		}
	}
	return nil
}

// formatRule returns r as TOML, and the rule that this reads back as.
func formatRule(path string, r Rule, comment string) (string, Rule, error) {
	if err := checkText(path, slices.Concat(r.Paths, r.Agents)...); err != nil {
		return "", Rule{}, err
	}
	text := "[[rules]]"
	if comment != "" {
		text += " # " + escape.Line(strings.Join(strings.Fields(comment), " "))
	}
	text += "\ndecision = " + quote(string(r.Decision)) + "\n"
	text += formatList("ops", r.Ops) + formatList("paths", r.Paths) + formatList("agents", r.Agents)
	if r.MaxSize != 0 {
		text += "max_size = " + formatSize(r.MaxSize) + "\n"
	}
	if r.MadeByRun {
		text += "made_by_run = true\n"
	}
	if r.Ignored {
		text += "ignored = true\n"
	}
	doc, err := source{path: path, text: text}.parse()
	if err != nil {
		if fault, ok := errors.AsType[*Error](err); ok {
			fault.Line = 0 // the line is not in the file
		}
		return "", Rule{}, err
	}
	return text, doc.Rules[0], nil
}

func formatList(key string, items []string) string {
	if items == nil {
		return ""
	}
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = quote(item)
	}
	return key + " = [" + strings.Join(quoted, ", ") + "]\n"
}

func (r Rule) equal(other Rule) bool {
	set := func(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }
	same := func(a, b []string) bool { return slices.Equal(set(a), set(b)) }
	return r.Decision == other.Decision && r.MaxSize == other.MaxSize &&
		r.MadeByRun == other.MadeByRun && r.Ignored == other.Ignored &&
		same(r.Ops, other.Ops) && same(r.Paths, other.Paths) && same(r.Agents, other.Agents)
}
