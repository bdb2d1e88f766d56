package trash

import (
	"context"

	"github.com/filegov/filegov/internal/disk/fsys"
)

// Purge unlinks slots for good. Give it all the jobs of one origin together.
// It touches none of them if one is unfinished or unreadable. Of a job that undid
// several origins, it unlinks only what is kept for that one.
//
// It marks each slot durably before it unlinks anything, and calls job.Commit
// once the space is free, so it works on a full disk. If it is interrupted,
// call it again. The job's Token and Note are not used.
func (t *Trash) Purge(ctx context.Context, job Job, tokens []Token) error {
	return t.NewPurger().Purge(ctx, job, tokens, nil)
}

// A Purger purges origins one after another. It reads the manifest of a job that
// they share only once, so no other purge and no Relocate may run while it is in use.
type Purger struct {
	trash  *Trash
	shared map[Token]*manifest
}

// NewPurger returns a Purger for one round of purging.
func (t *Trash) NewPurger() *Purger { return &Purger{trash: t, shared: map[Token]*manifest{}} }

// Purge is [Trash.Purge] for a caller that lets jobs run meanwhile. It calls
// lock, which must keep jobs out of the slots' roots, only for the brief steps
// that they could disturb, and never holds it while it unlinks what was kept.
//
// It also calls job.Commit as soon as the slots are marked, and goes on if that
// fails. So a second call of it must do no harm.
func (p *Purger) Purge(ctx context.Context, job Job, tokens []Token, lock func() (unlock func(), err error)) error {
	s := p.trash.begin()
	defer s.end()
	var family, shared []*manifest
	err := locked(lock, func() (err error) {
		family, shared, err = p.load(s, tokens)
		for i := 0; i < len(family) && err == nil; i++ {
			err = s.mark(family[i], purging)
		}
		if err == nil && lock != nil {
			_ = job.commit() // so that no undo looks for these slots as they vanish
		}
		return err
	})
	if err != nil {
		return err
	}
	spent, err := s.emptyShares(ctx, shared, family, job.Progress)
	if err != nil {
		return err
	}
	for _, m := range spent {
		delete(p.shared, m.Token)
	}
	family = append(spent, family...)
	for _, m := range family {
		if err := s.empty(ctx, m, job.Progress); err != nil {
			return err
		}
		if len(m.Slots) == 0 {
			continue
		}
		// The last slot on a mount takes its trash with it, which a job may be about to use.
		if err := locked(lock, func() error { return s.removeSlots(ctx, m.Token, m.Slots, job.Progress) }); err != nil {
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

// load returns the jobs that are one origin's alone, and those that it shares.
func (p *Purger) load(s *session, tokens []Token) (single, shared []*manifest, err error) {
	var unread []Token
	for _, token := range tokens {
		if m := p.shared[token]; m != nil {
			shared = append(shared, m)
		} else {
			unread = append(unread, token)
		}
	}
	jobs, err := s.loadAll(unread)
	for _, m := range jobs {
		if m.shared() {
			p.shared[m.Token] = m
			shared = append(shared, m)
		} else {
			single = append(single, m)
		}
	}
	return single, shared, err
}

func locked(lock func() (func(), error), step func() error) error {
	if lock != nil {
		unlock, err := lock()
		if err != nil {
			return err
		}
		defer unlock()
	}
	return step()
}

// empty unlinks all that a job's slots hold but its manifest.
func (s *session) empty(ctx context.Context, m *manifest, meter fsys.Meter) error {
	for _, slot := range m.Slots {
		if err := checkIsSlot(slot, m.Token); err != nil {
			return err
		}
		if err := s.emptySlot(ctx, string(slot), meter); err != nil {
			return err
		}
	}
	return s.emptySlot(ctx, s.slotOf(m.Token), meter)
}

func (s *session) emptySlot(ctx context.Context, path string, meter fsys.Meter) error {
	slot, err := s.dirs.Open(path)
	if fsys.IsAbsent(err) {
		return nil
	} else if err != nil {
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
