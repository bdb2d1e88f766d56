package fsys

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"maps"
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

// Meta reads the directory's metadata.
func (d *Dir) Meta() (Meta, error) { return readMeta(d.f, d.path) }

// Xattrs yields the name and value of each extended attribute.
func (m Meta) Xattrs() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		for _, x := range m.xattrs {
			if !yield(x.name, x.value) {
				return
			}
		}
	}
}

// NewMeta returns the metadata of an entry that is known only from a record.
func NewMeta(st Stat, xattrs map[string][]byte) Meta {
	m := Meta{Stat: st}
	for _, name := range slices.Sorted(maps.Keys(xattrs)) {
		m.xattrs = append(m.xattrs, xattr{name, xattrs[name]})
	}
	return m
}

// SetMeta gives the directory the owner, mode and attributes in m, as far as this user and this disk allow.
func (d *Dir) SetMeta(m Meta) error { return writeMeta(d.f, d.path, m) }

// TakeMeta gives the directory the owner and attributes of like, and the mode and times in st.
func (d *Dir) TakeMeta(like *Dir, st Stat) error {
	m, err := readMeta(like.f, like.path)
	if err != nil {
		return err
	}
	m.Mode = st.Mode
	if err := writeMeta(d.f, d.path, m); err != nil {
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

// InheritMeta gives a file that replaces another the owner, mode and attributes
// in m. It fails if it cannot keep the owner or an attribute. A group that this
// user is not in and a mode that the disk refuses are returned as losses instead,
// since any editor would save such a file.
func (f *File) InheritMeta(m Meta) (losses []error, err error) {
	err = Call("set metadata of", f.path, "", func() error {
		losses = nil
		now, err := statAt(f.f, "")
		if err != nil {
			return err
		}
		if err := setOwner(f.f, now, m); err != nil {
			if now.UID != m.UID || !isNotPermitted(err) {
				return fmt.Errorf("cannot keep owner %d:%d: %w", m.UID, m.GID, err)
			}
			losses = append(losses, fmt.Errorf("cannot keep group %d: %w", m.GID, err))
			m.Mode = forAnotherGroup(m.Mode)
		}
		if err := setXattrs(f.f, m.xattrs, setBySystem); err != nil {
			return err
		}
		err = setMode(f.f, m.Mode)
		if isNotPermitted(err) {
			losses = append(losses, fmt.Errorf("cannot keep mode %04o: %w", uint32(m.Mode.Perm()), err))
			return nil
		}
		return err
	})
	return losses, err
}

// writeMeta applies m, and passes over what this user or this disk cannot express, as mv does.
func writeMeta(f *os.File, path string, m Meta) error {
	return Call("set metadata of", path, "", func() error {
		now, err := statAt(f, "")
		if err != nil {
			return err
		}
		if err := setOwner(f, now, m); err != nil {
			if !isNotPermitted(err) {
				return fmt.Errorf("cannot keep owner %d:%d: %w", m.UID, m.GID, err)
			}
			m.Mode &^= fs.ModeSetuid | fs.ModeSetgid
			_ = f.Chown(-1, m.GID) // a member of the group may still keep that
		}
		if err := setXattrs(f, m.xattrs, func(string) bool { return true }); err != nil {
			return err
		}
		if err := setMode(f, m.Mode); !isNotPermitted(err) {
			return err
		}
		return nil
	})
}

// setOwner must come first: changing the owner clears setuid bits and capabilities.
func setOwner(f *os.File, now Stat, m Meta) error {
	if now.UID == m.UID && now.GID == m.GID {
		return nil
	}
	return errors.Unwrap(f.Chown(m.UID, m.GID))
}

// forAnotherGroup keeps what one group was allowed from passing to another.
func forAnotherGroup(mode fs.FileMode) fs.FileMode {
	forOthers := mode & 0o007
	return mode&^(0o070|fs.ModeSetgid) | mode&(forOthers<<3)
}

// setXattrs passes over an attribute that is refused only if it is optional.
func setXattrs(f *os.File, xattrs []xattr, optional func(name string) bool) error {
	// The ACL last: it sets the mode, which may forbid writing the others.
	if i := slices.IndexFunc(xattrs, func(x xattr) bool { return x.name == accessACL }); i >= 0 {
		xattrs = slices.Concat(xattrs[:i], xattrs[i+1:], xattrs[i:i+1])
	}
	for _, x := range xattrs {
		err := setXattr(f, x.name, x.value)
		excused := optional(x.name) && (isNotPermitted(err) || lacksFeature(f, err))
		if err != nil && !excused {
			return fmt.Errorf("cannot keep attribute %s: %w", x.name, err)
		}
	}
	return nil
}

// setBySystem reports whether the system gives new files this attribute itself,
// and may refuse to let anyone else set it.
func setBySystem(name string) bool {
	return strings.HasPrefix(name, "security.") || name == "com.apple.provenance" || name == "com.apple.macl"
}

// setMode looks first, because some disks refuse even a chmod that changes nothing.
func setMode(f *os.File, mode fs.FileMode) error {
	now, err := statAt(f, "")
	if err != nil || now.Mode == mode {
		return err
	}
	return errors.Unwrap(f.Chmod(mode))
}

// isNotPermitted reports whether this user may not do it, or this disk cannot.
func isNotPermitted(err error) bool {
	return errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL)
}

// lacksFeature reports whether err says that the disk under f has no such thing
// as was asked for. rclone 1.60, which Debian ships, says that with an I/O error.
func lacksFeature(f *os.File, err error) bool {
	return errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EIO) && onRclone(f)
}
