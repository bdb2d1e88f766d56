package governor_test

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/dev/filetest"
)

// copyAll is the model's copy.
func copyAll(from, to string) error {
	return filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		there := to + path[len(from):]
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(there, 0o755)
		case entry.Type() == fs.ModeSymlink:
			target, err := os.Readlink(path)
			if err != nil {
				return err
			}
			return os.Symlink(target, there)
		}
		content, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(there, content, 0o644)
	})
}

// numbered is the model's keep_both, for names without an extension.
func (m *model) numbered(path string) string {
	for free := path; ; free = fmt.Sprintf("%s (%d)", path, m.numbers[path]) {
		if _, err := os.Lstat(free); err != nil {
			return free
		}
		m.numbers[path] = max(2, m.numbers[path]+1)
	}
}

func TestRandomRemovalsOfDuplicatesAndSortingsLoseNoContent(t *testing.T) {
	inMemory(t)
	contents := func(files tree) []string {
		all := slices.DeleteFunc(slices.Collect(maps.Values(files)), func(content string) bool { return content == "" })
		slices.Sort(all)
		return slices.Compact(all)
	}
	seeded(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"a", "b.txt", "x/a", "x/b.txt", "y/a", "y/z/b.txt"})
		before := tree(rapid.MapOfN(name, rapid.SampledFrom([]string{"one", "two"}), 3, 6).Draw(t, "files"))
		w := newWorld(t, before)
		start := w.snapshot()
		files := governor.Selector{Type: "file"}
		op := rapid.OneOf(
			rapid.Custom(func(t *rapid.T) governor.Op { return removeCopy(name.Draw(t, "path"), name.Draw(t, "same as")) }),
			rapid.SampledFrom([]governor.Op{
				selecting(governor.OpDelete, governor.Selector{Duplicate: true}, ""),
				keepingBoth(selecting(governor.OpMove, files, "sorted/{ext}/")),
				keepingBoth(selecting(governor.OpCopy, files, "backup/{dir}/")),
			}))

		// All are parked before any runs, so each was checked against files that another may take.
		var parked []governor.Request
		for _, ops := range rapid.SliceOfN(rapid.SliceOfN(op, 1, 2), 2, 6).Draw(t, "plans") {
			if req, err := w.try(ops...); err == nil && !req.Repeated {
				parked = append(parked, req)
			}
		}
		var tokens []governor.Token
		for _, req := range parked {
			req, err := w.reviewer.Approve(ctx, req.ID, governor.ApproveOptions{})
			if err != nil {
				w.failsWith(err, governor.ErrStale)
				continue
			}
			tokens = append(tokens, req.UndoToken)
			if now := filetest.Read(t, w.root); !slices.Equal(contents(now), contents(before)) {
				t.Fatalf("%s left %q", req.Summary(), now)
			}
		}
		for _, token := range slices.Backward(tokens) {
			w.undo(token)
		}
		w.isAsIt(start)
	})
}
