package trash

import (
	"io/fs"

	"github.com/filegov/filegov/internal/disk/digest"
	"github.com/filegov/filegov/internal/disk/fsys"
)

// A fileVersion is enough to tell whether an entry is still the one that a job dealt with.
type fileVersion struct {
	Type    string `json:"type"`
	Files   int    `json:"files"`
	Bytes   int64  `json:"bytes"`
	ModTime int64  `json:"mtime_ns"`
	Inode   uint64 `json:"inode"`
	// Identity is a directory's inode and birth time.
	Identity string `json:"identity,omitempty"`
	Content  string `json:"digest,omitempty"`
	// Deep says that Content covers every byte. It is so for what a job made
	// itself, which a rollback unlinks if it is unchanged.
	Deep bool `json:"deep,omitempty"`
}

func versionOf(s digest.State) fileVersion {
	return fileVersion{Type: fsys.TypeName(s.Mode), Files: s.Files, Bytes: s.Bytes, ModTime: s.ModTime, Inode: s.Inode, Identity: s.Identity, Content: s.Content}
}

func (v fileVersion) isDir() bool { return v.Type == fsys.TypeName(fs.ModeDir) }

// resembles is the quick check, from one stat.
func (v fileVersion) resembles(st fsys.Stat) bool {
	switch {
	case v.Type != fsys.TypeName(st.Mode):
		return false
	case v.isDir(): // some disks number inodes by path
		return v.Inode == st.Inode || v.ModTime == st.Mtime
	}
	return v.Bytes == st.Size && v.ModTime == st.Mtime
}

// equals is the full check. It goes by digests where both versions have one.
func (v fileVersion) equals(now fileVersion) bool {
	switch {
	case v.Type != now.Type:
		return false
	case v.Content != "" && now.Content != "":
		return v.Content == now.Content
	case v.isDir():
		return v.Files == now.Files && v.Bytes == now.Bytes
	}
	return v.Bytes == now.Bytes && v.ModTime == now.ModTime
}
