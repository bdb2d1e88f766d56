package trash

import (
	"context"
	"slices"

	"github.com/filegov/filegov/internal/disk/fsys"
)

// shared reports whether the job undid several origins. Its slot is then purged
// one origin at a time, and each origin's own slot says whether that has been.
func (m *manifest) shared() bool { return len(m.origins()) > 1 }

// emptyShares unlinks what shared jobs keep for the origin of family, or if that
// is empty, for origins whose own slots are gone. It returns the jobs that no
// other origin needs, which it has marked for purging.
func (s *session) emptyShares(ctx context.Context, shared, family []*manifest, meter fsys.Meter) (spent []*manifest, err error) {
	purged := map[Token]bool{}
	for _, m := range family {
		purged[m.Origin] = true
	}
	for _, m := range shared {
		needed := false
		for _, origin := range m.origins() {
			if purged[origin] || needed && len(family) > 0 {
				continue
			}
			s.dirs.Trim()
			_, kept, err := s.exists(s.slotOf(origin))
			if err != nil {
				return nil, err
			}
			needed = needed || kept
			purged[origin] = !kept && len(family) == 0
		}
		// What a partial undo displaced may be kept for longer than its origin.
		needed = needed || slices.ContainsFunc(m.Changes, func(c *change) bool {
			s.dirs.Trim()
			_, kept, err := s.exists(s.abs(c.Item))
			return !purged[c.Owner] && (kept || err != nil)
		})
		if needed {
			err = s.unlinkItems(ctx, m, purged, meter)
		} else {
			spent = append(spent, m)
			err = s.mark(m, purging)
		}
		if err != nil {
			return nil, err
		}
	}
	return spent, nil
}

func (s *session) unlinkItems(ctx context.Context, m *manifest, owners map[Token]bool, meter fsys.Meter) error {
	for _, c := range m.Changes {
		if c.To != "" || !owners[c.Owner] {
			continue
		}
		s.dirs.Trim()
		slot, name, err := s.dirs.Entry(s.abs(c.Item))
		if err == nil {
			err = slot.RemoveAll(ctx, name, meter)
		}
		if err != nil && !fsys.IsAbsent(err) {
			return err
		}
	}
	return nil
}
