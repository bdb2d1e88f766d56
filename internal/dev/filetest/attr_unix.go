//go:build linux || darwin

package filetest

import (
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// SetXattr sets an extended attribute, and reports whether the disk has them.
func SetXattr(path, name, value string) bool {
	return unix.Lsetxattr(path, name, []byte(value), 0) == nil
}

func ownerAndAttributes(path string, info fs.FileInfo) string {
	buf := make([]byte, 1024)
	n, _ := unix.Llistxattr(path, buf)
	var attrs []string
	for name := range strings.FieldsFuncSeq(string(buf[:max(n, 0)]), func(r rune) bool { return r == 0 }) {
		n, _ := unix.Lgetxattr(path, name, buf)
		attrs = append(attrs, fmt.Sprintf("%s=%q", name, buf[:max(n, 0)]))
	}
	slices.Sort(attrs)
	st := info.Sys().(*syscall.Stat_t)
	return fmt.Sprintf("%d:%d %v", st.Uid, st.Gid, attrs)
}
