package policy

import (
	"io"
	"slices"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
	"github.com/filegov/filegov/internal/failure"
)

// A Policy is the gate and the rules, ready for one piece of work on one goroutine.
type Policy struct {
	Terms    Terms
	Gate     *confine.Gate
	Rules    []*Rule
	commands []commandRule
	// Broken lists the project files that could not be read.
	Broken []BrokenProject
	// Origins is nil unless checkpoints are at hand to say where files came from.
	Origins Origins
	ignored map[string][]string // what listIgnored has said of each directory

	scratch    pattern.Set
	badScratch error           // a mistake in its patterns, which stops only a Hook
	ownDirs    func() []string // the real paths of filegov's directories
}

// A BrokenProject is a directory whose project file cannot be read. Nothing is
// decided there until it is mended, and other roots go on as before.
type BrokenProject struct {
	dir string
	Err error
}

// Close releases the gate.
func (p *Policy) Close() { p.Gate.Close() }

// CheckKnown fails if the rules for one of the real paths could not be read.
func (p *Policy) CheckKnown(named ...string) error {
	for _, b := range p.Broken {
		if slices.ContainsFunc(named, func(path string) bool { return paths.Overlap(b.dir, path) }) {
			return failure.Explain(b.Err)
		}
	}
	return nil
}

// ReadHead returns up to limit bytes of the file at a real path, through the gate.
func (p *Policy) ReadHead(actual string, limit int64) ([]byte, error) {
	path, err := p.Gate.Resolve(actual, confine.ResolveOptions{})
	if err != nil {
		return nil, err
	}
	f, err := p.Gate.Open(path)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return io.ReadAll(io.LimitReader(f, limit))
}
