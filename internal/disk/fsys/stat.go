package fsys

import (
	"errors"
	"io/fs"
)

// Stat describes one entry. Times are nanoseconds since 1970.
type Stat struct {
	Mode                      fs.FileMode
	Size                      int64
	Inode, Links, Device      uint64
	UID, GID                  int
	Atime, Mtime, Ctime, Born int64 // Born is 0 where the disk does not keep it
	Volume                    Volume
}

// A Volume is a stretch of the tree within which rename works. A bind mount
// shares its device with the original and a btrfs subvolume its mount, so it
// takes both to tell.
type Volume struct{ device, mount uint64 }

// ErrMountPoint stops a walk of a tree that holds another mount.
var ErrMountPoint = errors.New("is a mount point")

// MountedOn reports whether the entry is a mount point in a directory of the
// given volume. Files on overlayfs report the device of their layer, so for
// them only the mount counts.
func (s Stat) MountedOn(parent Volume) bool {
	if s.Mode.IsDir() {
		return s.Volume != parent
	}
	return s.Volume.mount != parent.mount
}

// SameFile reports whether both describe one file, by whatever names or mounts.
func (s Stat) SameFile(other Stat) bool {
	return s.Inode == other.Inode && s.Volume.device == other.Volume.device
}

// IsLink reports whether mode is that of a symbolic link.
func IsLink(mode fs.FileMode) bool { return mode&fs.ModeSymlink != 0 }

// TypeName returns "file", "dir", "link" or "special".
func TypeName(mode fs.FileMode) string {
	switch {
	case mode.IsRegular():
		return "file"
	case mode.IsDir():
		return "dir"
	case IsLink(mode):
		return "link"
	}
	return "special"
}
