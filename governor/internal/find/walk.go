package find

import (
	"errors"
	"io/fs"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/filegov/filegov/confine"
	"github.com/filegov/filegov/governor/internal/policy"
	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// startsOf returns the real directories that a search starts at.
func startsOf(pol *policy.Policy, dir, under string) ([]string, error) {
	roots := pol.Gate.Roots()
	inRoot := dir != "" && slices.ContainsFunc(roots, func(root string) bool { return paths.Within(root, paths.Real(dir)) })
	if under == "" && !inRoot && len(roots) > 1 {
		// A root inside another is searched as part of that one.
		outermost := slices.DeleteFunc(slices.Clone(roots), func(root string) bool {
			return slices.ContainsFunc(roots, func(other string) bool { return other != root && paths.Within(other, root) })
		})
		return outermost, pol.CheckKnown(outermost...)
	}
	if under == "" {
		under = "."
		if !inRoot {
			dir = ""
		}
	}
	start, isDir, err := resolve(pol, dir, under)
	if err != nil {
		return nil, err
	}
	if !isDir {
		return nil, failure.Invalid(`give a directory as "under", and a file's name as "glob"`, "%q is not a directory", start)
	}
	return []string{start.String()}, nil
}

// A walker searches below one directory.
type walker struct {
	*search
	under string
	group errgroup.Group
}

func (s *search) walk(under string) error {
	var dirs fsys.Dirs
	defer dirs.Close()
	parent, name, err := dirs.Entry(under)
	if err == nil {
		_, err = parent.Stat(name)
	}
	if err != nil { // one of several roots, such as an unplugged disk
		s.skip(under, errors.New("it is out of reach"))
		return nil
	}
	w := &walker{search: s, under: under}
	w.group.SetLimit(runtime.GOMAXPROCS(0))
	w.enter(parent, name, s.Glob == "" || s.glob.Covers(under, under))
	return errors.Join(w.group.Wait(), s.ctx.Err())
}

// enter searches a directory, on another goroutine if one is free. As in the
// config, a glob that names a directory covers the files in it: covered says
// that one above has been named.
func (w *walker) enter(parent *fsys.Dir, name string, covered bool) {
	d, err := parent.OpenDir(name)
	if err != nil {
		w.skip(paths.Join(parent.Path(), name), err)
		return
	}
	visit := func() error {
		defer d.Close()
		w.visit(d, covered)
		return nil
	}
	if !w.group.TryGo(visit) {
		_ = visit()
	}
}

func (w *walker) visit(d *fsys.Dir, covered bool) {
	if w.ctx.Err() != nil {
		return
	}
	entries, err := d.Entries()
	if err != nil {
		w.skip(d.Path(), err)
		return
	}
	var candidates []Match
	for _, entry := range entries {
		name := entry.Name()
		named := w.globNames(d.Path(), name)
		if entry.IsDir() && w.mayEnter(d, name) {
			w.enter(d, name, covered || named)
		}
		// Selecting a directory takes what is in it along, so those inside are not picked again.
		if (named || covered && !entry.IsDir()) && w.fitsTypeAndKind(name, entry.Type()) {
			if match, ok := w.measure(d, name); ok {
				candidates = append(candidates, match)
			}
		}
	}
	w.admit(d, candidates)
}

// mayEnter keeps the search out of filegov's own folders and those of version
// control, whose thousands of files nobody means. It enters other protected
// folders, to count what it passes over and to find what has been unprotected.
func (w *walker) mayEnter(d *fsys.Dir, name string) bool {
	path := paths.Join(d.Path(), name)
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := w.policy.Gate.Admit(path, confine.Entry{Mode: fs.ModeDir})
	refusal, protected := errors.AsType[*confine.ProtectedError](err)
	if !protected || w.holdsRoot(path) {
		return true
	}
	return refusal.Liftable && !slices.Contains([]string{".git", ".hg", ".svn", ".jj"}, name)
}

func (w *walker) holdsRoot(path string) bool {
	return slices.ContainsFunc(w.policy.Gate.Roots(), func(root string) bool { return paths.Within(path, root) })
}

func (w *walker) measure(d *fsys.Dir, name string) (_ Match, ok bool) {
	path := paths.Join(d.Path(), name)
	st, err := d.Stat(name)
	if err != nil {
		w.skip(path, err)
		return Match{}, false
	}
	match := Match{
		Path: path, Under: w.under, Mode: st.Mode, Date: time.Unix(0, st.Mtime),
		mtime: st.Mtime, file: fileID{st.Volume, st.Inode},
	}
	if !st.Mode.IsDir() {
		match.Size = st.Size
	}
	return match, fsys.TypeName(st.Mode) == w.Type // it may have been replaced since the listing
}

// admit puts one directory's candidates to the gate, and then to the conditions that go beyond the path.
func (w *walker) admit(d *fsys.Dir, candidates []Match) {
	if len(candidates) == 0 {
		return
	}
	w.mu.Lock()
	all := len(candidates)
	candidates = slices.DeleteFunc(candidates, func(m Match) bool {
		_, err := w.policy.Gate.Admit(m.Path, confine.Entry{Mode: m.Mode, Size: m.Size})
		return err != nil
	})
	w.Protected += all - len(candidates)
	w.mu.Unlock()

	candidates = slices.DeleteFunc(candidates, func(m Match) bool {
		return !w.fitsSize(m.Size) || w.Empty && m.Mode.IsDir() && !isEmpty(d, m.Path)
	})
	if len(candidates) > 0 {
		w.mu.Lock()
		w.byDir = append(w.byDir, candidates)
		w.mu.Unlock()
	}
}

// isEmpty is false for a directory that cannot be read, which the walk has noted.
func isEmpty(parent *fsys.Dir, path string) bool {
	_, name := paths.Split(path)
	d, err := parent.OpenDir(name)
	if err != nil {
		return false
	}
	defer d.Close()
	names, err := d.Names()
	return err == nil && len(names) == 0
}
