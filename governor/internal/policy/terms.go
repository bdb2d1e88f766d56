package policy

import (
	"slices"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
)

// Terms are the roots and denylist that admit a request. They are sealed with it.
type Terms struct {
	Roots     []string        `cbor:"1,keyasint,omitempty"`
	Saved     []string        `cbor:"2,keyasint,omitempty"`
	Protect   []string        `cbor:"3,keyasint,omitempty"`
	Unprotect []string        `cbor:"4,keyasint,omitempty"`
	ProtectIn []LocalPatterns `cbor:"5,keyasint,omitempty"`
	// AskContainsProtected leaves a directory with protected entries to a person.
	AskContainsProtected bool `cbor:"6,keyasint,omitempty"`
	// IgnoreFinder says that directories are sealed without their .DS_Store files.
	IgnoreFinder bool `cbor:"60,keyasint,omitempty"`
}

// LocalPatterns are those of a project file, which hold only in its directory.
type LocalPatterns struct {
	Dir      string   `cbor:"1,keyasint,omitempty"`
	Patterns []string `cbor:"2,keyasint,omitempty"`
}

// CurrentTerms returns the terms for a new request.
func (set *Settings) CurrentTerms() Terms {
	return Terms{
		Roots: set.Roots, Saved: paths.RealAll(set.SavedRoots),
		Protect: set.Protect, Unprotect: set.Unprotect, AskContainsProtected: set.AskContainsProtected,
		IgnoreFinder: fsys.OnMac(),
	}
}

// And returns the sealed terms t tightened by the current ones: it protects what either
// protects and lifts only what both lift.
func (t Terms) And(current Terms) Terms {
	t.Saved = Union(t.Saved, current.Saved)
	t.Protect = Union(t.Protect, current.Protect)
	t.Unprotect = slices.DeleteFunc(slices.Clone(t.Unprotect), func(p string) bool { return !slices.Contains(current.Unprotect, p) })
	t.AskContainsProtected = t.AskContainsProtected && current.AskContainsProtected
	return t
}

// Union returns a copy of a, followed by the items of b that it lacks.
func Union[S ~string](a, b []S) []S {
	a = slices.Clone(a)
	for _, s := range b {
		if !slices.Contains(a, s) {
			a = append(a, s)
		}
	}
	return a
}
