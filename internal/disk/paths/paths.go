// Package paths works on the text of real paths: absolute, clean and free of
// links. Unlike path/filepath it never cleans them again, which matters in a
// plan of 100,000 moves. [Real] makes such a path of any other.
package paths

import (
	"iter"
	"strings"
)

// Join returns the path of name in dir.
func Join(dir, name string) string {
	switch {
	case name == "":
		return dir
	case dir == "" || dir == "/":
		return dir + name
	}
	return dir + "/" + name
}

// Split undoes Join.
func Split(path string) (dir, name string) {
	i := strings.LastIndexByte(path, '/')
	if i <= 0 {
		return path[:i+1], path[i+1:]
	}
	return path[:i], path[i+1:]
}

// Parent returns the directory that holds path.
func Parent(path string) string {
	dir, _ := Split(path)
	return dir
}

// Rel returns path relative to dir ("" for dir itself), and whether it is in dir at all.
func Rel(dir, path string) (string, bool) {
	rest, ok := strings.CutPrefix(path, dir)
	if !ok {
		return "", false
	}
	if rest == "" || dir == "/" {
		return rest, true
	}
	return strings.CutPrefix(rest, "/")
}

// Within reports whether path is dir or lies below it.
func Within(dir, path string) bool {
	_, ok := Rel(dir, path)
	return ok
}

// Ancestors yields the directories above path, nearest first.
func Ancestors(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for path != "/" && path != "" {
			path = Parent(path)
			if !yield(path) {
				return
			}
		}
	}
}

// Overlap reports whether a and b are the same, or one lies below the other.
func Overlap(a, b string) bool { return Within(a, b) || Within(b, a) }
