package fsys

import (
	"os"
	"slices"

	"github.com/moby/sys/mountinfo"
	"golang.org/x/sys/unix"
)

// onRclone reports whether f is on an rclone mount. Only FUSE costs more than one call.
func onRclone(f *os.File) bool {
	var fs unix.Statfs_t
	if unix.Fstatfs(fd(f), &fs) != nil || uint32(fs.Type) != unix.FUSE_SUPER_MAGIC {
		return false
	}
	st, err := statAt(f, "")
	if err != nil {
		return false
	}
	mounts, _ := mountinfo.GetMounts(mountinfo.FSTypeFilter(rcloneType)) // without the list, it is taken for any other disk
	return slices.ContainsFunc(mounts, func(m *mountinfo.Info) bool {
		return unix.Mkdev(uint32(m.Major), uint32(m.Minor)) == st.Volume.device
	})
}

const rcloneType = "fuse.rclone"

// RcloneMounts returns the directories at which rclone has mounted something.
func RcloneMounts() (dirs []string) {
	mounts, _ := mountinfo.GetMounts(mountinfo.FSTypeFilter(rcloneType))
	for _, m := range mounts {
		dirs = append(dirs, m.Mountpoint)
	}
	return dirs
}
