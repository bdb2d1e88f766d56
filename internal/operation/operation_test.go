package operation_test

import (
	"testing"

	"github.com/filegov/filegov/internal/operation"
)

func TestAnUnknownKindIsAnError(t *testing.T) {
	for _, name := range []string{"", "Delete", "remove", "create"} {
		if kind, err := operation.Lookup(name); err == nil {
			t.Errorf("%q was taken for %+v", name, kind)
		}
	}
}

func TestAKindThatCanBeRequestedTakesADestinationIfItHasOne(t *testing.T) {
	for _, kind := range operation.Requestable() {
		if kind.HasDestination != kind.Takes(operation.To) {
			t.Errorf("the row of %s contradicts itself: %+v", kind.Name, kind)
		}
	}
}
