package filetest

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Read returns the Tree in dir. Only empty directories get an entry of their own.
func Read(t TB, dir string) Tree {
	t.Helper()
	tree := Tree{}
	walk(t, dir, func(rel, path string, info fs.FileInfo) (err error) {
		delete(tree, filepath.Dir(rel)+"/")
		var content []byte
		switch {
		case info.IsDir():
			tree[rel+"/"] = ""
		case info.Mode().IsRegular():
			content, err = os.ReadFile(path)
			tree[rel] = string(content)
		case info.Mode()&fs.ModeSymlink != 0:
			tree[rel], err = os.Readlink(path)
			tree[rel] = linkPrefix + tree[rel]
		default:
			tree[rel] = info.Mode().Type().String()
		}
		return err
	})
	return tree
}

// Snapshot describes all that an undo must bring back of each entry below dir:
// type, mode, owner, mtime, extended attributes, link text and content.
func Snapshot(t TB, dir string) Tree {
	t.Helper()
	tree := Tree{}
	walk(t, dir, func(rel, path string, info fs.FileInfo) (err error) {
		content := ""
		switch {
		case info.Mode().IsRegular():
			content, err = hash(path)
		case info.Mode()&fs.ModeSymlink != 0:
			content, err = os.Readlink(path)
		}
		tree[rel] = fmt.Sprintf("%v %s mtime=%d %q", info.Mode(), ownerAndAttributes(path, info), info.ModTime().UnixNano(), content)
		return err
	})
	return tree
}

func hash(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer f.Close()
	h := sha256.New()
	_, err = io.Copy(h, f)
	return fmt.Sprintf("%x", h.Sum(nil)[:8]), err
}

// walk visits all below dir but a trash.
func walk(t TB, dir string, visit func(rel, path string, info fs.FileInfo) error) {
	t.Helper()
	Check(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil || path == dir:
			return err
		case info.Name() == ".filegov-trash":
			return filepath.SkipDir
		}
		return visit(path[len(dir)+1:], path, info)
	}))
}

// Equal stops the test, with the differences, unless got is want.
func Equal(t TB, what string, got, want Tree) {
	t.Helper()
	all := maps.Collect(maps.All(want))
	maps.Copy(all, got)
	var lines []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		g, isThere := got[name]
		switch w, isWanted := want[name]; {
		case !isThere:
			lines = append(lines, fmt.Sprintf("%q is missing", name))
		case !isWanted:
			lines = append(lines, fmt.Sprintf("%q should not be there", name))
		case g != w:
			lines = append(lines, fmt.Sprintf("%q is %.200q, want %.200q", name, g, w))
		}
	}
	if len(lines) > 0 {
		t.Fatalf("%s: %d differences:\n%s", what, len(lines), strings.Join(lines[:min(len(lines), 12)], "\n"))
	}
}
