package fsys

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"syscall"
)

const (
	accessACL  = "system.posix_acl_access"
	defaultACL = "system.posix_acl_default"
)

// Meta is the owner, mode and extended attributes of a file or directory.
type Meta struct {
	Stat
	xattrs []xattr
}

type xattr struct {
	name  string
	value []byte
}

// Meta reads the file's metadata.
func (f *File) Meta() (Meta, error) { return readMeta(f.f, f.path) }

// SetMeta gives the file exactly the owner, mode and attributes in m, or fails.
func (f *File) SetMeta(m Meta) error { return writeMeta(f.f, f.path, m, false) }

// TakeMeta gives the directory the owner and attributes of like, and the mode and times in st.
func (d *Dir) TakeMeta(like *Dir, st Stat) error {
	m, err := readMeta(like.f, like.path)
	if err != nil {
		return err
	}
	m.Mode = st.Mode
	if err := writeMeta(d.f, d.path, m, true); err != nil {
		return err
	}
	return d.setTimes(".", st.Atime, st.Mtime)
}

func readMeta(f *os.File, path string) (m Meta, err error) {
	err = Call("read metadata of", path, "", func() error {
		if m.Stat, err = statAt(f, ""); err != nil {
			return err
		}
		names, err := listXattrs(f)
		if lacksFeature(f, err) {
			return nil
		} else if err != nil {
			return err
		}
		m.xattrs = nil
		for _, name := range names {
			value, err := getXattr(f, name)
			if err != nil {
				return err
			}
			m.xattrs = append(m.xattrs, xattr{name, value})
		}
		return nil
	})
	return m, err
}

// writeMeta applies m. If lenient, it passes over what this user or this disk
// cannot express, as mv does.
func writeMeta(f *os.File, path string, m Meta, lenient bool) error {
	return Call("set metadata of", path, "", func() error {
		now, err := statAt(f, "")
		if err != nil {
			return err
		}
		// Owner first: changing it clears setuid bits and capabilities.
		if now.UID != m.UID || now.GID != m.GID {
			if err := f.Chown(m.UID, m.GID); err != nil {
				if !lenient || !beyondMeans(err) {
					return fmt.Errorf("cannot keep owner %d:%d: %w", m.UID, m.GID, errors.Unwrap(err))
				}
				_ = f.Chown(-1, m.GID) // a member of the group may still keep that
				m.Mode &^= fs.ModeSetuid | fs.ModeSetgid
			}
		}
		// The ACL last: it sets the mode, which may forbid writing the others.
		if i := slices.IndexFunc(m.xattrs, func(x xattr) bool { return x.name == accessACL }); i >= 0 {
			m.xattrs = slices.Concat(m.xattrs[:i], m.xattrs[i+1:], m.xattrs[i:i+1])
		}
		for _, x := range m.xattrs {
			err := setXattr(f, x.name, x.value)
			if excused := (lenient || setBySystem(x.name)) && (beyondMeans(err) || lacksFeature(f, err)); err != nil && !excused {
				return fmt.Errorf("cannot keep attribute %s: %w", x.name, err)
			}
		}
		if now.Mode == m.Mode {
			return nil
		}
		if err := f.Chmod(m.Mode); err != nil && (!lenient || !beyondMeans(err)) {
			return err
		}
		return nil
	})
}

// setBySystem reports whether the system gives new files this attribute itself,
// and may refuse to let anyone else set it.
func setBySystem(name string) bool {
	return strings.HasPrefix(name, "security.") || name == "com.apple.provenance" || name == "com.apple.macl"
}

func beyondMeans(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL)
}

// lacksFeature reports whether err says that the disk under f has no such thing
// as was asked for. rclone 1.60, which Debian ships, says that with an I/O error.
func lacksFeature(f *os.File, err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EIO) && onRclone(f)
}

// A Heritage is what a directory hands down to entries created in it: its
// group, if it is setgid or on macOS, and its default ACL. The zero value hands down nothing.
type Heritage struct {
	setgid bool
	gid    int
	acl    string
}

// Heritage reads what the directory hands down.
func (d *Dir) Heritage() (h Heritage, err error) {
	m, err := readMeta(d.f, d.path)
	if m.Mode&fs.ModeSetgid != 0 || OnMac() {
		h.setgid = true
		h.gid = m.GID
	}
	for _, x := range m.xattrs {
		if x.name == defaultACL {
			h.acl = string(x.value)
		}
	}
	return h, err
}

// SetHeritage makes a private directory hand down h, so that what is created
// in it turns out as if created where h came from.
func (d *Dir) SetHeritage(h Heritage) error {
	now, err := d.Heritage()
	if err != nil || now == h {
		return err
	}
	return Call("set metadata of", d.path, "", func() error {
		mode := fs.FileMode(0o700)
		if h.setgid {
			if err := d.f.Chown(-1, h.gid); err == nil {
				mode |= fs.ModeSetgid
			} else if !beyondMeans(err) {
				return err
			}
		}
		if err := d.f.Chmod(mode); err != nil {
			return err
		}
		switch {
		case h.acl != "":
			return setXattr(d.f, defaultACL, []byte(h.acl))
		case now.acl != "":
			return removeXattr(d.f, defaultACL)
		}
		return nil
	})
}
