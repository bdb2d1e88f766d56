//go:build linux

package main

import (
	"strings"
	"testing"
	"time"
)

func TestLineJudgesTheRatio(t *testing.T) {
	for ours, want := range map[time.Duration]string{
		300 * time.Millisecond: "| work | 300 ms | peer | 200 ms | 1.5× | 1.5× | met |",
		302 * time.Millisecond: "| work | 302 ms | peer | 200 ms | 1.51× | 1.5× | missed |",
	} {
		if got := times("work", ours, "peer", 200*time.Millisecond, 1.5).line(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestMedian(t *testing.T) {
	if odd, even := median([]float64{9, 1, 2}), median([]float64{9, 1, 4, 2}); odd != 2 || even != 3 {
		t.Errorf("got %v and %v, want 2 and 3", odd, even)
	}
}

func TestMissingPeerIsNamed(t *testing.T) {
	err := new(bench).measure(t.Context(), row{needs: []peer{{"no-such-peer", "apt-get install no-such-peer"}}}, 1)
	if err == nil || !strings.Contains(err.Error(), "apt-get install no-such-peer") {
		t.Errorf("got %v", err)
	}
}
