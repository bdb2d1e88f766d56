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

// APFS clones only to a name that does not exist yet, so files are copied.
func cloneFile(_, _ *os.File) error { return errors.ErrUnsupported }

func mknodAt(*os.File, string, Stat) error { return errors.ErrUnsupported }
