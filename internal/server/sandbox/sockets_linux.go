package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/disk/paths"
	"github.com/filegov/filegov/internal/failure"
)

// A read-only mount does not keep anyone from connecting to a socket, and a
// session bus, tmux or Docker will run anything for whoever does.

// runtimeDirs returns the directories where the user's session keeps its sockets.
func runtimeDirs() []string {
	dirs := []string{"/run/user/" + strconv.Itoa(os.Getuid()), "/run/dbus"}
	if dir := os.Getenv("XDG_RUNTIME_DIR"); filepath.IsAbs(dir) {
		dirs = append(dirs, dir)
	}
	return dirs
}

// privilegedSockets returns the real paths of the sockets that are the user's
// own, or are not open to everyone. The rest, such as a name service's, stay.
func privilegedSockets() (sockets []string, err error) {
	table, err := os.ReadFile("/proc/net/unix")
	if err != nil {
		return nil, failure.New(governor.CodeFailed, "mount /proc", "the command did not run: cannot list the sockets to hide: %v", err)
	}
	// A socket that is mounted into a container is not in the container's table.
	seen := map[string]bool{"/run/docker.sock": true, os.Getenv("SSH_AUTH_SOCK"): true}
	for line := range strings.Lines(string(table)) {
		if _, path, ok := strings.Cut(strings.TrimSuffix(line, "\n"), " /"); ok {
			seen["/"+path] = true
		}
	}
	for path := range seen {
		var st unix.Stat_t
		if !filepath.IsAbs(path) || unix.Stat(path, &st) != nil || st.Mode&unix.S_IFMT != unix.S_IFSOCK {
			continue
		}
		if int(st.Uid) == os.Getuid() || fs.FileMode(st.Mode)&0o002 == 0 {
			sockets = append(sockets, paths.Real(path))
		}
	}
	return sockets, nil
}
