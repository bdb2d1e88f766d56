package durable_test

import (
	"testing"

	"github.com/filegov/filegov/internal/disk/durable"
)

// The kernel answers EINVAL for /proc, as it does for some shared folders.
func TestADirectoryThatCannotBeSyncedIsNoError(t *testing.T) {
	if err := durable.SyncDir("/proc"); err != nil {
		t.Error(err)
	}
}
