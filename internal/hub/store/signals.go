package store

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/filegov/filegov/internal/feed"
)

const (
	signalChannel = "files_hub"
	// pingInterval is how soon a connection that has died without a word is noticed.
	pingInterval = 5 * time.Second
)

// A topic is something to wait for, on whichever copy of the hub it happens.
type topic string

// logTopic is signalled when the log grows.
const logTopic topic = "log"

// ordersTopic takes the id of a machine's token, which a wait knows without asking the database.
func ordersTopic(tokenID string) topic { return topic("orders " + tokenID) }
func resultTopic(order int64) topic    { return topic(fmt.Sprint("result ", order)) }

type signals struct {
	mu      sync.Mutex
	waiters map[topic]map[chan struct{}]bool
}

func (ss *signals) watch(t topic) (woken chan struct{}, stop func()) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if ss.waiters == nil {
		ss.waiters = map[topic]map[chan struct{}]bool{}
	}
	if ss.waiters[t] == nil {
		ss.waiters[t] = map[chan struct{}]bool{}
	}
	woken = make(chan struct{}, 1)
	ss.waiters[t][woken] = true
	return woken, func() {
		ss.mu.Lock()
		defer ss.mu.Unlock()
		delete(ss.waiters[t], woken)
		if len(ss.waiters[t]) == 0 {
			delete(ss.waiters, t)
		}
	}
}

func (ss *signals) wake(t topic) {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	nudge(ss.waiters[t])
}

func (ss *signals) wakeAll() {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	for _, waiters := range ss.waiters {
		nudge(waiters)
	}
}

func nudge(waiters map[chan struct{}]bool) {
	for woken := range waiters {
		select {
		case woken <- struct{}{}:
		default: // it has yet to notice the last one
		}
	}
}

// await calls look, and again at each signal, until it is done or wait is over.
func (s *Store) await(ctx context.Context, t topic, wait time.Duration, look func() (done bool, err error)) error {
	woken, stop := s.signals.watch(t) // first, so that nothing falls between a look and the wait
	defer stop()
	over := time.After(wait)
	for {
		if done, err := look(); done || err != nil {
			return explain(err)
		}
		select {
		case <-woken:
		case <-over:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}

// Listen passes signals on to those who wait, until ctx ends. It tells report whether the database answers.
func (s *Store) Listen(ctx context.Context, report func(error)) {
	for {
		err := s.listen(ctx, func() { report(nil) })
		if ctx.Err() != nil {
			return
		}
		report(errors.New(oneLine(err)))
		feed.Sleep(ctx, 500*time.Millisecond)
	}
}

func (s *Store) listen(ctx context.Context, connected func()) error {
	conn, err := pgx.ConnectConfig(ctx, s.pool.Config().ConnConfig)
	if err != nil {
		return err
	}
	defer conn.Close(context.WithoutCancel(ctx))
	if _, err := conn.Exec(ctx, "LISTEN "+signalChannel); err != nil {
		return err
	}
	connected()
	s.signals.wakeAll() // signals are not kept for a listener that is away
	err = stayConnected(ctx, conn, s.signals.wake)
	if ctx.Err() == nil {
		s.pool.Reset() // its connections have most likely gone too
	}
	return err
}

// stayConnected returns when ctx ends or the connection is lost.
func stayConnected(ctx context.Context, conn *pgx.Conn, signalled func(topic)) error {
	for {
		quiet, cancel := context.WithTimeout(ctx, pingInterval)
		n, err := conn.WaitForNotification(quiet)
		cancel()
		if err == nil {
			signalled(topic(n.Payload))
			continue
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		answered, cancel := context.WithTimeout(ctx, pingInterval)
		err = conn.Ping(answered)
		cancel()
		if err != nil {
			return err
		}
	}
}
