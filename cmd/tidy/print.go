package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"

	"github.com/filegov/filegov/governor"
)

// note records why something is left alone. Quote its name, which may hold control characters.
func (f *folder) note(format string, args ...any) {
	f.notes = append(f.notes, "left alone: "+fmt.Sprintf(format, args...))
}

func printSome(lines []string) {
	const limit = 10
	for _, line := range lines[:min(len(lines), limit)] {
		fmt.Println(line)
	}
	if len(lines) > limit {
		fmt.Printf("… and %d more\n", len(lines)-limit)
	}
}

// printNext prints the files command to type next.
func printNext(purpose, verb, id string) {
	fmt.Printf("\n%s:\n  files %s %s\n", purpose, verb, id)
	if _, err := exec.LookPath("files"); err != nil {
		fmt.Printf("files is not on your PATH, so run it from the filegov checkout:\n  go run ./cmd/files %s %s\n", verb, id)
	}
}

func printError(err error) {
	fmt.Fprintln(os.Stderr, "tidy:", err)
	if e, ok := errors.AsType[*governor.Error](err); ok && e.Hint != "" {
		fmt.Fprintln(os.Stderr, "hint:", e.Hint)
	}
}
