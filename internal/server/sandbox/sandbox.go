// Package sandbox runs a command under bubblewrap, where it can read what its
// user can but write only to a private temp directory and the directories named.
//
// It does not restrict the network. A service that the command can reach there
// and that changes files on request is a way out.
package sandbox

import (
	"os"

	"github.com/filegov/filegov/internal/config"
)

// A Spec says what to run, and what it may see and change.
type Spec struct {
	Command []string
	Dir     string   // the working directory, absolute
	Env     []string // NAME=value, added to this process's
	Stdin   *os.File
	Stdout  *os.File
	Stderr  *os.File

	// Roots stay readable. No directory in Write may overlap one.
	Roots []string
	// Edit are those of the Roots that are writable. The caller has saved them.
	Edit []string
	// Secrets are files that are hidden, wherever they lie.
	Secrets []string
	// Home must exist. All of it is hidden but the config.
	Home  config.Home
	Write []string // absolute
	// Socket stays in reach, unlike the user's other sockets.
	Socket string
	// HookSocket, if set, is what [HookSocket] leads to inside.
	HookSocket string

	// Entry are the arguments that make this program call [Enter] with those that follow.
	Entry []string
}

// marker exists only in a sandbox, whatever a command does to its environment.
const marker = "/dev/.filegov-sandbox"

// Inside reports whether this process runs in a sandbox. It is for clear
// messages; nothing is protected by it.
func Inside() bool {
	_, err := os.Lstat(marker)
	return err == nil
}

const hookSocket = marker + "/hook"

// HookSocket returns where the governor outside takes the hook's calls, or ""
// unless this process runs in a sandbox that may edit. The path is fixed, since
// a host may start its hook with little of the environment.
func HookSocket() string {
	if _, err := os.Lstat(hookSocket); err != nil {
		return ""
	}
	return hookSocket
}
