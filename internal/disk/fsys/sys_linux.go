package fsys

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const (
	openForSearch = unix.O_PATH
	openNoAtime   = unix.O_NOATIME
)

func statAt(dir *os.File, name string) (Stat, error) {
	const flags = unix.AT_SYMLINK_NOFOLLOW | unix.AT_NO_AUTOMOUNT | unix.AT_EMPTY_PATH
	var x unix.Statx_t
	err := unix.Statx(fd(dir), name, flags, unix.STATX_BASIC_STATS|unix.STATX_BTIME|unix.STATX_MNT_ID, &x)
	if errors.Is(err, unix.ENOSYS) {
		return plainStatAt(dir, name)
	}
	if err != nil {
		return Stat{}, err
	}
	st := Stat{
		Mode: fileMode(uint32(x.Mode)), Size: int64(x.Size),
		Inode: x.Ino, Links: uint64(x.Nlink), Device: unix.Mkdev(x.Rdev_major, x.Rdev_minor),
		UID: int(x.Uid), GID: int(x.Gid),
		Atime: nanos(x.Atime), Mtime: nanos(x.Mtime), Ctime: nanos(x.Ctime),
		Volume: Volume{device: unix.Mkdev(x.Dev_major, x.Dev_minor), mount: x.Mnt_id},
	}
	if x.Mask&unix.STATX_BTIME != 0 {
		st.Born = nanos(x.Btime)
	}
	return st, nil
}

// plainStatAt is for a kernel or a sandbox without statx. It cannot tell when a
// file was born, nor two mounts of one filesystem apart.
func plainStatAt(dir *os.File, name string) (Stat, error) {
	var s unix.Stat_t
	if err := unix.Fstatat(fd(dir), name, &s, unix.AT_SYMLINK_NOFOLLOW|unix.AT_EMPTY_PATH); err != nil {
		return Stat{}, err
	}
	//nolint:unconvert // the sizes of these fields differ between architectures
	return Stat{
		Mode: fileMode(s.Mode), Size: s.Size,
		Inode: s.Ino, Links: uint64(s.Nlink), Device: uint64(s.Rdev),
		UID: int(s.Uid), GID: int(s.Gid),
		Atime: s.Atim.Nano(), Mtime: s.Mtim.Nano(), Ctime: s.Ctim.Nano(),
		Volume: Volume{device: uint64(s.Dev)},
	}, nil
}

func nanos(t unix.StatxTimestamp) int64 { return t.Sec*1e9 + int64(t.Nsec) }

func renameNoReplace(from *os.File, name string, to *os.File, newName string) error {
	return unix.Renameat2(fd(from), name, fd(to), newName, unix.RENAME_NOREPLACE)
}

func exchange(a *os.File, aName string, b *os.File, bName string) error {
	return unix.Renameat2(fd(a), aName, fd(b), bName, unix.RENAME_EXCHANGE)
}

func createCloneAt(dir *os.File, name string, src *os.File) (f *os.File, cloned bool, err error) {
	f, err = createAt(dir, name, 0o600)
	if err != nil {
		return nil, false, err
	}
	return f, unix.IoctlFileClone(fd(f), fd(src)) == nil, nil
}

// canSyncVolume reports whether syncVolume can be trusted for f. It does not
// reach the server behind FUSE, and it hid write errors before Linux 5.8, which
// is also the first to give a mount id.
func canSyncVolume(f *os.File, volume Volume) bool {
	var fs unix.Statfs_t
	if volume.mount == 0 || unix.Fstatfs(fd(f), &fs) != nil {
		return false
	}
	switch uint32(fs.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC:
		return true
	}
	return false
}

func syncVolume(f *os.File) error { return unix.Syncfs(fd(f)) }

func mknodAt(dir *os.File, name string, like Stat) error {
	raw := uint32(like.Mode.Perm())
	for _, t := range fileTypes {
		if t.mode == like.Mode.Type() {
			raw |= t.raw
		}
	}
	if err := unix.Mknodat(fd(dir), name, raw, int(like.Device)); err != nil {
		return err
	}
	return chmodAt(dir, name, like.Mode.Perm()) // undoes the umask
}
