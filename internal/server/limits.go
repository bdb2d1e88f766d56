package server

import (
	"net"
	"net/http"
	"sync"
	"time"
)

const (
	maxGuesses   = 30 // bad tokens from one address in a guessWindow
	guessWindow  = time.Minute
	maxAddresses = 10_000

	maxInFlight = 64 // requests of one token
	largeBody   = 1 << 20
	largeWeight = maxInFlight / 4
)

// guesses counts bad tokens. Nobody guesses 256 bits; the count keeps the log readable.
type guesses struct {
	mu     sync.Mutex
	since  time.Time
	counts map[string]int
}

// tooMany counts one more from address.
func (g *guesses) tooMany(address string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if time.Since(g.since) >= guessWindow {
		g.since = time.Now()
		g.counts = map[string]int{}
	}
	if g.counts[address] == 0 && len(g.counts) == maxAddresses {
		return true
	}
	g.counts[address]++
	return g.counts[address] > maxGuesses
}

// addressOf believes no header. All clients of a unix socket share one address.
func addressOf(r *http.Request) string {
	if host, _, err := net.SplitHostPort(r.RemoteAddr); err == nil {
		return host
	}
	return "unix"
}

// inFlight bounds what one token can hold of the server's memory and descriptors.
type inFlight struct {
	mu   sync.Mutex
	load map[string]int
}

func weightOf(r *http.Request) int {
	if r.ContentLength < 0 || r.ContentLength > largeBody {
		return largeWeight
	}
	return 1
}

func (f *inFlight) enter(token string, weight int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.load[token]+weight > maxInFlight {
		return false
	}
	if f.load == nil {
		f.load = map[string]int{}
	}
	f.load[token] += weight
	return true
}

func (f *inFlight) leave(token string, weight int) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.load[token] -= weight
	if f.load[token] == 0 {
		delete(f.load, token)
	}
}
