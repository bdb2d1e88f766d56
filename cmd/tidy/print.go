package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"

	"github.com/filegov/filegov/governor"
)

// printFindings says what the plan itself will not show. Names are quoted,
// since they may hold control characters.
func printFindings(f *folder, copies map[string]string) {
	var same, skipped []string
	for _, name := range slices.Sorted(maps.Keys(copies)) {
		same = append(same, fmt.Sprintf("%q is a copy of %q", name, copies[name]))
	}
	for _, name := range slices.Sorted(maps.Keys(f.skipped)) {
		skipped = append(skipped, fmt.Sprintf("left alone: %q %s", name, f.skipped[name]))
	}
	printSome(same)
	printSome(skipped)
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
