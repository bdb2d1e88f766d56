//go:build linux

// Bench measures the files command beside the tools that people would otherwise
// use, and prints a Markdown table. Run it from the checkout, on an idle machine:
//
//	go run ./internal/dev/bench [-rows one,hook] [-rounds 5] [-scale 0.01]
//
// It installs nothing, and works in a directory of its own under $TMPDIR, which
// should be on a real disk.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A row sets up some work and returns one round of it.
type row struct {
	name   string
	needs  []peer
	rounds int
	setUp  func(*workspace) round
}

// A round does the work once on each side, and checks that it was done.
type round func() []sample

func allRows() []row {
	return []row{
		{"one", []peer{gio}, 51, approveOne},
		{"many", []peer{gio}, 11, approveMany},
		{"tree", []peer{du}, 11, deleteTree},
		{"history", nil, 51, longHistory},
		{"hook", []peer{node, safetyNet}, 31, judgeCommands},
		{"mcp", []peer{node, filesystemServer}, 11, serveTools},
		{"moves", nil, 3, largePlan},
		{"first-checkpoint", []peer{git}, 3, firstCheckpoint},
		{"checkpoint", []peer{git}, 21, laterCheckpoints},
		{"large-checkpoint", nil, 1, largerCheckpoints},
		{"edits", nil, 1, manyEdits},
		{"find", []peer{findutils, grep, jdupes}, 7, searchFiles},
	}
}

func rowNames() (names []string) {
	for _, r := range allRows() {
		names = append(names, r.name)
	}
	return names
}

func main() {
	rows := flag.String("rows", strings.Join(rowNames(), ","), "the rows to run")
	rounds := flag.Int("rounds", 0, "rounds for each row, after one to warm up (default: 3 to 51, by row)")
	scale := flag.Float64("scale", 1, "multiply the numbers of files and requests, for a trial")
	flag.Parse()
	if flag.NArg() > 0 || *rounds < 0 || *scale <= 0 || *scale > 1 {
		fmt.Fprintln(os.Stderr, "bench: it takes only flags, with -rounds above 0 and -scale above 0 and at most 1")
		os.Exit(2)
	}
	if err := run(strings.Split(*rows, ","), *rounds, *scale); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// A bench is what all rows share.
type bench struct {
	dir      string
	binary   string
	programs map[peer]string
	scale    float64
}

// run goes on past a row that cannot run, and reports all such rows at the end.
func run(names []string, rounds int, scale float64) error {
	for _, name := range names {
		if !slices.Contains(rowNames(), name) {
			return fmt.Errorf("there is no row %q; choose from %s", name, strings.Join(rowNames(), ", "))
		}
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	dir, err := os.MkdirTemp("", "filegov-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	b := &bench{dir: dir, binary: filepath.Join(dir, "files"), scale: scale}
	checkout, err := b.build(ctx)
	if err != nil {
		return err
	}
	b.programs = findPeers(checkout)

	var problems []error
	printHeading(b)
	for _, r := range allRows() {
		if !slices.Contains(names, r.name) || ctx.Err() != nil {
			continue
		}
		if err := b.measure(ctx, r, cmp.Or(rounds, r.rounds)); err != nil {
			problems = append(problems, fmt.Errorf("row %s: %w", r.name, err))
		}
	}
	return errors.Join(problems...)
}

// build uses the flags of .goreleaser.yaml.
func (b *bench) build(ctx context.Context) (checkout string, err error) {
	out, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/filegov/filegov").Output()
	if err != nil {
		return "", fmt.Errorf("run this inside the filegov checkout: %w", err)
	}
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", b.binary, "./cmd/files")
	cmd.Dir, cmd.Env = strings.TrimSpace(string(out)), append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building files: %w\n%s", err, out)
	}
	return cmd.Dir, nil
}

func (b *bench) measure(ctx context.Context, r row, rounds int) error {
	for _, p := range r.needs {
		if b.programs[p] == "" {
			return fmt.Errorf("%s is missing; to get it: %s", p.program, p.install)
		}
	}
	start := time.Now()
	w := newWorkspace(ctx, b, r.name)
	defer os.RemoveAll(w.dir)
	next := r.setUp(w)
	setUp := time.Since(start)
	var results [][]sample
	for ; w.round <= rounds && w.err == nil; w.round++ {
		results = append(results, next())
	}
	if w.err != nil {
		return w.err
	}
	printFigures(results[1:]) // the first round warms up
	fmt.Fprintf(os.Stderr, "%s: %.0f s, of which %.0f s to set up\n", r.name, time.Since(start).Seconds(), setUp.Seconds())
	return nil
}
