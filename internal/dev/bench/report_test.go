//go:build linux

package main

import (
	"strings"
	"testing"
	"time"
)

func TestLineGivesTheRatio(t *testing.T) {
	const want = "| work | 302 ms | peer | 20.5 ms | 14.7× |"
	if got := times("work", 302*time.Millisecond, "peer", 20500*time.Microsecond).line(); got != want {
		t.Errorf("got %s, want %s", got, want)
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
