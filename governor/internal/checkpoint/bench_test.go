package checkpoint

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
	"github.com/filegov/filegov/internal/disk/paths"
)

// BenchmarkScanWithNothingChanged loads the index of Go's src and walks it, as each hook process does.
func BenchmarkScanWithNothingChanged(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	filetest.Check(b, err)
	bed := newBed(b, nil)
	bed.root = paths.Real(filepath.Join(strings.TrimSpace(string(goroot)), "src"))
	bed.scan()
	b.ReportAllocs()
	for b.Loop() {
		bed.changed(bed.scan())
	}
}
