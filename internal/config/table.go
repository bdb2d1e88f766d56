package config

import (
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/filegov/filegov/internal/text/wide"
)

// ReplaceTable edits another program's TOML. It takes out the table with the
// given dotted name, the tables below it and any dotted keys that belong to it,
// and puts lines where its header was, or else at the end. All other bytes stay,
// as do comments on lines of their own. A table that is written inline, as part
// of its parent's value, is not found.
func ReplaceTable(text string, name []string, lines string) (string, error) {
	src := source{text: text}
	top, err := src.tree()
	if err != nil {
		return "", err
	}
	inTable := func(key []string) bool { return len(key) >= len(name) && slices.Equal(key[:len(name)], name) }
	var splices []splice
	header := -1 // the splice that takes out the table's first header
	for _, table := range sections(top) {
		if inTable(table.parts) {
			if header < 0 {
				header = len(splices)
			}
			splices = append(splices, src.cutTable(table)...)
			continue
		}
		for _, n := range table.children {
			if !n.isSection() && inTable(slices.Concat(table.parts, n.parts)) {
				splices = append(splices, src.cutLines(n))
			}
		}
	}
	if lines != "" {
		if header < 0 {
			header = len(splices)
			splices = append(splices, src.insertLines(len(text), ""))
		}
		if strings.Trim(text[:splices[header].start], wide.UTF8Mark) != "" {
			lines = "\n" + lines
		}
		splices[header].text += lines
	}
	return src.spliced(splices), nil
}

// sections returns the top-level table and every table that has a header, in the order of the text.
func sections(top *node) []*node {
	var tables []*node
	for _, n := range top.children {
		switch n.kind {
		case unstable.Table:
			tables = append(tables, n)
		case unstable.ArrayTable:
			tables = append(tables, n.children...)
		}
	}
	slices.SortFunc(tables, func(a, b *node) int { return a.start - b.start })
	return append([]*node{top}, tables...)
}

func (n *node) isSection() bool { return n.kind == unstable.Table || n.kind == unstable.ArrayTable }
