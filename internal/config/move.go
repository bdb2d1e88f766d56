package config

import (
	"slices"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

// MoveRoot rewrites every root and pattern that lies in the directory from, so
// that it lies in to. It reports whether there were any. Neither directory may
// lie in the other.
func MoveRoot(path, from, to string) (bool, error) {
	return edit(path, func(doc *document) error {
		for {
			splices := doc.nextMove(from, to)
			if splices == nil {
				return nil
			}
			if err := checkText(path, to); err != nil {
				return err
			}
			if err := doc.apply(splices...); err != nil {
				return err
			}
		}
	})
}

// nextMove returns the edit for the first item that still lies in from, or nil.
func (doc *document) nextMove(from, to string) []splice {
	for _, key := range []string{"roots", "checkpoint"} {
		list := doc.top.child(key)
		for i, item := range itemsOf(list) {
			root, err := parseRoot(item.text)
			rel, inside := paths.Rel(from, root)
			if err != nil || !inside {
				continue
			}
			if find(list, paths.Join(to, rel), parseRoot) >= 0 { // `files init` has been run there
				return doc.cutItem(list, i)
			}
			return []splice{{item.start, item.end, quote(paths.Join(to, rel))}}
		}
	}
	patterns := slices.Concat(itemsOf(doc.top.child("protect")), itemsOf(doc.top.child("unprotect")), itemsOf(doc.top.child("scratch")))
	for _, rule := range itemsOf(doc.top.child("rules")) {
		patterns = append(patterns, itemsOf(rule.child("paths"))...)
	}
	for _, item := range patterns {
		if moved := pattern.Move(item.text, from, to); moved != item.text {
			return []splice{{item.start, item.end, quote(moved)}}
		}
	}
	return nil
}

func itemsOf(list *node) []*node {
	if list == nil {
		return nil
	}
	return list.children
}
