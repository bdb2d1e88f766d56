package confine

import "testing"

// LimitTrees lowers the limit on a tree's entries for one test.
func LimitTrees(t *testing.T, entries int64) {
	limit := maxTreeEntries
	t.Cleanup(func() { maxTreeEntries = limit })
	maxTreeEntries = entries
}
