//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// A sample is one round's reading for one line of the table.
type sample struct {
	work, beside string
	ours, theirs float64
	unit         string
}

func times(work string, ours time.Duration, beside string, theirs time.Duration) sample {
	return sample{work, beside, ours.Seconds() * 1000, theirs.Seconds() * 1000, "ms"}
}

type kibibytes int64

func memory(work string, ours kibibytes, beside string, theirs kibibytes) sample {
	return sample{work, beside, float64(ours) / 1024, float64(theirs) / 1024, "MiB"}
}

func comma(n int) string { return humanize.Comma(int64(n)) }

func median[T ~int64 | ~float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func printHeading(b *bench) {
	disk, _ := exec.Command("findmnt", "--noheadings", "--first-only", "--output", "FSTYPE", "--target", b.dir).Output()
	kernel, _ := os.ReadFile("/proc/sys/kernel/osrelease")
	fmt.Printf("Medians on %s, %d cores, %.0f GiB, Linux %s, %s, %s.\n", procField("/proc/cpuinfo", "model name"), runtime.NumCPU(),
		float64(procSize("/proc/meminfo", "MemTotal"))/(1<<20), strings.TrimSpace(string(kernel)), strings.TrimSpace(string(disk)), runtime.Version())
	if b.scale != 1 {
		fmt.Printf("This is a trial at scale %g.\n", b.scale)
	}
	fmt.Println("\n| Work | filegov | Beside | That | Ratio |\n|---|--:|---|--:|--:|")
}

func printFigures(rounds [][]sample) {
	for i, s := range rounds[0] {
		var ours, theirs []float64
		for _, samples := range rounds {
			ours, theirs = append(ours, samples[i].ours), append(theirs, samples[i].theirs)
		}
		s.ours, s.theirs = median(ours), median(theirs)
		fmt.Println(s.line())
	}
}

func (s sample) line() string {
	return fmt.Sprintf("| %s | %s | %s | %s | %.3g× |", s.work, s.amount(s.ours), s.beside, s.amount(s.theirs), s.ours/s.theirs)
}

func (s sample) amount(v float64) string {
	if v >= 100 {
		return fmt.Sprintf("%.0f %s", v, s.unit)
	}
	return fmt.Sprintf("%.3g %s", v, s.unit)
}

// procField returns the value of a "key: value" line in a file under /proc.
func procField(path, key string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if k, value, _ := strings.Cut(line, ":"); strings.TrimSpace(k) == key {
			return strings.TrimSpace(value)
		}
	}
	return "unknown"
}

// procSize is zero if there is no such field.
func procSize(path, key string) (size kibibytes) {
	_, _ = fmt.Sscanf(procField(path, key), "%d kB", &size)
	return size
}
