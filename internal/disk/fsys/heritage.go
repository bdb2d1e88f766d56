package fsys

import "io/fs"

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
			} else if !isNotPermitted(err) {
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
