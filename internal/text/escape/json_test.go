package escape

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestJSONEscapesAtAnyOffsetAndKeepsTheValue(t *testing.T) {
	for odd, want := range map[string]string{"\x7f": `\u007f`, "\u202e": `\u202e`, "\U000e0041": `\udb40\udc41`, "é": "é", "~": "~"} {
		for offset := range 20 {
			before, after := strings.Repeat("a", offset), strings.Repeat("z", 20-offset)
			got := JSON([]byte(`"` + before + odd + after + `"`))
			var value string
			if err := json.Unmarshal(got, &value); string(got) != `"`+before+want+after+`"` || err != nil || value != before+odd+after {
				t.Errorf("%q at %d gives %s", odd, offset, got)
			}
		}
	}
}
