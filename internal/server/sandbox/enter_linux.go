package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"

	"github.com/filegov/filegov/governor"
	"github.com/filegov/filegov/internal/failure"
)

// Enter is the first thing to run in the sandbox. It finishes what bubblewrap
// cannot do and then becomes the command, so it returns only if that fails.
func Enter(args []string) error {
	if len(args) < 3 || !Inside() {
		return failure.New(governor.CodeInvalid, "use `files run -- COMMAND`", "this is a step of `files run`")
	}
	nohup := args[0] == "true"
	program := args[1]
	argv := args[2:]
	runtime.LockOSThread() // Landlock binds one thread, which must be the one to exec
	if err := errors.Join(shutOutAbstractSockets(), closeInheritedOnExec()); err != nil {
		return failure.New(governor.CodeFailed, "", "cannot finish the sandbox: %v", err)
	}
	// A signal that is ignored stays so across exec; one that is handled gets its default back.
	signal.Notify(make(chan os.Signal, 1), signalsToRelay(nohup)...)
	if _, err := unix.Write(reportFD, []byte{1}); err != nil {
		return failure.New(governor.CodeFailed, "", "cannot report to `files run`: %v", err)
	}
	err := unix.Exec(program, argv, os.Environ())
	return failure.New(governor.CodeFailed, "check that it is a program, or a script that starts with #!", "cannot run %q: %v", program, err)
}

// closeInheritedOnExec drops what the user's shell had open: those descriptors lead to writable mounts.
func closeInheritedOnExec() error {
	open, err := os.ReadDir("/proc/self/fd")
	for _, entry := range open {
		if fd, _ := strconv.Atoi(entry.Name()); fd > unix.Stderr {
			unix.CloseOnExec(fd)
		}
	}
	return err
}

// shutOutAbstractSockets keeps the command from sockets that have no path to
// hide, such as an X server's. Kernels before 6.12 cannot do that.
func shutOutAbstractSockets() error {
	const firstWithScopes = 6
	version, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, 0, 0, unix.LANDLOCK_CREATE_RULESET_VERSION)
	if errno != 0 || version < firstWithScopes {
		return nil
	}
	attr := unix.LandlockRulesetAttr{Scoped: unix.LANDLOCK_SCOPE_ABSTRACT_UNIX_SOCKET}
	ruleset, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno == 0 {
		defer unix.Close(int(ruleset))
		_, _, errno = unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, ruleset, 0, 0)
	}
	if errno != 0 {
		return fmt.Errorf("landlock: %w", errno)
	}
	return nil
}
