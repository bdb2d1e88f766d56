package trash

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/filegov/filegov/internal/disk/fsys"
)

// Purge unlinks slots for good. Give it all the jobs of one origin together.
// It touches none of them if one is unfinished or unreadable.
//
// It marks each slot durably before it unlinks anything, and calls job.Commit
// once the space is free, so it works on a full disk. If it is interrupted,
// call it again. The job's Token and Note are not used.
func (t *Trash) Purge(ctx context.Context, job Job, tokens []Token) error {
	s := t.begin()
	defer s.end()
	family, err := s.loadAll(tokens)
	if err != nil {
		return err
	}
	for _, m := range family {
		if err := s.mark(m, purging); err != nil {
			return err
		}
	}
	for _, m := range family {
		if err := s.empty(ctx, m, job.Progress); err != nil {
			return err
		}
	}
	if err := job.commit(); err != nil {
		return err
	}
	for _, m := range family {
		if err := s.scrap(m); err != nil {
			return err
		}
	}
	return nil
}

// loadAll reads the manifests of finished jobs.
func (s *session) loadAll(tokens []Token) ([]*manifest, error) {
	var all []*manifest
	for _, token := range tokens {
		if !wellFormed(token) {
			return nil, fmt.Errorf("%q is not a token", token)
		}
		s.dirs.Trim()
		m, err := s.load(s.slotOf(token), token)
		if err != nil {
			return nil, err
		}
		if m.phase == taking || m.phase == placing {
			return nil, fmt.Errorf("%s was %w", token, ErrUnfinished)
		}
		all = append(all, m)
	}
	return all, nil
}

// empty unlinks all that a job's slots hold but its manifest.
func (s *session) empty(ctx context.Context, m *manifest, meter fsys.Meter) error {
	if err := s.removeSlots(ctx, m.Token, m.Slots, meter); err != nil {
		return err
	}
	slot, err := s.dirs.Open(s.slotOf(m.Token))
	if err != nil {
		return err
	}
	names, err := slot.Names()
	if err != nil {
		return err
	}
	for _, name := range names {
		if name != string(purging) {
			if err := slot.RemoveAll(ctx, name, meter); err != nil {
				return err
			}
		}
	}
	return nil
}

// Sweep removes what interrupted jobs staged and never used.
func (t *Trash) Sweep() error {
	s := t.begin()
	defer s.end()
	names, err := s.names()
	for _, name := range names {
		if token, ok := strings.CutSuffix(name, scrapSuffix); ok && wellFormed(Token(token)) {
			err = errors.Join(err, s.removeScrap(Token(token)))
		}
	}
	return err
}
