package cli

import (
	"os"
	"path/filepath"
	"strings"
)

// workingDir has its links resolved, so that ".." means what it does to any other program.
func workingDir() (string, error) {
	dir, err := os.Getwd()
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return "", invalid("change to a directory that exists", "cannot find the working directory: %v", err)
	}
	return dir, nil
}

// absolutePath expands a leading ~ itself, since a shell leaves it alone in --flag=~/x.
func absolutePath(path string) (string, error) {
	switch {
	case path == "":
		return "", invalid("name a file or directory", "a path is empty")
	case filepath.IsAbs(path):
		return filepath.Clean(path), nil
	case path == "~" || strings.HasPrefix(path, "~/"):
		home, err := os.UserHomeDir()
		return filepath.Join(home, path[1:]), err
	}
	dir, err := workingDir()
	return filepath.Join(dir, path), err
}

func absolutePaths(paths []string) ([]string, error) {
	var all []string
	for _, path := range paths {
		absolute, err := absolutePath(path)
		if err != nil {
			return nil, err
		}
		all = append(all, absolute)
	}
	return all, nil
}
