package cli

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// workingDir has its links resolved, so that ".." means what it does to any other program.
func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", failure.Invalid("change to a directory that exists", "cannot find the working directory: %v", err)
	}
	return dir, nil
}

// typedPath makes path absolute and leaves it uncleaned, since ".." after a link
// is not the link's directory. It expands a leading ~ itself, which a shell
// leaves alone in --flag=~/x.
func typedPath(path string) (string, error) {
	path, err := paths.DecodeURI(path)
	if err == nil {
		path, err = paths.ExpandTilde(path)
	}
	switch {
	case err != nil:
		return "", failure.Invalid("give a plain path", "%v", err)
	case path == "":
		return "", failure.Invalid("name a file or directory", "a path is empty")
	case filepath.IsAbs(path):
		return path, nil
	}
	dir, err := workingDir()
	return strings.TrimSuffix(dir, "/") + "/" + path, err
}

// absolutePath is clean, and keeps the links that no ".." follows.
func absolutePath(path string) (string, error) {
	path, err := typedPath(path)
	if i := strings.LastIndex(path+"/", "/../"); i >= 0 {
		path = paths.Real(path[:i]) + path[i:]
	}
	return filepath.Clean(path), err
}

// looksLikePath guesses at an argument that should have been an id. It only chooses a hint.
func looksLikePath(arg string) bool {
	_, err := os.Lstat(arg)
	return err == nil || strings.ContainsAny(arg, "/.")
}

func absolutePaths(paths []string) ([]string, error) { return eachPath(paths, absolutePath) }

func eachPath(paths []string, spell func(string) (string, error)) ([]string, error) {
	var all []string
	for _, path := range paths {
		spelled, err := spell(path)
		if err != nil {
			return nil, err
		}
		all = append(all, spelled)
	}
	return all, nil
}
