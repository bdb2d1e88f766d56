package confine

import (
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/internal/disk/fsys"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/disk/pattern"
)

const (
	maxLinks      = 40
	maxPathLength = 4096
	maxNameLength = 255 // in a directory that does not exist yet; else the disk says
)

// Absolute spells out a path as typed, without touching the disk. A leading
// "~/" is the home directory and a file:// URI is decoded once. A relative path
// starts at dir, or at the only root if dir is empty. All else is literal.
func (g *Gate) Absolute(path, dir string) (string, error) {
	if len(path) > maxPathLength {
		return "", invalid("a path is longer than %d bytes", maxPathLength)
	}
	path, err := paths.DecodeURI(path)
	if err == nil {
		path, err = paths.ExpandHome(path)
	}
	switch {
	case err != nil:
		return "", invalid("%v", err)
	case path == "":
		return "", invalid("the path is empty")
	case strings.Contains(path, "\x00"):
		return "", invalid("%q holds a NUL byte", path)
	case strings.HasPrefix(path, "/"):
		return path, nil
	case dir != "":
		if !filepath.IsAbs(dir) {
			return "", invalid("the working directory %q is not absolute", dir)
		}
		return paths.Join(dir, path), nil
	case len(g.roots) == 0:
		return "", &OutsideError{Path: path}
	case len(g.roots) > 1:
		return "", invalid("%q is relative and there are several roots (%s); give the full path", path, strings.Join(g.roots, ", "))
	}
	return paths.Join(g.roots[0], path), nil
}

// ResolveOptions adjust Resolve.
type ResolveOptions struct {
	// Follow resolves a link at the end of the path too.
	Follow bool
	// Browse admits a root itself and a path that ends in "." or "..". The
	// Path is then good for reading only.
	Browse bool
	// View is the tree to resolve in; nil for the disk.
	View View
}

// Resolve follows an absolute path to its real location, and gates it both as
// typed and as resolved. Names that do not exist are taken as they stand.
func (g *Gate) Resolve(path string, opts ResolveOptions) (Path, error) {
	if !strings.HasPrefix(path, "/") {
		return Path{}, invalid("%q is not absolute", path)
	}
	if opts.View == nil {
		opts.View = g
	}
	r := resolution{opts: opts, typed: path, at: "/", entry: Entry{Mode: fs.ModeDir}}
	if err := r.follow(path); err != nil {
		// Say nothing of what lies outside, unless it is the way to a root that failed.
		onTheWay := slices.ContainsFunc(g.roots, func(root string) bool { return paths.Within(r.at, root) && paths.Within(root, filepath.Clean(path)) })
		if g.rootOf(r.at) == "" && !onTheWay {
			return Path{}, &OutsideError{Path: filepath.Clean(path), Roots: g.Roots()}
		}
		return Path{}, err
	}
	if opts.Browse && g.rootOf(r.at) == r.at {
		return Path{actual: r.at, root: r.at}, nil
	}
	p, err := g.Admit(r.at, r.entry)
	if err != nil {
		return Path{}, err
	}
	for _, spelling := range r.spellings {
		verdict := g.denylist.judge(spelling, r.entry)
		if err := verdict.protects(spelling); err != nil {
			return Path{}, err
		}
	}
	if last := filepath.Base(path); (last == "." || last == "..") && !opts.Browse {
		return Path{}, invalid("%q ends in %q; name %q itself", path, last, r.at)
	}
	p.via = r.via
	return p, nil
}

type resolution struct {
	opts      ResolveOptions
	typed     string
	at        string
	entry     Entry
	missing   bool
	via       string
	spellings []string // the path as it read before each link was followed
}

func (r *resolution) follow(path string) error {
	for rest := path; ; {
		var name string
		name, rest, _ = strings.Cut(strings.TrimLeft(rest, "/"), "/")
		if name == "" {
			return nil
		}
		if !r.missing && !r.entry.Mode.IsDir() {
			return invalid("%q is not a directory", r.at)
		}
		if err := r.enter(name); err != nil {
			return err
		}
		final := strings.Trim(rest, "/") == ""
		if !fsys.IsLink(r.entry.Mode) || final && !r.opts.Follow {
			continue
		}
		if len(r.spellings) == maxLinks {
			return invalid("%q leads through too many links", path)
		}
		r.spellings = append(r.spellings, filepath.Join(r.at, rest))
		if final && r.via == "" {
			r.via = r.at
		}
		rest = r.entry.Link + "/" + rest
		r.at = paths.Parent(r.at)
		if strings.HasPrefix(r.entry.Link, "/") {
			r.at = "/"
		}
		r.entry = Entry{Mode: fs.ModeDir}
	}
}

func (r *resolution) enter(name string) error {
	switch {
	case name == ".":
		return nil
	case name == ".." && r.missing:
		return invalid(`%q does not exist, so ".." leads nowhere`, r.at)
	case name == "..":
		r.at = paths.Parent(r.at)
		return nil
	case r.missing && len(name) > maxNameLength:
		return invalid("a name in %q is too long", r.at)
	}
	if !r.missing {
		entry, err := r.opts.View.Lookup(r.at, name)
		if err == nil {
			r.descend(entry.Name)
			r.entry = entry
			return nil
		}
		if fsys.IsNameTooLong(err) {
			return invalid("a name in %q is too long", r.at)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	// The size of what may come here is not known yet, so no rule judges by it.
	r.descend(name)
	r.entry = Entry{Size: math.MaxInt64}
	r.missing = true
	return nil
}

// descend moves on to an entry of the present directory. Most paths are real as
// they are typed, and then no new string is made for each name.
func (r *resolution) descend(name string) {
	rest, asTyped := paths.Rel(r.at, r.typed)
	if asTyped && strings.HasPrefix(rest, name) {
		r.at = r.typed[:len(r.typed)-len(rest)+len(name)]
	} else {
		r.at = paths.Join(r.at, name)
	}
}

// LookAlike returns an entry of the real directory dir that a reader would
// take for name, or "". It is for error messages: never act on it.
func (g *Gate) LookAlike(dir, name string) string {
	if g.rootOf(dir) == "" {
		return ""
	}
	bySkeleton, ok := g.lookAlikes[dir]
	if !ok {
		bySkeleton = map[string]string{}
		if d, err := g.dirs.Open(dir); err == nil {
			names, _ := d.Names() // an unreadable directory offers none
			for _, name := range names {
				bySkeleton[pattern.Skeleton(name)] = name
			}
		}
		if g.lookAlikes == nil {
			g.lookAlikes = map[string]map[string]string{}
		}
		g.lookAlikes[dir] = bySkeleton
	}
	if similar := bySkeleton[pattern.Skeleton(name)]; similar != name {
		return similar
	}
	return ""
}
