package review

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/filegov/filegov/governor/model"
	"github.com/filegov/filegov/internal/dev/filetest"
)

func TestTheQuickLookPassesOnlyWhatIsPlainlyUntouched(t *testing.T) {
	later, earlier := time.Now().Add(time.Hour), time.Now().Add(-time.Hour)
	for name, c := range map[string]struct {
		change func(root string)
		asked  time.Time
		want   bool
	}{
		"nothing":         {func(string) {}, later, true},
		"changed since":   {func(string) {}, earlier, false},
		"grown":           {func(root string) { filetest.Write(t, root, filetest.Tree{"a": "longer"}) }, later, false},
		"gone":            {func(root string) { filetest.Check(t, os.Remove(filepath.Join(root, "a"))) }, later, false},
		"its place taken": {func(root string) { filetest.Write(t, root, filetest.Tree{"to/a": ""}) }, later, false},
	} {
		root := filetest.NewPlace(t, filetest.Tree{"a": "a"}).Root
		c.change(root)
		ops := []model.Effect{{Op: model.OpMove, Path: root + "/a", To: root + "/to/a", Type: "file", Bytes: 1}}
		if got := looksUntouched(t.Context(), ops, c.asked); got != c.want {
			t.Errorf("%s: %v", name, got)
		}
	}
}
