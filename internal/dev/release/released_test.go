package release

import (
	"os"
	"os/exec"
	"testing"

	"github.com/filegov/filegov/internal/dev/filetest"
)

// api.txt can be rewritten with a flag, so it only makes a change visible. This
// program is what makes a change that breaks a user fail.
func TestAProgramWrittenAgainstTheReleaseStillRuns(t *testing.T) {
	const program = "./testdata/released"
	// go test reuses a result until something that the test opened changes.
	for _, dir := range append(publicDirs(), program) {
		_, err := os.ReadDir(dir)
		filetest.Check(t, err)
	}
	out, err := exec.Command("go", "run", program).CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
