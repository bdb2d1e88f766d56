package pending

import (
	"fmt"
	"testing"
)

var typical = Parts{Preview: noise(1, 300), Seal: noise(2, 400)}

func fill(b *testing.B, s *Store, status Status, n int) {
	for range n / 1000 {
		update(b, s, func(tx *Tx) {
			for range 1000 {
				r := newRecord(status)
				if status == Executed {
					r.Tokens = []Token{NewToken()}
				}
				must(b, tx.Add(r, typical, Event{}))
			}
		})
	}
}

func BenchmarkStore(b *testing.B) {
	for _, past := range []int{0, 100_000} {
		b.Run(fmt.Sprintf("past=%d", past), func(b *testing.B) {
			s := newStore(b)
			fill(b, s, Executed, past)
			b.Run("open", func(b *testing.B) {
				for b.Loop() {
					_, err := Open(optionsOf(s))
					must(b, err)
				}
			})
			b.Run("add", func(b *testing.B) {
				for b.Loop() {
					r := newRecord(Pending)
					r.Scope.Run = r.Fingerprint[:1]
					add(b, s, r, typical)
				}
			})
		})
	}
}
