package governor_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/filegov/filegov/governor"
)

// These are for profiling. The figures in the docs come from internal/dev/bench, which times whole processes.

func BenchmarkRequestOverwrite(b *testing.B) {
	w := newWorld(b, tree{"a": strings.Repeat("a line of text\n", 70)})
	for i := 0; b.Loop(); i++ {
		w.agent = w.g.Agent(governor.Scope{Run: fmt.Sprint(i / 1000)})
		w.request(overwrite("a", fmt.Sprint(i, strings.Repeat("a line of text\n", 70))))
	}
}

func benchmarkDeletes(b *testing.B, files tree, ops []governor.Op) {
	w := newWorld(b, files)
	for b.Loop() {
		token := w.do(ops...)
		b.StopTimer()
		w.undo(token)
		b.StartTimer()
	}
}

func BenchmarkDeleteFiles(b *testing.B) {
	for _, n := range []int{1, 1000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			files, ops := tree{}, []governor.Op{}
			for i := range n {
				files[fmt.Sprint(i)], ops = "content", append(ops, remove(fmt.Sprint(i)))
			}
			benchmarkDeletes(b, files, ops)
		})
	}
}

func BenchmarkDeleteTree(b *testing.B) {
	files := tree{}
	for i := range 100_000 {
		files[fmt.Sprintf("tree/%d/file-%d.txt", i/100, i)] = ""
	}
	benchmarkDeletes(b, files, []governor.Op{removeTree("tree")})
}
