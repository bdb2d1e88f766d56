package fsys

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const (
	openForSearch = 0x40000000 // O_EXEC from <fcntl.h>; with O_DIRECTORY it is O_SEARCH
	openNoAtime   = 0
)

func statAt(dir *os.File, name string) (Stat, error) {
	var s unix.Stat_t
	var err error
	if name == "" {
		err = unix.Fstat(fd(dir), &s)
	} else {
		err = unix.Fstatat(fd(dir), name, &s, unix.AT_SYMLINK_NOFOLLOW)
	}
	if err != nil {
		return Stat{}, err
	}
	return Stat{
		Mode: fileMode(uint32(s.Mode)), Size: s.Size,
		Inode: s.Ino, Links: uint64(s.Nlink), Device: uint64(s.Rdev),
		UID: int(s.Uid), GID: int(s.Gid),
		Atime: s.Atim.Nano(), Mtime: s.Mtim.Nano(), Ctime: s.Ctim.Nano(), Born: s.Btim.Nano(),
		Volume: Volume{device: uint64(s.Dev)},
	}, nil
}

func renameNoReplace(from *os.File, name string, to *os.File, newName string) error {
	return unix.RenameatxNp(fd(from), name, fd(to), newName, unix.RENAME_EXCL)
}

func exchange(a *os.File, aName string, b *os.File, bName string) error {
	return unix.RenameatxNp(fd(a), aName, fd(b), bName, unix.RENAME_SWAP)
}

func createCloneAt(dir *os.File, name string, src *os.File) (f *os.File, cloned bool, err error) {
	// A clone takes its source's flags, and a locked one could not be changed or removed.
	const locked = unix.UF_IMMUTABLE | unix.UF_APPEND | unix.SF_IMMUTABLE | unix.SF_APPEND
	var s unix.Stat_t
	cloneable := unix.Fstat(fd(src), &s) == nil && s.Flags&locked == 0
	if !cloneable || unix.Fclonefileat(fd(src), fd(dir), name, unix.CLONE_NOOWNERCOPY) != nil {
		f, err = createAt(dir, name, 0o600)
		return f, false, err
	}
	if err := chmodAt(dir, name, 0o600); err != nil {
		return nil, false, err
	}
	f, err = openAt(dir, name, unix.O_RDWR, 0)
	return f, err == nil, err
}

func canSyncVolume(*os.File, Volume) bool { return false }

// syncVolume empties the drive's cache: Sync is F_FULLFSYNC here.
func syncVolume(f *os.File) error { return f.Sync() }

func mknodAt(*os.File, string, Stat) error { return errors.ErrUnsupported }
