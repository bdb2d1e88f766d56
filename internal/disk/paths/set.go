package paths

// A Set answers whether a path is one of its members, or lies below or above
// one, in time that depends only on the path's depth. The zero value is empty.
type Set struct{ members, above map[string]bool }

// Add makes each of paths a member. It passes over "", which stands for no path.
func (s *Set) Add(paths ...string) {
	if s.members == nil {
		s.members = map[string]bool{}
		s.above = map[string]bool{}
	}
	for _, path := range paths {
		if path == "" {
			continue
		}
		s.members[path] = true
		for dir := range Ancestors(path) {
			if s.above[dir] {
				break
			}
			s.above[dir] = true
		}
	}
}

// IsEmpty reports whether there are no members.
func (s *Set) IsEmpty() bool { return len(s.members) == 0 }

// Covering returns the members that are path or lie above it, nearest first.
func (s *Set) Covering(path string) (found []string) {
	if s.members[path] {
		found = append(found, path)
	}
	for dir := range Ancestors(path) {
		if s.members[dir] {
			found = append(found, dir)
		}
	}
	return found
}

// Covers reports whether path is a member or lies below one.
func (s *Set) Covers(path string) bool { return s.Covering(path) != nil }

// HasBelow reports whether a member lies below dir.
func (s *Set) HasBelow(dir string) bool { return s.above[dir] }

// Overlaps reports whether path is a member, or lies below or above one.
func (s *Set) Overlaps(path string) bool { return s.HasBelow(path) || s.Covers(path) }
