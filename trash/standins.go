package trash

import (
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// A stand-in is a directory that an undo makes because the real one has been
// deleted or moved, by the same job or a later one. It takes the real one's
// mode and owner, and gives way when that returns.

// newStandIn plans a stand-in at dir.
func (u *undoPlan) newStandIn(dir string) (*change, error) {
	jobs, err := u.jobsSince()
	if err != nil {
		return nil, err
	}
	original := dir
	for _, m := range jobs {
		original = u.follow(m, original)
	}
	standIn := newParent(dir)
	switch _, err := u.dirs.Open(original); {
	case err == nil:
		standIn.stage = stageDirLike(original)
	case !fsys.IsAbsent(err) && !errors.Is(err, fs.ErrPermission):
		return nil, err
	}
	return standIn, nil
}

// follow returns where a job left the directory that was at dir.
func (u *undoPlan) follow(m *manifest, dir string) string {
	after, innermost := dir, 0
	for _, c := range m.Changes {
		if !c.isDir() {
			continue
		}
		from := u.abs(c.source())
		rel, inside := paths.Rel(from, dir)
		if !inside || len(from) <= innermost {
			continue
		}
		to := string(c.To)
		if to == "" {
			to = u.abs(c.Item)
		}
		after, innermost = paths.Join(to, rel), len(from)
	}
	return after
}

// isStandIn reports whether the directory at path was given an entry by undoing
// a part of this job, or an earlier job.
func (u *undoPlan) isStandIn(path string) (bool, error) {
	if u.standIns != nil {
		return u.standIns[path], nil
	}
	jobs, err := u.jobsSince()
	if err != nil {
		return false, err
	}
	u.standIns = u.family.scaffolding()
	recent := map[Token]bool{u.m.Origin: true}
	for _, m := range jobs {
		if recent[m.Token] = true; recent[m.Origin] {
			continue
		}
		for _, c := range m.Changes {
			for dir := range paths.Ancestors(string(c.To)) {
				u.standIns[dir] = true
			}
		}
	}
	return u.standIns[path], nil
}

// jobsSince returns the job being undone and all that have finished after it,
// of any family, oldest first. It looks at every slot, so it waits to be needed.
func (u *undoPlan) jobsSince() ([]*manifest, error) {
	if u.since != nil {
		return u.since, nil
	}
	names, err := u.names()
	if err != nil {
		return nil, err
	}
	first := u.family[slices.IndexFunc(u.family, func(m *manifest) bool { return m.Token == u.m.Undoes })]
	const coarsestMtime = 2 * time.Second
	var later []*manifest
	for _, name := range names {
		if err := u.ctx.Err(); err != nil {
			return nil, err
		}
		token := Token(name)
		if st, _, _ := u.exists(u.slotOf(token)); !wellFormed(token) || st.Mtime < first.Created.Add(-coarsestMtime).UnixNano() {
			continue
		}
		u.dirs.Trim()
		// Another job's damaged slot must not hold this undo up.
		if m, err := u.load(u.slotOf(token), token); err == nil && m.phase == done && m.Created.After(first.Created) {
			later = append(later, m)
		}
	}
	slices.SortFunc(later, func(a, b *manifest) int { return a.Created.Compare(b.Created) })
	u.since = append([]*manifest{first}, later...)
	return u.since, nil
}
