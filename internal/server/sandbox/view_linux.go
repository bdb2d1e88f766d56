package sandbox

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// An access is what the command gets at a path and below it.
type access int

// Of two that are asked for one path, the later in this list wins.
const (
	private  access = iota // empty and writable, and gone afterwards
	readable               // the real thing
	writable               // the real thing
	hidden                 // empty and read-only
)

// A view is the file tree that the command sees.
type view struct {
	mounts map[string]access // by real path
	links  map[string]string // to make again in the private temp directory
	temp   string
	hook   string // the socket to mount at hookSocket
}

func (v *view) set(path string, a access) { v.mounts[path] = max(v.mounts[path], a) }

// at returns the access that the nearest mount gives to path.
func (v *view) at(path string) access {
	for ; ; path = filepath.Dir(path) {
		if a, ok := v.mounts[path]; ok || path == "/" {
			return a
		}
	}
}

func plan(spec Spec, self, program string) (*view, error) {
	home := spec.Home
	secrets := append([]string{home.ConfigDir, home.StateDir, home.KeyFile(), home.TrashDir(), home.StoreFile()}, spec.Secrets...)
	own := append(slices.Clip(secrets), home.ConfigFile(), self)
	// All of the tree is read-only, not just the roots: else their parents could be renamed.
	v := &view{mounts: map[string]access{"/": readable}, links: map[string]string{}, hook: spec.HookSocket}
	for _, dir := range spec.Write {
		dir, err := checkWritable(dir, spec.Roots, own)
		if err != nil {
			return nil, err
		}
		v.set(dir, writable)
	}
	v.addTemp(slices.Concat(spec.Roots, secrets, filepath.SplitList(os.Getenv("PATH")),
		[]string{spec.Dir, os.Getenv("HOME"), home.ConfigFile(), self, absolute(spec.Dir, program)}))
	if len(spec.Edit) > 0 {
		if err := v.openRoots(spec.Edit, own); err != nil {
			return nil, err
		}
	}
	for _, path := range slices.Concat(secrets, runtimeDirs()) {
		v.hide(path)
	}
	for _, path := range append([]string{home.ConfigFile(), spec.Socket, self}, spec.Roots...) {
		v.reveal(path)
	}
	sockets, err := privilegedSockets()
	if err != nil {
		return nil, err
	}
	for _, socket := range sockets {
		inRoot := slices.ContainsFunc(paths.RealAll(spec.Edit), func(root string) bool { return paths.Within(root, socket) })
		if socket != paths.Real(spec.Socket) && (v.at(socket) == readable || inRoot) && !paths.Within("/dev", socket) {
			v.hide(socket)
		}
	}
	v.pinParents()
	return v, nil
}

// checkWritable returns the real path of dir, unless writing there could change a root or our own files.
func checkWritable(dir string, roots, own []string) (string, error) {
	switch info, err := os.Stat(dir); {
	case errors.Is(err, fs.ErrNotExist):
		return "", failure.New(governor.CodeMissing, "create it first", "--write %q does not exist", dir)
	case err != nil:
		return "", failure.New(governor.CodeInvalid, "name a directory that you can reach", "--write: %v", err)
	case !info.IsDir():
		return "", failure.New(governor.CodeInvalid, "name a directory", "--write %q is not a directory", dir)
	}
	resolved := paths.Real(dir)
	for _, guarded := range []struct {
		what  string
		paths []string
	}{{"the root", roots}, {"filegov's own", own}, {"the kernel's", []string{"/proc", "/sys"}}} {
		for _, path := range guarded.paths {
			if overlaps(resolved, path) {
				return "", failure.New(governor.CodeProtected, "name a directory that neither holds it nor lies inside it", "--write %q overlaps %s %q", dir, guarded.what, path)
			}
		}
	}
	return resolved, nil
}

// overlaps reports whether dir lies in path, or holds it or any link on the way to it.
func overlaps(dir, path string) bool {
	return paths.Within(paths.Real(path), dir) || slices.ContainsFunc(route(path), func(step string) bool { return paths.Within(dir, step) })
}

// addTemp makes /tmp private, but for its entries that lead to something needed.
// Those are mounted whole, so that not even a stand-in for a parent can be renamed.
func (v *view) addTemp(needed []string) {
	v.temp = paths.Real("/tmp")
	if v.at(v.temp) == writable {
		return
	}
	needed = slices.DeleteFunc(needed, func(path string) bool { return !filepath.IsAbs(path) })
	if slices.ContainsFunc(needed, func(path string) bool { return paths.Real(path) == v.temp }) {
		v.temp = "/dev/shm" // which is the sandbox's own
		return
	}
	v.set(v.temp, private)
	for _, path := range needed {
		for _, step := range route(path) {
			rel, _ := paths.Rel(v.temp, step)
			if rel == "" {
				continue
			}
			name, _, _ := strings.Cut(rel, "/")
			top := filepath.Join(v.temp, name)
			if target, err := os.Readlink(top); err == nil {
				v.links[top] = target
			} else if exists(top) {
				v.set(top, readable)
			}
		}
	}
}

func (v *view) hide(path string) {
	path = paths.Real(path)
	if exists(path) && (v.at(path) == readable || v.at(path) == writable) {
		v.set(path, hidden)
	}
}

// reveal makes path readable although it lies in something private or hidden, or below the new /dev.
func (v *view) reveal(path string) {
	path = paths.Real(path)
	if exists(path) && (v.at(path) == private || v.at(path) == hidden || paths.Within("/dev", path)) {
		v.set(path, readable)
	}
}

// arguments mounts parents before what lies in them.
func (v *view) arguments() []string {
	args := []string{"--ro-bind", "/", "/", "--dev", "/dev", "--dir", marker, "--proc", "/proc"}
	var last []string
	for _, path := range slices.Sorted(maps.Keys(v.mounts)) {
		switch a := v.mounts[path]; {
		case path == "/":
		case a == private:
			args = append(args, "--perms", "1777", "--tmpfs", path)
		case a == readable:
			args = append(args, "--ro-bind", path, path)
		case a == writable:
			args = append(args, "--bind", path, path)
		case isDir(path):
			args = append(args, "--tmpfs", path)
			last = append(last, "--remount-ro", path)
		default:
			args = append(args, "--ro-bind", os.DevNull, path) // which cannot be opened there
		}
	}
	if v.hook != "" {
		args = append(args, "--ro-bind", v.hook, hookSocket)
	}
	for link, target := range v.links {
		args = append(args, "--symlink", target, link)
	}
	return append(args, last...)
}

// route returns the links that resolving path passes through, and then its real path.
func route(path string) (steps []string) {
	const maxLinks = 40
	for pending := []string{path}; len(pending) > 0 && len(steps) < maxLinks; pending = pending[1:] {
		for at := pending[0]; at != filepath.Dir(at); at = filepath.Dir(at) {
			dir := paths.Real(filepath.Dir(at))
			link := filepath.Join(dir, filepath.Base(at))
			if target, err := os.Readlink(link); err == nil && !slices.Contains(steps, link) {
				steps = append(steps, link)
				pending = append(pending, absolute(dir, target))
			}
		}
	}
	return append(steps, paths.Real(path))
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return paths.Join(dir, path)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func isDir(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
