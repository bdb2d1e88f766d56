package paths_test

import (
	"encoding/json"
	"errors"
	"testing"

	"github.com/filegov/filegov/internal/disk/paths"
)

func TestTextKeepsItsBytesThroughJSON(t *testing.T) {
	for _, want := range []paths.Text{"", "/plain é", "/caf\xe9", "base64:looks encoded"} {
		var got paths.Text
		data, err := json.Marshal(want)
		if err := errors.Join(err, json.Unmarshal(data, &got)); err != nil || got != want {
			t.Errorf("%q came back as %q, %v", want, got, err)
		}
	}
}
