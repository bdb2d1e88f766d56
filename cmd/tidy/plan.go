package main

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/filegov/filegov/governor"
)

// plan deletes the copies and moves every other loose file to its kind's folder.
func plan(f *folder, copies map[string]string) []governor.Op {
	var ops []governor.Op
	var clashes []string
	taken := maps.Clone(f.taken)
	claim := func(name, as string) bool {
		k := kindOf(name)
		to := filepath.Join(cmp.Or(f.shelves[k].name, string(k)), as)
		if taken[strings.ToLower(to)] {
			return false
		}
		taken[strings.ToLower(to)] = true
		ops = append(ops, governor.Move(f.abs(name), f.abs(to)))
		return true
	}
	for _, file := range f.loose {
		if _, ok := copies[file.name]; ok {
			ops = append(ops, governor.Delete(f.abs(file.name)))
		} else if !claim(file.name, file.name) {
			clashes = append(clashes, file.name)
		}
	}
	// These go last, so that a numbered name never takes another file's own.
	for _, name := range clashes {
		for n := 2; !claim(name, numbered(name, n)); {
			n++
		}
	}
	return ops
}

// numbered turns "a.pdf" into "a (2).pdf", and "a.tar.gz" into "a (2).tar.gz".
func numbered(name string, n int) string {
	stem := strings.TrimSuffix(strings.TrimSuffix(name, filepath.Ext(name)), ".tar")
	return fmt.Sprintf("%s (%d)%s", stem, n, name[len(stem):])
}
