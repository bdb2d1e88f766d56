package store

import (
	"sync"
	"time"

	"github.com/filegov/filegov/internal/server/tokens"
)

// recentWindow is the longest that a token is remembered.
const recentWindow = 2 * time.Second

// recentMachines remembers whom machines' tokens stand for, since a decision
// takes a machine several calls in a row. That gives a revoked machine nothing:
// every statement for a machine finds it through its row in tokens.
type recentMachines struct {
	mu     sync.Mutex
	since  time.Time
	byHash map[string]tokens.Identity
}

func (r *recentMachines) get(hash string) (tokens.Identity, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if time.Since(r.since) > recentWindow {
		r.since = time.Now()
		r.byHash = map[string]tokens.Identity{}
	}
	who, ok := r.byHash[hash]
	return who, ok
}

// add follows a get that found nothing.
func (r *recentMachines) add(hash string, who tokens.Identity) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.byHash[hash] = who
}
