//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"github.com/filegov/filegov/internal/text/words"
)

var (
	findutils = peer{"find", "apt-get install findutils"}
	grep      = peer{"grep", "apt-get install grep"}
	jdupes    = peer{"jdupes", "apt-get install jdupes"}
)

// searchFiles puts the same three questions to files find and to the usual tool for each.
func searchFiles(w *workspace) round {
	total := w.scaled(100_000)
	rare := w.fillForSearching(total)
	type question struct {
		work, beside string
		flags        []string
		program      string
		args         []string
	}
	questions := []question{
		{"by name", "`find -iname`", []string{"--glob", "*.md"}, w.programs[findutils], []string{w.root, "-type", "f", "-iname", "*.md"}},
		{"by text", "`grep -rlF`", []string{"--contains", "Acme Ltd"}, w.programs[grep], []string{"-rlF", "Acme Ltd", w.root}},
		{"duplicates", "`jdupes -r`", []string{"--duplicate"}, w.programs[jdupes], []string{"-r", "--quiet", "--omit-first", w.root}},
	}
	if fclones, err := exec.LookPath("fclones"); err == nil { // conda-forge has it, but not for every platform
		questions = append(questions, question{"duplicates", "`fclones group`", []string{"--duplicate"}, fclones, []string{"group", "--format", "fdupes", w.root}})
	}
	return func() (samples []sample) {
		for _, q := range questions {
			var ours, theirs outcome
			w.inTurn(func() {
				ours = w.run(w.command(w.binary, append([]string{"find"}, q.flags...)...), nil)
			}, func() {
				theirs = w.run(w.command(q.program, q.args...), nil)
			})
			found := func(o outcome) int { return bytes.Count(o.out, []byte(w.root)) }
			w.expect(found(ours) == rare && found(theirs) >= rare, "%s: files found %d and %s %d, of %d", q.work, found(ours), q.beside, found(theirs), rare)
			samples = append(samples, times(fmt.Sprintf("Find among %s files, %s", words.Number(total), q.work), ours.took, q.beside, theirs.took))
		}
		return samples
	}
}

// fillForSearching writes text files of up to 8 KiB, a hundred to a directory. In
// each, one has the rare name, one the rare text, and one is a copy. It returns how many of each there are.
func (w *workspace) fillForSearching(total int) (rare int) {
	random := rand.New(rand.NewPCG(1, 2))
	prose := bytes.Repeat([]byte("Words of an ordinary note, line after line.\n"), 200)
	var content []byte
	for i := 0; i < total/100*100 && w.err == nil; i++ {
		path := fmt.Sprintf("%s/%02d/%03d/%06d.txt", w.root, i/10_000, i/100, i)
		if i%100 != 3 { // that one repeats the file before it
			content = fmt.Appendf(nil, "note %d\n%s", i, prose[:random.IntN(8<<10)])
		}
		switch i % 100 {
		case 0:
			w.check(os.MkdirAll(filepath.Dir(path), 0o755))
			path += ".md"
			rare++
		case 1:
			content = append(content, "Acme Ltd\n"...)
		}
		w.check(os.WriteFile(path, content, 0o644))
	}
	syscall.Sync()
	return rare
}
