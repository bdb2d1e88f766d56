package render

import (
	"bytes"
	"encoding/json"
	"slices"
	"testing"
)

func TestAListIsOneArrayAtAnyLength(t *testing.T) {
	for _, n := range []int{0, 1, 250, 251, 20_001} {
		want := make([]int, n)
		for i := range want {
			want[i] = i
		}
		var out bytes.Buffer
		p := New(&out)
		if err := JSONList(p, want); err != nil || p.Flush() != nil {
			t.Fatal(err)
		}
		var got []int
		if err := json.Unmarshal(out.Bytes(), &got); err != nil || got == nil || !slices.Equal(got, want) {
			t.Errorf("%d items: got %d, %v", n, len(got), err)
		}
	}
}
