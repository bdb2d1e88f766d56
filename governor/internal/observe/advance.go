package observe

import (
	"slices"
)

// An event is a reason to bring a root up to date.
type event struct {
	// scope is the run that it comes from, and zero if it comes from none.
	scope scope
	// ended is the call whose own after-event it is.
	ended *call
	// closesAll says that it closes the calls of every run, as `files undo` does.
	closesAll bool
	// It needs the whole root checkpointed, or else these paths.
	whole bool
	paths []string
}

// advance records what has changed, and closes the calls that ev puts an end to.
//
// Each scan has one owner. First, each call that writes only known paths gets a
// scan of those paths. What is left belongs to a call that may write anywhere,
// or else to no run.
func (v *visit) advance(ev event) error {
	live := slices.DeleteFunc(slices.Clone(v.Calls), func(c *call) bool { return c.Closed && c != ev.ended })
	markOverlaps(live)
	closing := slices.DeleteFunc(slices.Clone(live), func(c *call) bool { return !v.closes(ev, c) })

	for _, c := range live {
		if !c.Anywhere {
			if err := v.observe(c.Paths, c, ev); err != nil {
				return err
			}
		}
	}
	var err error
	owner := likeliestOwner(live, ev)
	if ev.whole || slices.ContainsFunc(closing, func(c *call) bool { return c.Anywhere }) {
		err = v.observe(nil, owner, ev)
	} else if len(ev.paths) > 0 {
		err = v.observe(ev.paths, owner, ev)
	}
	if err != nil {
		return err
	}

	for _, c := range closing {
		if err := v.finishGrant(c); err != nil {
			return err
		}
		c.Closed = true
		if c == ev.ended || c.Enclosure {
			v.remove(c)
		}
	}
	return nil
}

// closes reports whether ev shows that c is over.
func (v *visit) closes(ev event, c *call) bool {
	switch {
	case c == ev.ended:
		return true
	case c.Enclosure:
		return !v.enclosureLives()
	}
	return ev.closesAll || c.Scope == ev.scope || age(c.Started) > abandonedAfter
}

func markOverlaps(live []*call) {
	for _, c := range live {
		if slices.ContainsFunc(live, func(other *call) bool { return other.Scope != c.Scope }) {
			c.Overlapped = true
		}
	}
}

// likeliestOwner chooses among the calls that may write anywhere. It returns nil if there is none.
func likeliestOwner(live []*call, ev event) (owner *call) {
	rank := func(c *call) int {
		switch {
		case c == ev.ended:
			return 3
		case c.Enclosure:
			return 0
		case c.Scope == ev.scope:
			return 2
		}
		return 1
	}
	for _, c := range live {
		if c.Anywhere && (owner == nil || rank(c) >= rank(owner)) {
			owner = c
		}
	}
	return owner
}

// observe scans the root, or only some paths, and records the changes as owner's.
// They are sure to be its work only at its own after-event, and if no other run's call overlapped it.
func (v *visit) observe(only []string, owner *call, ev event) error {
	sure := owner != nil && owner == ev.ended && !owner.Overlapped
	index, err := v.root.Index()
	if err != nil {
		return err
	}
	scan, err := v.scan(index.WithHardLinks(only), owner, sure)
	if err != nil {
		return err
	}
	var inSnapshot []string
	if owner != nil {
		inSnapshot = owner.Consent.Snapshot
	}
	s := v.newChangeSet(scan, owner, sure, func(path string) bool { return !withinAny(inSnapshot, path) })
	v.correctOrigins(s)
	return v.commit(s)
}

// commit makes a changeSet's scan the index, and records its changes if it has any.
func (v *visit) commit(s *changeSet) (err error) {
	if s.isEmpty() {
		err = v.root.Commit(s.scan, "", nil)
	} else {
		err = v.record(s)
	}
	if err == nil {
		v.Head = readHead(v.path)
	}
	return err
}
